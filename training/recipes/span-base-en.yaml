# This recipe has not been run to its end, and its weights are not shipped. It is sized for a GPU.
name: span-base-en
description: The more accurate English model of anaphor.
license: cc-by-sa-4.0
encoder: FacebookAI/roberta-base
lora_rank: 32
lora_learning_rate: 7.0e-4
weights: adapter
config:
  window_size: 512
  head_size: 320
  head_dropout: 0.15
  # Dropout in attention rules out the fused kernel on a CPU.
  encoder_config: {attention_probs_dropout_prob: 0.0}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
  - {corpus: tne, scheme: gum}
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
repeats: {ontogum: 30, litbank: 30, gap: 7, tne: 1.5}
piece_tokens: 3000
batch_tokens: 10000
head_learning_rate: 1.0e-3
token_masking: 0.04
lowercase_share: 0.04
pronoun_swapping: 0.5
name_hiding: 0.15
