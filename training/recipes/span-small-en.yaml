extends: span-base-en
name: span-small-en
description: The default English model of anaphor.
encoder: sentence-transformers/all-MiniLM-L12-v2
lora_rank: 0
weights: int8
config: {window_size: 256, head_size: 256}
teacher: span-base-en

epochs: 6
repeats: {ontogum: 2, litbank: 3, gap: 1, tne: 0}
batch_tokens: 20000
encoder_learning_rate: 3.0e-4
head_learning_rate: 1.2e-3
