"""The relations of a result, with their clusters."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..configuration.errors import AnaphorError


class Fact(NamedTuple):
    head: Mapping[str, Any]
    tail: Mapping[str, Any]
    relation: str
    label: str
    score: float
    evidence: str  # on one line


def facts_of(result: Mapping[str, Any]) -> list[Fact]:
    if "clusters" not in result:
        raise AnaphorError('the result has no "clusters": give the relation pipeline plain text, or add your own')
    clusters = result["clusters"]
    facts = []
    for each in result.get("relations") or []:
        evidence = " … ".join(" ".join(sentence["text"].split()) for sentence in each["evidence"])
        ends = clusters[each["head"]], clusters[each["tail"]]
        facts.append(Fact(*ends, each["relation"], each["label"], each["score"], evidence))
    return facts
