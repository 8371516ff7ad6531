"""Short texts on which readers agree: which phrases share a cluster, which do not, and how they may be resolved."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import regex
from pydantic import BaseModel

from ...configuration.errors import AnaphorError
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.spans import Span
from .table import format_rows

_TRAILER = regex.compile(r"(['’]s| both| all|的)?")  # what a mention may have beyond a phrase
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_START = rf"(?:(?<!\w)|(?<=[{_UNSPACED}])|(?=[{_UNSPACED}]))"
_END = rf"(?:(?!\w)|(?<=[{_UNSPACED}])|(?=[{_UNSPACED}]))"


def span_of(reference: str, text: str) -> Span:
    """`phrase@n` is the nth use of the phrase as whole words, or in a script without spaces the nth substring."""
    phrase, _, number = reference.rpartition("@")
    uses = [use.span() for use in regex.finditer(_START + regex.escape(phrase) + _END, text)]
    if not phrase or not number.isdecimal() or not 1 <= int(number) <= len(uses):
        raise AnaphorError(f"{reference!r} is no phrase@n that the text has")
    return uses[int(number) - 1]


class PlainCase(BaseModel):
    kind: str
    text: str
    same: list[tuple[str, str]] = []
    apart: list[tuple[str, str]] = []
    resolved: list[str] = []

    def passes(self, result: Mapping[str, Any]) -> dict[str, bool]:
        """For each of the two checks that it has: `links` and `resolved`."""
        checks = {}
        if self.same or self.apart:
            joins = all(self._are_linked(pair, result) for pair in self.same)
            checks["links"] = joins and not any(self._are_linked(pair, result) for pair in self.apart)
        if self.resolved:
            checks["resolved"] = result["resolved_text"] in self.resolved
        return checks

    def _are_linked(self, pair: tuple[str, str], result: Mapping[str, Any]) -> bool:
        spans = [span_of(reference, self.text) for reference in pair]
        return any(all(self._holds(cluster, span) for span in spans) for cluster in result["clusters"])

    def _holds(self, cluster: Mapping[str, Any], span: Span) -> bool:
        start, end = span
        ends = (mention["end"] for mention in cluster["mentions"] if mention["start"] == start)
        return any(own >= end and _TRAILER.fullmatch(self.text[end:own]) for own in ends)


def read_plain_cases(path: Path, encoding: str) -> list[PlainCase]:
    if cases := list(read_records(path, encoding, _case)):
        return cases
    raise AnaphorError(f"{path}: it holds no cases")


def _case(record: object) -> PlainCase:
    case = PlainCase.model_validate(record)
    if not (case.same or case.apart or case.resolved):
        raise AnaphorError('a case needs "same", "apart" or "resolved"')
    for pair in case.same + case.apart:
        for reference in pair:
            span_of(reference, case.text)
    return case


def format_plain_cases(cases: Sequence[PlainCase], results: Sequence[Mapping[str, Any]]) -> str:
    """By kind, as linking nothing passes some."""
    kinds: dict[str, list[bool]] = defaultdict(list)
    totals: dict[str, list[bool]] = defaultdict(list)
    for case, result in zip(cases, results, strict=True):
        checks = case.passes(result)
        kinds[case.kind].append(all(checks.values()))
        for check, has_passed in checks.items():
            totals[f"All {check}"].append(has_passed)
    return format_passes(sorted(kinds.items()) + sorted(totals.items()))


def format_passes(groups: Sequence[tuple[str, Sequence[bool]]]) -> str:
    """A row for each name, with whether each of its cases has passed."""
    rows = [[name, str(sum(own)), str(len(own)), f"{100 * sum(own) / len(own):.1f}"] for name, own in groups]
    return format_rows([["", "Passed", "Cases", "%"], *rows])
