# A further step for the large model: whole documents, which teach far links.
extends: span-large-en
description: >-
  A large English model. Two steps came before this one, span-large-corpora and span-large-en,
  and they trained on no other data.
model: ./span-large-en/adapter
seed: 2
save_steps: 40

train:
  - {corpus: ontogum, singletons_from: gum}
  - gum
  - litbank
  - litbank_original
  - excerpts
  - written
  - gap
  - winogrande
dev:
  - {corpus: ontogum, singletons_from: gum}
  - {corpus: gum, documents: 10}
  - {corpus: litbank, documents: 5}

stages:
  - repeats:
      {ontogum: 2, gum: 0.8, litbank: 1, litbank_original: 0.5, excerpts: 0.9, written: 0.2, gap: 0.2, winogrande: 0.1}
    piece_tokens: 3200
    batch_tokens: 900
    lora_learning_rate: 4.0e-4
    head_learning_rate: 5.0e-4
    token_masking: 0.03
