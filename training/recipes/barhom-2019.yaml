extends: ecbplus-heads
config: {pair_scorer: feed_forward, argument_use: slots, entities_alike: true, rounds: 2}
