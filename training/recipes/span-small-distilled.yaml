# This recipe has not been run. It is sized for a GPU.
# `gutenberg` is a folder of novels as plain text.
extends: span-base-en
name: span-small-distilled
description: A small English model, taught by span-base-en. It also trained on WinoBias's dev part.
encoder: sentence-transformers/all-MiniLM-L12-v2
lora_rank: 0
weights: int8
config:
  window_size: 256
  head_size: 256
  head_dropout: 0.1
  encoder_config: {attention_probs_dropout_prob: 0.0}
teacher: span-base-en
unlabelled: [./gutenberg, squad, tne, gap]

encoder_learning_rate: 2.5e-4
head_learning_rate: 1.2e-3
stages:
  - {repeats: {ontogum: 6, litbank: 6, gap: 2, tne: 0.5, unlabelled: 0}, batch_tokens: 6000}
  - {repeats: {ontogum: 14, litbank: 20, gap: 4, tne: 0, unlabelled: 5}, batch_tokens: 20000, token_masking: 0.02}
