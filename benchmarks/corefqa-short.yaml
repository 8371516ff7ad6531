# What pre-training on questions is worth to a short CorefQA run. Compare the dev score of the last stage:
#
# python -m anaphor.training.train --recipe benchmarks/corefqa-short.yaml --data-dir corpora --output-dir with
# and again with --stages set to the last two.
task: corefqa
encoder: sentence-transformers/all-MiniLM-L12-v2
warm_start: span-small-en  # it has seen no question
lora_rank: 32
lora_learning_rate: 4.0e-4
config:
  head_dropout: 0.1
  encoder_config: {attention_probs_dropout_prob: 0.0, hidden_dropout_prob: 0.0}

train: litbank
dev: {corpus: litbank, documents: 2}

epochs: 1
head_learning_rate: 1.5e-3
stages:
  - {questions: squad, max_examples: 480, batch_size: 4}
  - {sampled_queries: 0, piece_tokens: 160, max_examples: 240, batch_size: 2}
  - {sampled_queries: 2, piece_tokens: 160, max_examples: 100, batch_size: 2, head_learning_rate: 7.0e-4}
