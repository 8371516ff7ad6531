# The large model's first step: new heads and adapters, on short pieces of the public corpora.
name: span-large-en
license: cc-by-sa-4.0
encoder: FacebookAI/roberta-large
lora_rank: 16
lora_layers: 14
int8_products: true
weights: adapter
config:
  window_size: 512
  head_size: 320
  head_dropout: 0.1
  separates_paragraphs: true
  standardizes_tokens: true
  # Dropout is slow on a CPU; masked words regularise for nothing.
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank_original
dev:
  - {corpus: litbank, documents: 2}
exclude:
  - ontogum
  - {corpus: ontogum, split: dev}
  - litbank
  - {corpus: litbank, split: dev}

epochs: 1
repeats: {litbank_original: 0.55}
piece_tokens: 400
batch_tokens: 450
lora_learning_rate: 4.0e-4
head_learning_rate: 8.0e-4
token_masking: 0.02
lowercase_share: 0.03
pronoun_swapping: 0.5
name_hiding: 0.1
save_steps: 300
