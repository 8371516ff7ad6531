"""The entities or events of some results, as a page lists them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass
class Member:
    number: int  # from 1, over the whole page
    name: str
    other_names: list[str]
    type: str | None
    mentions: int = 0
    speeches: int = 0


def members_of(results: Sequence[Mapping[str, Any]], cross_document: bool) -> list[dict[int, Member]]:
    """For each result, by its clusters' ids. Those of a collection share them."""
    known: dict[tuple[int, int], Member] = {}
    by_result = []
    for index, result in enumerate(results):
        speeches = Counter(each["speaker"] for each in result.get("speech") or [])
        own = {}
        for cluster in result["clusters"]:
            name = cluster["representative"]
            other_names = [each for each in cluster.get("names", []) if each != name]
            new = Member(len(known) + 1, name, other_names, cluster.get("type"))
            member = known.setdefault((0 if cross_document else index, cluster["id"]), new)
            member.mentions += len(cluster["mentions"])
            member.speeches += speeches[cluster["id"]]
            own[cluster["id"]] = member
        by_result.append(own)
    return by_result
