# The second step. At equal weights the links are too small a share of the loss for the encoder to learn who did what.
extends: event-base-start
description: >-
  Finds the events of English news, and which reports tell of the same one. One step came before this one,
  event-base-start, and it trained on no other data.
model: ./event-base-start/adapter
seed: 1
config:
  loss_weights: {event_links: 16}

epochs: 2
repeats: {ecbplus: 1.5, written-events: 3}
argument_swapping: 0.3
batch_tokens: 600
token_masking: 0.02
