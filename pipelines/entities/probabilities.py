"""Between logits and probabilities, in NumPy."""

import numpy as np


def sigmoid(logits: np.ndarray) -> np.ndarray:
    with np.errstate(over="ignore"):  # an overflow gives 0, which is right
        return 1 / (1 + np.exp(-logits))


def logit(probabilities: np.ndarray) -> np.ndarray:
    bounded = probabilities.clip(1e-4, 1 - 1e-4)  # results have four digits
    return np.log(bounded / (1 - bounded))
