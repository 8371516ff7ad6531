"""The best one-to-one pairing of key and response clusters, for CEAF."""

from collections.abc import Mapping
from math import fsum

import numpy as np


def best_assignment_total(similarities: Mapping[tuple[int, int], float]) -> float:
    """The highest total of (key, response) pairs that use no cluster twice.

    It is solved as a linear programme over the listed pairs, because the full matrix of a book's clusters
    takes gigabytes. The corners of that programme are whole assignments, and simplex ends on a corner.
    """
    if not similarities:
        return 0.0
    from scipy.optimize import linprog  # slow to import, and a bad file should be refused at once
    from scipy.sparse import coo_array, vstack

    gains = np.array(list(similarities.values()), dtype=float)
    pairs = np.arange(len(gains))
    # [key clusters + response clusters, pairs]
    uses = vstack([coo_array((np.ones(len(pairs)), (side, pairs))) for side in np.transpose(list(similarities))])
    chosen = linprog(-gains, A_ub=uses, b_ub=np.ones(uses.shape[0]), method="highs-ds").x
    return fsum(gains[chosen > 0.5])
