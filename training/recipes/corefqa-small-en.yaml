name: corefqa-small-en
description: Coreference as question answering. It finds one mention's cluster without resolving the whole text.
license: cc-by-sa-4.0
task: corefqa
encoder: sentence-transformers/all-MiniLM-L12-v2
warm_start: span-small-en
lora_rank: 32
lora_learning_rate: 4.0e-4
weights: adapter
config:
  head_dropout: 0.1
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - gap
# Each mention is a pass of the encoder, so of two corpora only a part of dev is scored.
dev:
  - {corpus: ontogum, singletons_from: gum, documents: 6}
  - litbank
  - {corpus: gap, documents: 200}
test: [ontogum, litbank, gap]

epochs: 1
batch_size: 4
save_steps: 100
head_learning_rate: 1.5e-3
stages:
  - {questions: squad, max_examples: 640}
  - {questions: quoref, max_examples: 120}
  - {sampled_queries: 0, piece_tokens: 240, epochs: 2, lowercase_share: 0.03}
  - {sampled_queries: 6, piece_tokens: 300, max_examples: 800, head_learning_rate: 7.0e-4}
