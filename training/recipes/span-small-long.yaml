# A small model's second step: whole documents, which teach far links.
extends: span-small-labelled
description: An English model. One step came before this one, span-small-labelled, and it trained on no other data.
model: ./span-small-labelled
weights: int8
tagger_words: 150000
scoring_runtime: onnx
seed: 1

dev:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
test: [ontogum, gum, litbank]

epochs: 1
repeats:
  {ontogum: 1.5, litbank: 0.7, litbank_original: 0.7, excerpts: 0.7, more_excerpts: 0.7, written: 0.5, gap: 0.5, winogrande: 0.2}
piece_tokens: 3200
batch_tokens: 3000
gradient_accumulation_steps: 1
encoder_learning_rate: 7.0e-5
head_learning_rate: 4.0e-4
