"""Mentions with their types, each in its sentence: GUM's, or those of a file."""

from bisect import bisect_right
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Self

from pydantic import BaseModel, Field, model_validator

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.spans import Span
from ..entity_labels import gum_words, typed_mentions
from .holding_out import in_fair_order
from .named import CORPORA
from .splits import required_split

TYPED_CORPUS = "gum"


class TypedMention(BaseModel):
    text: str
    mention: Span
    types: Annotated[list[Annotated[str, Field(min_length=1)]], Field(min_length=1)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        start, end = self.mention
        if not 0 <= start < end <= len(self.text) or self.text[start:end].isspace():
            raise AnaphorError(f"mention {[start, end]} is blank, or not within its {len(self.text)} characters")
        return self


def read_typed_mentions(
    source: str, split: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[TypedMention]:
    """A split of GUM, shuffled so that its first so many are a fair sample, or a whole file of JSON."""
    if source == TYPED_CORPUS:
        files = CORPORA[source].files(required_split(split), data_dir)
        return in_fair_order([mention for file in files for mention in _in_gum(file)])
    if not (path := Path(source).expanduser()).is_file():
        raise AnaphorError(f"{source}: no such file; the named corpus of entity types is {TYPED_CORPUS}")
    return list(read_records(path, encoding, TypedMention.model_validate))


def _in_gum(file: Path) -> Iterator[TypedMention]:
    document, words = gum_words(file)
    sentences = document.sentence_ranges
    for (first, last), entity_type in typed_mentions(words).items():
        opening, _ = sentences[bisect_right(document.sentence_starts, first) - 1]
        _, closing = sentences[bisect_right(document.sentence_starts, last) - 1]
        offset, text_end = document.character_span((opening, closing))
        start, end = document.character_span((first, last + 1))
        text = document.text[offset:text_end]
        yield TypedMention(text=text, mention=(start - offset, end - offset), types=[entity_type])
