"""DPR (Rahman and Ng 2012): pairs of sentences in which a few words decide which of two candidates a pronoun means."""

from dataclasses import dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, numbered_lines, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span, WordRange
from .holding_out import in_fair_order
from .named import Download, find_files
from .splits import required_split

DPR = Download(
    "https://github.com/yandex-research/crosslingual_winograd",
    "none stated",
    "Rahman and Ng 2012, as Tikhonov and Ryabinin 2021 publish it",
)
# The last three columns: the words, the pronoun, and the candidates with whether each is meant.
_LABELS = TypeAdapter(tuple[list[str], tuple[str, WordRange, object], list[tuple[str, WordRange, object, bool]]])
_QUOTATION_MARKS = ("``", "''")  # as the words spell `"`


@dataclass(frozen=True)
class Schema(Document):
    pronoun: Span = (0, 0)
    right: Span = (0, 0)
    wrong: Span = (0, 0)


def read_dpr(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """Dev and test are both all of it, in an order in which the first so many are a fair sample of whole pairs."""
    if required_split(split) == "train":
        raise AnaphorError(f"{source} states no licence, so it is only for measuring; use --split dev")
    path = find_files(data_dir, "xwino", "dataset.tsv", DPR.address)[0]
    schemas: list[Document] = []
    for number, line in numbered_lines(read_text(path, encoding)):
        if "wsc_naive" in line:
            try:
                schemas.append(replace(_schema(line.split("\t")), id=f"dpr-{len(schemas) + 1}"))
            except AnaphorError as error:
                raise error_at(path, number, error) from None
    pairs = [schemas[first : first + 2] for first in range(0, len(schemas), 2)]
    return [schema for pair in in_fair_order(pairs) for schema in pair]


def _schema(columns: list[str]) -> Schema:
    try:
        words, pronoun, candidates = _LABELS.validate_json(f"[{','.join(columns[4:7])}]")
    except ValidationError:
        raise AnaphorError("expected seven tab-separated columns that end with words, pronoun and candidates") from None
    if sorted(is_meant for *_, is_meant in candidates) != [False, True]:
        raise AnaphorError("expected one right and one wrong candidate")
    text = columns[3]
    asked = _span(text, words, *pronoun[:2])
    spans = {is_meant: _span(text, words, phrase, bounds) for phrase, bounds, _, is_meant in candidates}
    clusters = sorted([sorted([spans[True], asked]), [spans[False]]])
    return replace(Schema.from_text(text), clusters=clusters, pronoun=asked, right=spans[True], wrong=spans[False])


def _span(text: str, words: list[str], phrase: str, bounds: WordRange) -> Span:
    """By its first word and its length, as a few ranges have a word too many."""
    visible = [offset for offset, character in enumerate(text) if not character.isspace()]
    before = sum(1 if word in _QUOTATION_MARKS else len(word) for word in words[: bounds[0]])
    start = visible[before] if before < len(visible) else len(text)
    if not phrase or not text[start:].lower().startswith(phrase.lower()):
        raise AnaphorError(f"the sentence does not have {phrase!r} at word {bounds[0]}")
    return start, start + len(phrase)
