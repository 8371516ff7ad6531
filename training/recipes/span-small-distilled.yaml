# The default model's second step: the base model teaches what `span-small-en` left in ./span-small-supervised.
name: span-small-en
description: >-
  The default English model of anaphor. It trained on WinoBias's dev part, which has the occupations and
  sentence patterns of the test part, so expect more gender bias on other text than that score shows.
license: cc-by-sa-4.0
model: ./span-small-supervised
weights: int8
config:
  window_size: 256
  head_size: 256
  max_antecedents: 24
  # One pass needs little dropout. The shipped config has the usual rates again, for those who fine-tune it.
  head_dropout: 0.1
  encoder_config: {hidden_dropout_prob: 0.0}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
  - {corpus: tne, scheme: gum}
  - {corpus: winobias, split: dev}
dev:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
test: [ontogum, gum, litbank, gap, winobias]
exclude:
  - tne
  - {corpus: tne, split: dev}
  - redocred
  - {corpus: redocred, split: dev}
  - xquad
  - {corpus: squad, split: dev}
  - {corpus: quoref, split: dev}

teacher: span-base-en
# The first 5,500 lines of each of these books from Project Gutenberg, one file each. Austen: Mansfield Park,
# Northanger Abbey, Persuasion, Pride and Prejudice, Sense and Sensibility. Bryant: Stories to Tell to Children.
# Burgess: The Adventures of Buster Bear. Carroll: Alice's Adventures in Wonderland. Chesterton: The Ball and the
# Cross, The Wisdom of Father Brown, The Man Who Was Thursday. Edgeworth: The Parent's Assistant. Melville: Moby Dick.
unlabelled: [./novels]

epochs: 1
repeats: {ontogum: 3, litbank: 3, gap: 3, tne: 0.15, winobias: 3, unlabelled: 1.3}
piece_tokens: 3200
batch_tokens: 2200
encoder_learning_rate: 1.2e-4
head_learning_rate: 4.0e-4
warmup: 0.08
token_masking: 0.03
lowercase_share: 0.04
pronoun_swapping: 0.5
name_hiding: 0.1
