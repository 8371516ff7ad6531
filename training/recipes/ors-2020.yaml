# The paper clusters given sentences. Here its pairs are of the mentions that the default detector finds.
extends: litbank-heads
config:
  proposal_threshold: 0.3
  antecedent_pruner: nearest
  max_antecedents: 4096  # all: a pair that is not scored counts as a no
  link_loss: pair_classification
  cluster_decoder: greedy_grouping
  # The paper has 0.8. In a long text, most of an entity's pairs are too far apart to get a yes, and each would count.
  dispute_penalty: 0.0
