"""What a model's entity tagger makes of each mention. Unlike a mention's traits, it may be wrong."""

from typing import NamedTuple

import numpy as np

from ...runtimes.steps.span import FoundMentions


class Guess(NamedTuple):
    types: np.ndarray | None = None  # [types] probabilities
    leaning: float = 0.0  # the log odds that its first name is feminine


NO_GUESS = Guess()


def guesses_of(found: FoundMentions) -> list[Guess]:
    """Empty ones from a model without the tagger."""
    if found.types is None or found.leanings is None:
        return [NO_GUESS] * len(found.spans)
    return list(map(Guess, found.types, found.leanings.tolist()))
