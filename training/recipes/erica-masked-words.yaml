# The control for erica-small-en: the same documents and as many steps, with masked words alone.
extends: erica-small-en
name: erica-masked-words
description: The encoder of erica-small-en, given masked words alone on that model's text.
pretraining: {entity_discrimination: false, relation_discrimination: false}

# One stage, so that dev has no earlier weights to choose, and can be small.
stages: [{max_examples: 2080}]
dev: {corpus: redocred, documents: 2}
scoring_dtype: float32
exclude:
  - redocred
  - {corpus: redocred, split: dev}
  - semeval
  - {corpus: semeval, split: dev}
  - xquad
  - {corpus: squad, split: dev}
