extends: ecbplus-heads
config: {mention_detector: start_lengths, pair_scorer: distance, link_loss: centroid_attraction, cluster_decoder: ward}
