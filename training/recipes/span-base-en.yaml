# Train span-large-en first, into a folder of that name. docs/models.md says which books are in `gutenberg`.
extends: span-large-en
name: span-base-en
description: The more accurate English model of anaphor.
encoder: FacebookAI/roberta-base
lora_rank: 32
lora_learning_rate: 6.0e-4
weights: adapter
config:
  head_size: 384
  head_dropout: 0.1
  # Dropout in attention rules out the fused kernel on a CPU.
  encoder_config: {attention_probs_dropout_prob: 0.0}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
  - {corpus: tne, scheme: gum}
teacher: ./span-large-en
unlabelled: [./gutenberg, squad, tne, gap]

epochs: 4
repeats: {ontogum: 3, litbank: 3, gap: 1, tne: 0.1}
batch_tokens: 14000
head_learning_rate: 8.0e-4
warmup: 0.05
token_masking: 0.02
