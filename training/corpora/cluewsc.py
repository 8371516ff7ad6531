"""CLUEWSC2020 (Xu et al. 2020): Chinese sentences, each with a pronoun and a phrase that it may or may not mean."""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import BaseModel

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .holding_out import in_fair_order
from .named import Download, find_files
from .splits import required_split

CLUEWSC = Download("https://github.com/CLUEbenchmark/CLUEWSC2020", "none stated", "Xu et al. 2020")


@dataclass(frozen=True)
class Claim(Document):
    pronoun: Span = (0, 0)
    candidate: Span = (0, 0)
    is_true: bool = False  # that the pronoun means the candidate


class _Target(BaseModel):
    span1_index: int
    span1_text: str
    span2_index: int
    span2_text: str


class _Item(BaseModel):
    text: str
    target: _Target
    label: bool


def read_cluewsc(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """Dev and test are both the published training part, in an order in which the first so many are a fair sample."""
    if required_split(split) == "train":
        raise AnaphorError(f"{source} states no licence, so it is only for measuring; use --split dev")
    path = find_files(data_dir, source, "train.json", CLUEWSC.address)[0]
    claims = read_records(path, encoding, _claim)
    return in_fair_order([replace(claim, id=f"cluewsc-{number}") for number, claim in enumerate(claims, start=1)])


def _claim(values: object) -> Claim:
    item = _Item.model_validate(values)
    candidate = _span(item.text, item.target.span1_index, item.target.span1_text)
    pronoun = _span(item.text, item.target.span2_index, item.target.span2_text)
    spans = sorted([candidate, pronoun])
    clusters = [spans] if item.label else [[span] for span in spans]
    claim = Claim.from_text(item.text)
    return replace(claim, clusters=clusters, candidate=candidate, pronoun=pronoun, is_true=item.label)


def _span(text: str, start: int, phrase: str) -> Span:
    if start < 0 or not phrase or not text.startswith(phrase, start):
        raise AnaphorError(f"the text does not have {phrase!r} at character {start}")
    return start, start + len(phrase)
