# The paper takes its detector from a trained model, so here it learns from the marked mentions.
extends: litbank-heads
config:
  mention_detector: enumeration
  mentions_per_word: 0.4
  mention_encoder: attention
  linker: entities
  link_loss: latest_entity
  cluster_decoder: best_antecedent
