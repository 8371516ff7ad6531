task: extractive-qa
model: erica-small-en
lora_rank: 16
config:
  window_size: 384
  mark_shared_tokens: true
  # Dropout in attention rules out the fused kernel on a CPU.
  encoder_config: {attention_dropout: 0.0}
train: squad
dev: {corpus: squad, documents: 500}
test: xquad

epochs: 1
save_steps: 100
batch_size: 32
head_learning_rate: 5.0e-4
stages:
  # Short pieces give more questions for the time. Whole passages then add the wrong answers far away.
  - {max_examples: 56000, piece_tokens: 56, lora_learning_rate: 1.0e-3}
  - {max_examples: 3600, batch_size: 24, lora_learning_rate: 3.0e-4, head_learning_rate: 1.0e-4}
