extends: ecbplus-heads
config: {event_encoder: graph, pair_scorer: feed_forward}
