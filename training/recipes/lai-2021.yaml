extends: ecbplus-heads
config: {pair_scorer: gate, link_loss: marginal_likelihood, cluster_decoder: best_antecedent}
