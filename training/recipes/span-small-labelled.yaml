# A small model's first step: the labelled data, mostly in short pieces, which give many steps for the time.
name: span-small-en
license: cc-by-sa-4.0
encoder: sentence-transformers/all-MiniLM-L12-v2
config:
  window_size: 256
  head_size: 256
  head_dropout: 0.1
  max_antecedents: 24
  separates_paragraphs: true
  # Dropout is slow on a CPU; masked words regularise for nothing.
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - litbank_original
  - excerpts
  - more_excerpts
  - written
  - gap
  - winogrande
dev:
  - {corpus: ontogum, singletons_from: gum}
  - litbank
  - written
exclude:
  - ontogum
  - litbank
  - gap
  - {corpus: gap, split: dev}
  - dpr
  - winobias-unseen
  - {corpus: squad, split: dev}
  - xquad

epochs: 3
repeats: {ontogum: 1.5, litbank: 0.6, litbank_original: 0.6, gap: 0.7, winogrande: 0.7}
piece_tokens: 760
batch_tokens: 1100
gradient_accumulation_steps: 2
group_by_length: true
encoder_learning_rate: 2.0e-4
head_learning_rate: 8.0e-4
token_masking: 0.04
lowercase_share: 0.03
pronoun_swapping: 0.5
name_hiding: 0.1
