task: extractive-qa
model: erica-small-en
config: {window_size: 384}
train: squad
dev: {corpus: squad, documents: 500}
test: xquad

epochs: 1
max_examples: 32000
batch_size: 64
encoder_learning_rate: 1.0e-4
head_learning_rate: 1.0e-3
