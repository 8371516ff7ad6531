extends: ecbplus-heads
config: {pair_scorer: interaction}
stages: [{compatibility: true, epochs: 1}, {epochs: 4}]
