name: erica-docred-small-en
description: Finds Wikidata relations between the entities of an English text.
license: cc-by-sa-4.0
task: document-relations
model: erica-small-en
lora_rank: 16
lora_learning_rate: 7.0e-4
weights: adapter
config: {negatives_per_positive: null}

train: redocred
dev: redocred
test: redocred

epochs: 12
batch_size: 2
head_learning_rate: 1.5e-3
