name: event-small-en
description: Finds the events of English news, and which reports tell of the same one.
license: cc-by-sa-4.0
task: events
encoder: sentence-transformers/all-MiniLM-L12-v2
lora_rank: 8
lora_learning_rate: 1.5e-3
weights: adapter
config:
  encoder_config: {attention_probs_dropout_prob: 0.0}

train: ecbplus
dev: ecbplus
test: ecbplus

epochs: 4
batch_tokens: 500
head_learning_rate: 2.0e-3
