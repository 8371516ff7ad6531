name: span-base-en
description: >-
  The more accurate English model of anaphor. It trained on WinoBias's dev part, which has the occupations and
  sentence patterns of the test part, so expect more gender bias on other text than that score shows.
license: cc-by-sa-4.0
encoder: FacebookAI/roberta-base
lora_rank: 16
lora_learning_rate: 5.0e-4
weights: adapter
config:
  window_size: 512
  head_size: 320
  head_dropout: 0.15
  # Dropout is slow on a CPU; masked words regularise for nothing.
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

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

epochs: 1
piece_tokens: 3200
token_masking: 0.04
lowercase_share: 0.04
pronoun_swapping: 0.5
name_hiding: 0.15
stages:
  # Short pieces give many steps for the time. Long ones then teach far links.
  - repeats: {ontogum: 2, litbank: 2, gap: 0.6, tne: 0.05, winobias: 0}
    piece_tokens: 500
    batch_tokens: 700
    head_learning_rate: 1.0e-3
  - repeats: {ontogum: 1, litbank: 1, gap: 0.4, tne: 0.02, winobias: 1}
    batch_tokens: 2000
    head_learning_rate: 5.0e-4
