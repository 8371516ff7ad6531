extends: ecbplus-heads
config:
  pair_scorer: feed_forward
  link_loss: marginal_likelihood
  cluster_decoder: best_antecedent
  argument_use: features
