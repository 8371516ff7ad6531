# Joshi et al. 2019 and 2020 change the encoder, and add distance to the coarse score.
extends: lee-2018
config: {antecedent_pruner: coarse_to_fine}
