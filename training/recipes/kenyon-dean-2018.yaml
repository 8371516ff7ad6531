extends: ecbplus-heads
config: {pair_scorer: cosine, link_loss: pairwise_attraction}
