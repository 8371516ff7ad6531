# New heads over the default model's encoder, which stays frozen, so each window is encoded once.
# The papers' recipes extend this one: they have each paper's methods, but not its encoder, sizes or data.
encoder: sentence-transformers/all-MiniLM-L12-v2
warm_start: span-small-en
train: litbank
dev: litbank
config: {max_mention_width: 30, head_size: 128}

epochs: 6
freeze: encoder
piece_tokens: null
raw_text_share: 0.0
head_learning_rate: 2.0e-3
