# The first step to the default event model: new heads and adapters, which learn most about triggers and arguments.
name: event-base-en
description: Finds the events of English news, and which reports tell of the same one.
license: cc-by-sa-4.0
task: events
encoder: sentence-transformers/all-mpnet-base-v2
lora_rank: 16
int8_products: true
weights: int8-adapter
config:
  pair_scorer: fillers
  view_size: 256
  head_size: 192
  # Dropout is slow on a CPU; masked words regularise for nothing.
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

train: [ecbplus, written-events]
dev: [ecbplus, written-events]
test: ecbplus

epochs: 4
batch_tokens: 700
argument_swapping: 0.2
token_masking: 0.04
lora_learning_rate: 6.0e-4
head_learning_rate: 1.5e-3
save_steps: 100
