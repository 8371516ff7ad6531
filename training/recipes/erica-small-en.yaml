name: erica-small-en
description: An entity- and relation-aware encoder, pre-trained on a tiny share of the data that the ERICA paper used.
license: cc-by-sa-4.0
task: erica-pretraining
encoder: distilbert/distilbert-base-uncased
lora_rank: 16
lora_learning_rate: 7.0e-4
weights: adapter
config:
  # Dropout in attention rules out the fused kernel.
  encoder_config: {attention_dropout: 0.0}

train: [redocred, fewrel]
dev: redocred
scoring_dtype: bfloat16
exclude:
  - redocred
  - semeval
  - {corpus: semeval, split: dev}
  - xquad
  - {corpus: squad, split: dev}
pretraining:
  distant: squad
  # FewRel's sentences have two entities, so they serve relation discrimination only.
  entity_documents: {tokens: [64, 490], entities: [4, 40], facts: [2, 200]}
  relation_documents: {tokens: [1, 490], entities: [2, 40], facts: [1, 200]}
  group_size: 3

epochs: 1
batch_size: 8
head_learning_rate: 5.0e-5
stages: [{max_examples: 1600}, {max_examples: 480}]
