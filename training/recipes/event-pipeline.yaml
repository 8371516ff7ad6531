# Triggers are tagged first, and their links teach the tagger nothing.
extends: ecbplus-heads
config: {joint: false, mention_detector: bio, pair_scorer: feed_forward}
