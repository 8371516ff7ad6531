task: sentence-relations
model: erica-small-en
train: semeval
dev: semeval
test: semeval

epochs: 2
batch_size: 32
encoder_learning_rate: 7.0e-5
head_learning_rate: 1.0e-3
