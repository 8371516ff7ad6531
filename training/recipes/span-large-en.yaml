extends: span-large-corpora
description: >-
  The largest English model of anaphor. The step before this one, `span-large-corpora`, trained on OntoGUM, GUM and
  LitBank alone.
model: ./span-large-corpora/adapter
weights: int8-adapter
tagger_words: 36000
scoring_runtime: onnx
seed: 1
save_steps: 100

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - written
  - gap
  - winogrande
dev:
  - {corpus: ontogum, singletons_from: gum, documents: 14}
  - {corpus: litbank, documents: 4}
  - written
test: [ontogum, gum, litbank]
exclude:
  - ontogum
  - {corpus: ontogum, split: dev}
  - {corpus: litbank, split: dev}
  - gap
  - {corpus: gap, split: dev}
  - dpr
  - winobias-unseen
  - {corpus: squad, split: dev}
  - xquad

group_by_length: true
stages:
  # Short pieces give many steps for the time. Long ones then teach far links.
  - repeats: {ontogum: 0.3, gum: 0.3, litbank: 0.05, written: 0.65, gap: 0.25, winogrande: 0.3}
    head_learning_rate: 6.0e-4
  - repeats: {ontogum: 0.5, gum: 0.5, litbank: 0.38, written: 0.08, gap: 0.03, winogrande: 0.03}
    piece_tokens: 3200
    batch_tokens: 1200
    lora_learning_rate: 2.5e-4
    head_learning_rate: 4.0e-4
