# The large model teaches the default one, on plain text of many kinds, beside the labelled data.
extends: span-small-long
description: An English model that learned from span-large-en.
model: span-small-en
seed: 2

teacher: span-large-en
unlabelled:
  [fairytaleqa, onestopenglish, squality, based_cooking, opensource_guide, pratham_books, masc_texts, litbank_novels]
