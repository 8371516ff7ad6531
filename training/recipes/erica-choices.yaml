task: multiple-choice
model: erica-small-en
train: redocred-questions
dev: redocred-questions
test: redocred-questions

epochs: 1
max_examples: 640
batch_size: 8
head_learning_rate: 1.0e-3
