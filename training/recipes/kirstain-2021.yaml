extends: litbank-heads
head_learning_rate: 1.0e-3
config:
  end_to_end: true
  head_size: 256  # no network runs on a pair, so the vectors must hold more
  proposal_threshold: 0.0
  mentions_per_word: 0.4
  mention_prior: logit
  mention_encoder: start_end
  antecedent_pruner: bilinear
  max_antecedents: 4096  # all
  pair_scorer: none
  cluster_decoder: best_antecedent
