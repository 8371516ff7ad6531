# Makes the shipped default model from that of version 0.1.0, which `--model` must name: see docs/recipes.md.
extends: span-small-long
description: >-
  The default English model of anaphor. It goes on from the default of version 0.1.0, which learned from OntoGUM, GUM, LitBank, GAP,
  TNE, WinoBias's dev part, and from public-domain books, SQuAD, Quoref and Re-DocRED as span-base-en labelled them.
  WinoBias's test part has the same occupations and sentence patterns, so expect more gender bias than a score there shows.
model: span-small-en
start_share: 0.5

epochs: 3
repeats: {gum: 0.5, litbank: 0.4, litbank_original: 0.6, gap: 0.7, winogrande: 0.3}
batch_tokens: 2000
encoder_learning_rate: 1.6e-4
head_learning_rate: 5.0e-4
