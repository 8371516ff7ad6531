extends: ecbplus-heads
config: {pair_scorer: cosine, link_loss: cosent, loss_weights: {event_links: 0.2}}
