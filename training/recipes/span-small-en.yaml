# A short run on three corpora. `span-small-continued` makes the shipped model of this name.
name: span-small-en
description: The default English model of anaphor.
license: cc-by-sa-4.0
encoder: sentence-transformers/all-MiniLM-L12-v2
config:
  # Dropout in attention rules out the fused kernel; masked words regularise for nothing.
  encoder_config: {attention_probs_dropout_prob: 0.0}

train: &corpora
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
dev: *corpora
test: [ontogum, gum, litbank, gap, winobias]
weights: int8

stages:
  - epochs: 6
    encoder_learning_rate: 1.5e-4
    head_learning_rate: 1.0e-3
    token_masking: 0.04
    lowercase_share: 0.05
  # Pieces hold no long links, so the heads go on with whole documents.
  - {epochs: 3, freeze: encoder, piece_tokens: null, head_learning_rate: 4.0e-4}
