# The base span model as a first pass, which learns to ask where it is in doubt.
# Its dev, test and excluded data are that model's.
extends: span-base-en
name: corefqa-base-en
description: >-
  Coreference as question answering. A first pass ranks antecedents, and each mention that it leaves in doubt is asked
  about, over an excerpt that holds its rivals.
task: corefqa
encoder: FacebookAI/roberta-base
warm_start: ./span-base-en/adapter
lora_rank: 16
lora_layers: null  # or the marks of a query could not learn
int8_products: true
weights: int8-adapter
tagger_words: 36000
scoring_runtime: onnx
seed: 3
save_steps: 100
config:
  first_pass: true
  max_query_tokens: 28

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - excerpts
  - written
  - gap
  - winogrande

epochs: 1
batch_size: 8
lora_learning_rate: 3.0e-4
head_learning_rate: 3.0e-4
piece_tokens: 400
batch_tokens: 400
group_by_length: false
repeats: {ontogum: 2, written: 0.3, winogrande: 0.3}
stages:
  # Each batch of questions comes with 400 tokens of coreference, so that the first pass keeps what it knows.
  - {questions: squad, max_examples: 4800, sampled_queries: 0}
  - {questions: quoref, max_examples: 480, batch_size: 4, sampled_queries: 0}
  # A piece is longer than a window, so that some rivals lie in another.
  - {sampled_queries: 12, max_examples: 1300, batch_size: 1, piece_tokens: 1000, batch_tokens: 1000}
