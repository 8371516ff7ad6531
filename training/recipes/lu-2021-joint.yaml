extends: ecbplus-heads
config:
  mention_detector: enumeration
  pair_scorer: feed_forward
  link_loss: marginal_likelihood
  cluster_decoder: best_antecedent
  entities_alike: true
