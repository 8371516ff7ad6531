# Adapts the default model to your annotations. Give --train-file, and --dev-file if you have one.
# To start from a bare encoder, use the from-encoder recipe: new heads need higher rates.
model: span-small-en
epochs: 8
encoder_learning_rate: 1.0e-4
head_learning_rate: 5.0e-4
token_masking: 0.04
rehearsal: 0.5
shared_rate: 0.15
