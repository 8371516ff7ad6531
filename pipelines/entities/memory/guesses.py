"""What a model's entity tagger makes of each mention. Unlike a mention's traits, it may be wrong."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...runtimes.steps.span import FoundMentions


class Guess(NamedTuple):
    types: np.ndarray | None = None  # [types] probabilities
    leaning: float = 0.0  # the log odds that its first name is feminine
    type: str | None = None  # the most probable


NO_GUESS = Guess()


def guesses_of(found: FoundMentions, entity_types: Sequence[str]) -> list[Guess]:
    """Empty ones from a model without the tagger."""
    if found.types is None or found.leanings is None:
        return [NO_GUESS] * len(found.spans)
    likeliest = [entity_types[index] for index in found.types.argmax(axis=1).tolist()]
    return list(map(Guess, found.types, found.leanings.tolist(), likeliest))
