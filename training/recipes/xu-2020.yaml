extends: joshi-2020
config: {higher_order: span_clustering}
