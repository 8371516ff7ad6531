"""Small collections on which readers agree: which triggers name one event, and which name two."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from ...configuration.errors import AnaphorError
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.spans import Span
from .plain_cases import format_passes, span_of

Results = Sequence[Mapping[str, Any]]  # of one collection, with its singletons


class EventCase(BaseModel):
    kind: str
    texts: list[str]
    same: list[tuple[str, str]] = []
    apart: list[tuple[str, str]] = []

    def place_of(self, reference: str) -> tuple[int, Span]:
        """`d:phrase@n` is the nth use of the phrase in text d. Texts count from 0."""
        number, _, phrase = reference.partition(":")
        if not number.isdecimal() or int(number) >= len(self.texts):
            raise AnaphorError(f"{reference!r} does not open with the number of a text")
        return int(number), span_of(phrase, self.texts[int(number)])

    def passes(self, results: Results) -> bool:
        def are_linked(pair: tuple[str, str]) -> bool:
            first, second = (self._events_at(reference, results) for reference in pair)
            return bool(first & second)

        return all(map(are_linked, self.same)) and not any(map(are_linked, self.apart))

    def has_all_triggers(self, results: Results) -> bool:
        return all(self._events_at(reference, results) for pair in self.same + self.apart for reference in pair)

    def _events_at(self, reference: str, results: Results) -> set[int]:
        """A trigger may have more words than the phrase, or fewer: *stepped down* and *stepped*."""
        text, (start, end) = self.place_of(reference)
        return {
            cluster["id"]
            for cluster in results[text]["clusters"]
            if any(mention["start"] < end and start < mention["end"] for mention in cluster["mentions"])
        }


def read_event_cases(path: Path, encoding: str) -> list[EventCase]:
    if cases := list(read_records(path, encoding, _case)):
        return cases
    raise AnaphorError(f"{path}: it holds no cases")


def _case(record: object) -> EventCase:
    case = EventCase.model_validate(record)
    if not (case.same or case.apart):
        raise AnaphorError('a case needs "same" or "apart"')
    for pair in case.same + case.apart:
        for reference in pair:
            case.place_of(reference)
    return case


def format_event_cases(cases: Sequence[EventCase], results: Sequence[Results]) -> str:
    """By kind, as linking nothing passes some. So does missing a trigger, which the last row does not allow."""
    kinds: dict[str, list[bool]] = defaultdict(list)
    totals: dict[str, list[bool]] = defaultdict(list)
    for case, own in zip(cases, results, strict=True):
        has_passed = case.passes(own)
        kinds[case.kind].append(has_passed)
        totals["All"].append(has_passed)
        totals["All, with every trigger found"].append(has_passed and case.has_all_triggers(own))
    return format_passes([*sorted(kinds.items()), *totals.items()])
