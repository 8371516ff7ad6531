extends: litbank-heads
config:
  end_to_end: true
  mention_detector: enumeration
  max_mention_width: 10
  proposal_threshold: 0.0
  mentions_per_word: 0.4
  may_cross: false
  mention_prior: logit
  mention_encoder: attention
  antecedent_pruner: nearest
  max_antecedents: 250
  cluster_decoder: best_antecedent
