# Adapts the default model to your domain without labels. Give --teacher a stronger model, and --unlabelled
# a text file, JSON lines or a folder.
model: span-small-en
epochs: 3
batch_tokens: 1800
encoder_learning_rate: 6.0e-5
head_learning_rate: 2.0e-4
token_masking: 0.02
pronoun_swapping: 0.5
name_hiding: 0.15
