extends: lee-2017
config: {max_mention_width: 30, antecedent_pruner: bilinear, max_antecedents: 50, higher_order: attended_antecedent}
