# For the control, start from a run of erica-masked-words: `--model FOLDER`.
task: entity-typing
model: erica-small-en
train: gum
dev: {corpus: gum, documents: 1000}  # mentions
test: gum

epochs: 1
batch_size: 32
encoder_learning_rate: 7.0e-5
head_learning_rate: 1.0e-3
