# The teacher of span-base-en. It is too large to ship.
name: span-large-en
license: cc-by-sa-4.0
encoder: FacebookAI/roberta-large
config: {window_size: 512, head_size: 512}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
  - {corpus: tne, scheme: tne}
dev:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
test: [ontogum, gum, litbank, gap, {corpus: winobias, split: dev}, winobias]
exclude:
  - tne
  - {corpus: tne, split: dev}
  - redocred
  - {corpus: redocred, split: dev}
  - xquad
  - {corpus: squad, split: dev}
  - {corpus: quoref, split: dev}

epochs: 6
repeats: {ontogum: 3, litbank: 3, gap: 1, tne: 0.25}
piece_tokens: 3000
batch_tokens: 5000
encoder_learning_rate: 3.0e-5
head_learning_rate: 5.0e-4
warmup: 0.08
token_masking: 0.03
lowercase_share: 0.04
pronoun_swapping: 0.5
name_hiding: 0.15
