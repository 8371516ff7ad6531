task: extractive-qa
model: erica-small-en
config:
  window_size: 384
  mark_shared_tokens: true
  # Dropout in attention rules out the fused kernel on a CPU.
  encoder_config: {attention_dropout: 0.0}
train: squad
dev: {corpus: squad, documents: 500}
test: xquad

epochs: 1
batch_size: 32
head_learning_rate: 5.0e-4
stages:
  # Short pieces teach as much for less than half the time. Whole passages then add the wrong answers far away.
  - {max_examples: 50000, piece_tokens: 56, encoder_learning_rate: 1.0e-4}
  - {max_examples: 5000, batch_size: 24, encoder_learning_rate: 3.0e-5, head_learning_rate: 1.0e-4}
