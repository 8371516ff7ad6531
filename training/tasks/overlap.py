"""Keeps the texts and facts on which a model is scored out of training data that has the same sources."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import combinations, permutations

from ..corpora.relation_records import RelationDocument

_COPIED_WORDS = 13  # two texts that share so long a run have one source; a shorter text must be equal
_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W\u4e00-\u9fff]+")  # each Chinese character counts as one


class ScoredTexts:
    def __init__(self, texts: Iterable[str]) -> None:
        self.runs = {run for text in texts for run in _runs(text)}

    def overlap(self, text: str) -> bool:
        return not self.runs.isdisjoint(_runs(text))


def _runs(text: str) -> Iterator[int]:
    words = _WORD.findall(text.lower())
    return map(hash, zip(*(words[shift:] for shift in range(min(_COPIED_WORDS, len(words)))), strict=False))


class ScoredPairs:
    """The pairs of entities that scored facts are about, known by their names."""

    def __init__(self, documents: Iterable[RelationDocument]) -> None:
        self.partners: dict[str, set[str]] = defaultdict(set)
        for document in documents:
            for fact in document.facts:
                for first, second in permutations([_names(document, fact.head), _names(document, fact.tail)]):
                    for name in first:
                        self.partners[name] |= second

    def unlabelled_in(self, document: RelationDocument) -> RelationDocument:
        """Such a pair loses its facts, and does not count as having no relation either."""
        names = [_names(document, entity) for entity in range(len(document.clusters))]
        dropped = {
            (first, second)
            for first, second in combinations(range(len(names)), 2)
            if any(names[second] & self.partners[name] for name in names[first] if name in self.partners)
        }
        facts = [fact for fact in document.facts if (min(fact[:2]), max(fact[:2])) not in dropped]
        return replace(document, facts=facts, unlabelled=sorted(dropped.union(document.unlabelled)))


def _names(document: RelationDocument, entity: int) -> set[str]:
    """Without case, article, spaces and punctuation, which corpora treat differently."""
    return {re.sub(r"^the\s|\W", "", name.casefold()) for name in document.names(entity)}
