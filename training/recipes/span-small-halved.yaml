# A faster student of a deeper model: it keeps the lower six layers, and is taught again.
extends: span-small-distilled
model: ./span-small-distilled
config:
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0, num_hidden_layers: 6}
encoder_learning_rate: 2.0e-4
head_learning_rate: 6.0e-4
