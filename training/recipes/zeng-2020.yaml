extends: ecbplus-heads
config: {event_encoder: roles, pair_scorer: feed_forward}
