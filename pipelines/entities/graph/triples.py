"""Asks a runtime for the relations between a document's entities, and gives each triple once, with its evidence."""

from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple

import numpy as np

from ...features.passages import EntityFeaturizer
from ...features.relations import Excerpt, ExcerptCutter, PlacedMention, collate_excerpts
from ...runtimes.interface import Runtime
from ...runtimes.steps.relations import ScoreRelations
from ...text.spans import Span
from ..probabilities import sigmoid

_EXCERPTS_AT_ONCE = 8
_LEAST_HALF = 0.01  # a probability below this, in one of two readings, counts as 0
_ODDS_AGAINST_UNSTATED = 25  # chosen on Re-DocRED dev


class Triple(NamedTuple):
    head: int
    tail: int
    row: int  # the relation's, in the config's `id2label`


class Support(NamedTuple):
    score: float
    evidence: list[Span]  # a sentence that mentions both entities, or else one for each

    @property
    def is_stated(self) -> bool:
        return len(self.evidence) == 1


class TripleFinder:
    def __init__(self, runtime: Runtime, featurizer: EntityFeaturizer) -> None:
        self.runtime = runtime
        self.featurizer = featurizer

    def in_stories(self, cutter: ExcerptCutter, threshold: float) -> dict[Triple, Support]:
        """The model's own scores, as it was trained to give them."""
        return self._best(cutter.stories(), threshold)

    def read_closely(self, cutter: ExcerptCutter, threshold: float) -> dict[Triple, Support]:
        """Reads each sentence alone too, where the rest of a story cannot distract, and takes the mean.

        What no one sentence states needs a higher score, and gives way to a stated tail of its head and relation:
        a story that names two countries would otherwise put each city in both.
        """
        least = min(_LEAST_HALF, threshold)
        in_story = self._best(cutter.stories(), least)
        alone = self._best(cutter.single_sentences(), least)
        stated = {}
        for triple, support in (in_story | alone).items():
            score = sum(reading[triple].score for reading in (in_story, alone) if triple in reading) / 2
            if support.is_stated and score >= threshold:
                stated[triple] = support._replace(score=score)
        answered = {(triple.head, triple.row) for triple in stated}
        unstated = {}
        for triple, support in in_story.items():
            score = support.score / (support.score + _ODDS_AGAINST_UNSTATED * (1 - support.score))
            if not support.is_stated and score >= threshold and (triple.head, triple.row) not in answered:
                unstated[triple] = support._replace(score=score)
        return stated | unstated

    def _best(self, excerpts: Iterable[Excerpt], threshold: float) -> dict[Triple, Support]:
        """Of each triple, in the excerpt where it scores highest."""
        best: dict[Triple, Support] = {}
        for excerpt, probabilities in self._probabilities(iter(excerpts)):
            pairs = excerpt.pairs.tolist()
            for pair, row in np.argwhere(probabilities >= threshold).tolist():
                head, tail = pairs[pair]
                triple = Triple(excerpt.entities[head], excerpt.entities[tail], row)
                score = float(probabilities[pair, row])
                if triple not in best or score > best[triple].score:
                    best[triple] = Support(score, _evidence(excerpt.mentions[head], excerpt.mentions[tail]))
        return best

    def _probabilities(self, excerpts: Iterator[Excerpt]) -> Iterator[tuple[Excerpt, np.ndarray]]:
        """[pairs, relations] for each. A few at a time, so that a book takes no more memory than a page."""
        while group := list(islice(excerpts, _EXCERPTS_AT_ONCE)):
            step = ScoreRelations(**collate_excerpts(group, self.featurizer))
            probabilities = sigmoid(self.runtime.run(step).logits)
            ends = np.cumsum([len(excerpt.pairs) for excerpt in group])
            yield from zip(group, np.split(probabilities, ends[:-1]), strict=True)


def _evidence(heads: list[PlacedMention], tails: list[PlacedMention]) -> list[Span]:
    """The sentences of the closest mentions. One sentence is better than any two."""

    def distance(pair: tuple[PlacedMention, PlacedMention]) -> tuple[bool, int]:
        head, tail = pair
        return head.sentence != tail.sentence, abs(head.span[0] - tail.span[0])

    return sorted({mention.sentence for mention in min(product(heads, tails), key=distance)})
