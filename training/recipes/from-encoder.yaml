# Trains new heads over a bare encoder. Give --train-file; --encoder names another one.
# The rates suit small encoders: use about 3e-5 for a base-size one, and 1e-5 for a large one.
encoder: sentence-transformers/all-MiniLM-L12-v2
epochs: 10
encoder_learning_rate: 1.5e-4
head_learning_rate: 1.0e-3
token_masking: 0.04
