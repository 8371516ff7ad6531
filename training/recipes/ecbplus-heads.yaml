# New linking heads over the shipped event model's encoder, which stays frozen, so each sentence is encoded once.
# The papers' recipes extend this one: they have each paper's methods, but not its encoder, sizes or data.
task: events
encoder: sentence-transformers/all-MiniLM-L12-v2
warm_start: event-small-en
train: ecbplus
dev: ecbplus

epochs: 5
freeze: encoder
batch_tokens: 1000
head_learning_rate: 1.0e-3
