extends: ecbplus-heads
config: {pair_scorer: feed_forward, link_loss: max_margin, cluster_decoder: best_antecedent, consistency: true}
