"""Turns one JSON record or dataset row into a checked `Document`, and back."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, StrictInt, StrictStr, ValidationError

from ...configuration.errors import AnaphorError
from ..languages.table import language_of
from ..text.document import Document
from ..text.segmentation import find_sentence_starts
from ..text.spans import Span
from .predictions import are_pipeline_clusters
from .word_pieces import PieceRecord, holds_pieces, join_pieces

_Offsets = tuple[StrictInt, StrictInt]


class _Mention(BaseModel):
    start: StrictInt
    end: StrictInt
    text: StrictStr | None = None
    word_start: StrictInt | None = None
    word_end: StrictInt | None = None


def _name_offsets(mention: object) -> object:
    if isinstance(mention, list | tuple) and len(mention) == 2:
        return {"start": mention[0], "end": mention[1]}
    if not isinstance(mention, Mapping):
        raise ValueError("a mention is [start, end], or an object with 'start' and 'end'")
    return mention


_Cluster = Annotated[
    list[Annotated[_Mention, BeforeValidator(_name_offsets)]],
    BeforeValidator(lambda cluster: cluster.get("mentions") if isinstance(cluster, Mapping) else cluster),
]


class _TextRecord(BaseModel):
    """Mentions in characters, ends exclusive: the pipeline's results, and our own files and datasets."""

    text: StrictStr
    clusters: list[_Cluster] = []
    words: list[_Offsets] | None = None
    sentence_starts: list[StrictInt] | None = None
    speakers: list[StrictStr] = []


class _SentenceRecord(BaseModel):
    """Mentions in words, ends inclusive, as e2e-coref has them."""

    sentences: list[list[StrictStr]]
    clusters: list[list[_Offsets]] = []
    speakers: list[Any] = []


def document_from_record(record: Mapping[str, Any], *, annotated: bool = True) -> Document:
    """Reads any of the record forms. Unless `annotated`, a record may lack `clusters`."""
    return read_record(record, annotated)[0]


def read_record(record: object, annotated: bool) -> tuple[Document, bool]:
    """The document, and whether the record gave its words."""
    if not isinstance(record, Mapping):
        raise AnaphorError(f"expected an object with 'text' or 'sentences', found {type(record).__name__}")
    # A dataset fills in None for the keys that only other rows have.
    fields = {key: value for key, value in record.items() if value is not None}
    if "text" not in fields and "sentences" not in fields:
        raise AnaphorError(f"the record has neither 'text' nor 'sentences'; it has values for {list(fields)}")
    if annotated and "clusters" not in fields:
        raise AnaphorError(f"the record has no 'clusters'; it has values for {list(fields)}")
    is_result = _is_result(record)
    name = fields.get("id", fields.get("doc_key", ""))
    if not isinstance(name, str | int) and not is_result:
        raise AnaphorError(f"id: expected a string, found {type(name).__name__}")
    try:
        document, has_words = _from_result(fields) if is_result else _from_fields(fields)
    except ValidationError as error:
        first = error.errors()[0]
        key, *steps = first["loc"]
        place = f"{key}{''.join(f'[{step!r}]' for step in steps)}"
        cause = first["msg"].removeprefix("Value error, ")
        raise AnaphorError(f"{place}: {cause}, found {first['input']!r:.40}") from None
    return replace(document, clusters=[spans for spans in document.clusters if spans], id=str(name)), has_words


def _is_result(record: Mapping[str, Any]) -> bool:
    """Whether the pipeline wrote the record's `text` and `clusters`."""
    clusters = record.get("clusters")
    return "text" in record and (are_pipeline_clusters(clusters) or (clusters == [] and "language" in record))


def _from_result(fields: dict[str, Any]) -> tuple[Document, bool]:
    """`anaphor predict` carries along its input's other fields, which may mean anything. They count if they fit."""
    try:
        document, has_words = _from_fields(fields)
        if document.text == fields.get("text"):
            return document, has_words
    except (AnaphorError, ValidationError):
        pass
    return _from_text(_TextRecord.model_validate({"text": fields.get("text"), "clusters": fields["clusters"]}))


def _from_fields(fields: dict[str, Any]) -> tuple[Document, bool]:
    if "sentences" not in fields:
        return _from_text(_TextRecord.model_validate(fields))
    # Beside `sentences`, plain pairs are word indices; clusters that are objects are always in characters.
    clusters = fields.get("clusters")
    if not (isinstance(clusters, list) and any(isinstance(cluster, Mapping) for cluster in clusters)):
        return _from_sentences(fields), True
    given = _from_sentences(fields | {"clusters": []})
    if fields.get("text", given.text) != given.text:
        return _from_text(_TextRecord.model_validate(fields | {"speakers": []}))
    return _from_text(_TextRecord.model_validate(text_record(given) | {"clusters": clusters}))


def _from_text(record: _TextRecord) -> tuple[Document, bool]:
    text = record.text
    mentions = [mention for cluster in record.clusters for mention in cluster]
    for mention in mentions:
        found = _checked_text(text, (mention.start, mention.end), "mention")
        if mention.text not in (None, found):
            offsets = [mention.start, mention.end]
            raise AnaphorError(f"mention {offsets} says {mention.text!r}, but the text there is {found!r}")
    words = _words_given_to_pipeline(text, mentions) if record.words is None else record.words
    if words is None:
        document = Document.from_text(text)
    else:
        _check_words(text, words)
        starts = record.sentence_starts
        language = language_of(text)
        starts = find_sentence_starts(text, words, language) if starts is None else starts
        bounds = [*starts, len(words)]
        if bounds[0] != 0 or any(start >= end for start, end in pairwise(bounds)):
            raise AnaphorError(f"sentence_starts: must rise from 0 and stay below {len(words)}, the word count")
        document = Document(text, words, starts, language=language)
    if len(record.speakers) not in (0, sentences := len(document.sentence_starts)):
        raise AnaphorError(f"speakers: found {len(record.speakers)} for {sentences} sentences")
    clusters = [[(mention.start, mention.end) for mention in cluster] for cluster in record.clusters]
    return replace(document, speakers=record.speakers, clusters=clusters), words is not None


def _check_words(text: str, words: list[Span]) -> None:
    for word in words:
        _checked_text(text, word, "word")
    if any(earlier[1] > later[0] for earlier, later in pairwise(words)):
        raise AnaphorError("words: must be in text order, without overlap")
    # A model sees only words, so the rest of the text would be lost without notice.
    for (_, start), (end, _) in pairwise([(0, 0), *words, (len(text), len(text))]):
        if any(map(str.isalnum, text[start:end])):
            raise AnaphorError(f"words: none covers {text[start:end][:40]!r}, at character {start}")


def _checked_text(text: str, span: Span, kind: str) -> str:
    if span[0] < 0 or span[1] > len(text):
        raise AnaphorError(f"{kind} {list(span)} lies outside the text of {len(text)} characters")
    if span[0] >= span[1] or text[span[0] : span[1]].isspace():
        raise AnaphorError(f"{kind} {list(span)} is blank; offsets count characters and ends are exclusive")
    return text[span[0] : span[1]]


def _words_given_to_pipeline(text: str, mentions: list[_Mention]) -> list[Span] | None:
    """The pipeline joins given words by spaces, so they can be had back if its word indices agree."""
    if not mentions or mentions[0].word_start is None:
        return None
    spaced = Document(text, [word.span() for word in re.finditer("[^ ]+", text)], [])
    agree = all(spaced.word_range((each.start, each.end)) == (each.word_start, each.word_end) for each in mentions)
    return spaced.words if agree else None


def _from_sentences(fields: dict[str, Any]) -> Document:
    if holds_pieces(fields):
        fields = join_pieces(PieceRecord.model_validate(fields))
    record = _SentenceRecord.model_validate(fields)
    document = Document.from_sentences(record.sentences, _speakers_by_sentence(record))
    for index, form in enumerate(document.forms):
        if not form.strip():
            raise AnaphorError(f"sentences: word {index} is blank")
    for first, last in (span for spans in record.clusters for span in spans):
        if not 0 <= first <= last < len(document.words):
            cause = f"mention {[first, last]} is not a range of the {len(document.words)} words"
            raise AnaphorError(f"{cause}; indices run over the document and ends are inclusive")
    return document.with_word_clusters([(first, last + 1) for first, last in bounds] for bounds in record.clusters)


def _speakers_by_sentence(record: _SentenceRecord) -> list[str]:
    """Speakers come per sentence or per word, and those per word in one list or in one for each sentence."""
    speakers = record.speakers
    lengths = [len(sentence) for sentence in record.sentences]
    if len(speakers) not in (0, len(lengths)):
        if len(speakers) != sum(lengths):
            counts = f"{len(lengths)} sentences of {sum(lengths)} words"
            raise AnaphorError(f"speakers: found {len(speakers)} for {counts}")
        speakers = [speakers[start:end] for start, end in pairwise(accumulate(lengths, initial=0))]
    names = [next(iter(speaker), "") if isinstance(speaker, list) else speaker for speaker in speakers]
    if not all(isinstance(name, str | None) for name in names):
        raise AnaphorError("speakers: expected names, as strings")
    return ["" if name in (None, "-", "_") else name for name in names]


def text_record(document: Document) -> dict[str, Any]:
    """The shape of a pipeline result, with the rest of the document beside it."""
    clusters = [
        [{"start": start, "end": end, "text": document.text[start:end]} for start, end in spans]
        for spans in document.clusters
    ]
    return {
        "id": document.id,
        "text": document.text,
        "clusters": [{"id": number, "mentions": mentions} for number, mentions in enumerate(clusters)],
        "words": document.words,
        "sentence_starts": document.sentence_starts,
        "speakers": document.speakers,
    }
