"""The standard scores of relation extraction."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence, Set
from statistics import fmean
from typing import Any

from ...pipelines.entities.results import spans_of
from ...pipelines.text.spans import Span
from ..corpora.relation_records import RelationDocument
from .scores import score_of

NO_RELATION = {"Other", "no_relation", "NA"}
_DIRECTION = re.compile(r"\((e1,e2|e2,e1)\)$")


def fact_f1(gold: Set[Hashable], found: Set[Hashable], seen: Set[Hashable] = frozenset()) -> float:
    """DocRED's. For its Ign F1, the right facts that were `seen` in training count for recall but not for precision."""
    right = gold & found
    known = len(right & seen)
    return score_of(len(right) / max(len(gold), 1), (len(right) - known) / max(len(found) - known, 1))["f1"]


def best_threshold(scored: Sequence[tuple[float, bool]], gold: int) -> float | None:
    """The one with the highest F1, given each prediction's score and whether it is right."""
    f1_by_score = {}
    right = 0
    for found, (score, is_right) in enumerate(sorted(scored, reverse=True), 1):
        right += is_right
        f1_by_score[score] = 2 * right / (found + gold)
    return max(f1_by_score, key=f1_by_score.__getitem__) if right else None


def classification_f1(gold: Sequence[str], found: Sequence[str]) -> dict[str, float]:
    """SemEval's official macro-F1 for labels that have a direction, else TACRED's micro-F1.

    Neither counts "no relation" as a class. SemEval's merges a relation's two directions, of which only one is right.
    """

    def f1(counted: Set[str]) -> float:
        gold_facts = {(index, label) for index, label in enumerate(gold) if label in counted}
        found_facts = {(index, label) for index, label in enumerate(found) if label in counted}
        return fact_f1(gold_facts, found_facts)

    labels = {*gold, *found} - NO_RELATION
    if relations := {_DIRECTION.sub("", label) for label in gold if _DIRECTION.search(label)}:
        return {"macro-F1": fmean(f1({f"{each}(e1,e2)", f"{each}(e2,e1)"}) for each in sorted(relations))}
    return {"micro-F1": f1(labels)}


def gold_entities(nodes: Sequence[Sequence[Span]], entities: Sequence[Sequence[Span]]) -> list[int | None]:
    """For each node, the entity that most of its mentions overlap. Of equals, that whose mentions fit its own best."""
    by_character = defaultdict(list)
    for entity, spans in enumerate(entities):
        for span in spans:
            for character in range(*span):
                by_character[character].append((entity, span))

    def best(node: Sequence[Span]) -> int | None:
        mentions: Counter[int] = Counter()
        fit: dict[int, float] = defaultdict(float)
        for start, end in node:
            overlaps = Counter(each for character in range(start, end) for each in by_character.get(character, []))
            mentions.update({entity for entity, _ in overlaps})
            for (entity, span), shared in overlaps.items():
                fit[entity] += shared / (max(end, span[1]) - min(start, span[0]))
        return max(sorted(mentions), key=lambda entity: (mentions[entity], fit[entity]), default=None)

    return list(map(best, nodes))


def graph_scores(documents: Sequence[RelationDocument], results: Sequence[Mapping[str, Any]]) -> dict[str, float]:
    """Of the pipeline's results. A fact that two pairs of nodes stand for is right once, and wrong once."""
    right = 0
    for document, result in zip(documents, results, strict=True):
        entities: Sequence[int | None] = range(len(document.clusters))
        if "clusters" in result:  # they were not given
            entities = gold_entities(spans_of(result), document.clusters)
        facts = {(entities[each["head"]], entities[each["tail"]], each["relation"]) for each in result["relations"]}
        right += len(facts & {(fact.head, fact.tail, fact.relation) for fact in document.facts})
    gold = sum(len(document.facts) for document in documents)
    found = sum(len(result["relations"]) for result in results)
    scores = score_of(right / max(gold, 1), right / max(found, 1))
    return {"F1": scores["f1"], "precision": scores["precision"], "recall": scores["recall"]}
