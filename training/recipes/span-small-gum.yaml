# A short run of the default model's recipe without LitBank, to measure adaptation to it.
name: span-small-gum
license: cc-by-sa-4.0
encoder: sentence-transformers/all-MiniLM-L12-v2
config:
  encoder_config: {attention_probs_dropout_prob: 0.0}

train: &corpora
  - {corpus: ontogum, singletons_from: gum}
  - gum
dev: *corpora

epochs: 2
encoder_learning_rate: 1.5e-4
head_learning_rate: 1.0e-3
token_masking: 0.04
lowercase_share: 0.05
