"""Checks what a caller gives a pipeline."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from numbers import Integral
from typing import Any

from ...configuration.errors import AnaphorError
from ..languages.base import Language
from .document import Document
from .messages import from_messages
from .prose import Prose
from .spans import Span

MAX_CHARACTERS = 20_000_000  # six times the length of War and Peace


@dataclass(frozen=True)
class Request:
    """One document, and what the caller said about it."""

    document: Document
    id: object = field(default=None, kw_only=True)  # the caller's, for the result
    has_given_words: bool = False
    mentions: list[Span] | None = None  # cluster just these
    query: Span | None = None  # give only this mention's cluster
    chunks: list[Span] | None = None  # make each of these stand alone
    is_chat: bool = False  # whether it was given as messages

    @property
    def given_spans(self) -> list[Span]:
        return sorted({*(self.mentions or []), *([self.query] if self.query else [])})

    @cached_property
    def prose(self) -> Prose:
        return Prose.of(self.document, self.given_spans)

    def document_for_model(self) -> Document:
        """The document without markup, and with words cut where a given mention starts or ends inside one."""
        return self.prose.in_place


@contextmanager
def at_position(position: int) -> Iterator[None]:
    """Makes errors name a document by its index in the call."""
    try:
        yield
    except AnaphorError as error:
        raise AnaphorError(f"document {position}: {error}") from None


def parse_request(
    given: object, position: int, max_characters: int = MAX_CHARACTERS, language: Language | None = None
) -> Request:
    """`position` is for messages. Without a `language`, each text's is guessed."""
    with at_position(position):
        if isinstance(text := given.get("text") if isinstance(given, Mapping) else given, str):
            check_length(text, max_characters)  # before the time that finding its words would take
        request = _parse(given, language)
        check_length(request.document.text, max_characters)
        return replace(request, id=id_of(given)) if isinstance(given, Mapping) else request


def id_of(given: object) -> object:
    return _field(given, "id") if isinstance(given, Mapping) else None


def check_length(text: str, max_characters: int) -> None:
    if len(text) > max_characters:
        raise AnaphorError(
            f"it has {len(text):,} characters, and the limit is {max_characters:,}; "
            "raise max_characters (--max-characters), or split it"
        )


def has_entities(given: object) -> bool:
    """Whether it is for `parse_entities`."""
    if isinstance(given, Mapping):
        return any(_field(given, name) is not None for name in ("entities", "clusters"))
    return isinstance(given, Document)


def parse_entities(given: Any) -> Document:
    """A text with `entities`, or a coreference result, as a document whose clusters are the entities in their order."""
    if isinstance(given, Document):
        return given
    if not isinstance(given, Mapping) or not isinstance(given.get("text"), str):
        raise AnaphorError('expected a dict with "text" (a str) and "entities", or a coreference result')
    entities = _field(given, "entities")
    if entities is None:
        entities = _field(given, "clusters")
    if not isinstance(entities, list | tuple):
        raise AnaphorError('"entities" must be a list that has the [start, end] of each entity\'s mentions')
    document = Document.from_text(given["text"])
    clusters = []
    for index, entity in enumerate(entities):
        mentions = entity.get("mentions") if isinstance(entity, Mapping) else entity
        if not _is_list(mentions, list | tuple | Mapping) or not mentions:
            raise AnaphorError(f"entity {index} must be a list of one or more [start, end], not {entity!r:.60}")
        spans = [(each.get("start"), each.get("end")) if isinstance(each, Mapping) else each for each in mentions]
        clusters.append([_span(f"entity {index}'s mention", span, document) for span in spans])
    return replace(document, clusters=clusters)


def _parse(given: object, language: Language | None) -> Request:
    if isinstance(given, Document):
        given = Request(given, has_given_words=True)
    if isinstance(given, Request):
        return _in_language(given, language) if language else given
    if isinstance(given, str):
        return Request(Document.from_text(given, language))
    if not isinstance(given, Mapping):
        hint = "; decode it first" if isinstance(given, bytes | bytearray) else ""
        hint = '; give words as {"sentences": [[word, ...], ...]}' if isinstance(given, list) else hint
        raise AnaphorError(f"expected a str or a dict, got {type(given).__name__}{hint}")
    text = _field(given, "text")
    sentences = _field(given, "sentences")
    speakers = _field(given, "speakers")
    if sentences is not None:
        document = _from_sentences(sentences, speakers, language)
        if text is not None and text != document.text:
            raise AnaphorError(
                '"text" is not the words of "sentences" joined by spaces (in Chinese, by none); give only one'
            )
    elif text is None and (messages := _field(given, "messages")) is not None:
        return replace(request_for(from_messages(messages, language), False, given), is_chat=True)
    elif not isinstance(text, str):
        found = f'"text" is {type(given["text"]).__name__}' if "text" in given else f"its keys are {list(given)}"
        raise AnaphorError(f'a dict needs "text" (a str) or "sentences", but {found}')
    elif speakers and "sentence_starts" not in given:  # a corpus row's speakers go with its own sentences
        raise AnaphorError('"speakers" needs "sentences", as it names one speaker per sentence')
    else:
        document = Document.from_text(text, language)
    return request_for(document, sentences is not None, given)


def _in_language(request: Request, language: Language) -> Request:
    document = request.document
    if document.language.code == language.code:
        return request
    document = replace(document, language=language)
    return replace(request, document=document.as_raw_text() if document.is_raw else document)


def request_for(document: Document, has_given_words: bool, given: Mapping[str, Any]) -> Request:
    """`given` may say more about the document, as a caller's dict or a file's record does."""
    mentions = _field(given, "mentions")
    query = _field(given, "query")
    if _is_own_field(mentions):
        mentions = None
    if mentions is not None:
        if not isinstance(mentions, list | tuple):
            raise AnaphorError('"mentions" must be a list of [start, end]')
        mentions = sorted({_span("mention", span, document) for span in mentions})
    query = None if query is None else _span("query", query, document)
    return Request(document, has_given_words, mentions, query, _chunks(_field(given, "chunks"), document))


def _chunks(chunks: Any, document: Document) -> list[Span] | None:
    """In the caller's order. They may overlap, cut words and be blank, as a splitter's do."""
    if chunks is None:
        return None
    if not isinstance(chunks, list | tuple) or any(isinstance(each, str) for each in chunks):
        raise AnaphorError('"chunks" must be a list of [start, end]; for sentences, give the option chunks="sentences"')
    if chunks and _is_list(chunks, Mapping):  # an earlier result's, or the timed pieces of a speech recogniser's
        chunks = [(each.get("start"), each.get("end")) for each in chunks]
        if not all(_is_list(each, Integral) for each in chunks):
            return None
    return [_span("chunk", span, document, may_be_blank=True) for span in chunks]


def _is_own_field(mentions: object) -> bool:
    """Posts have a field of this name too, for the accounts that they address."""
    if not isinstance(mentions, list | tuple):
        return False
    return all(isinstance(each, str) or (isinstance(each, Mapping) and "start" not in each) for each in mentions)


def _field(given: Mapping[str, Any], name: str) -> Any:
    """In plain Python. A table holds None or NaN where a row has no value."""
    value = given.get(name)
    return None if isinstance(value, float) and math.isnan(value) else _plain(value)


def _plain(value: Any) -> Any:
    """With lists in the place of arrays and tensors."""
    value = value.tolist() if hasattr(value, "tolist") else value
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def _is_list(value: Any, item_type: Any) -> bool:
    return isinstance(value, list | tuple) and all(isinstance(item, item_type) for item in value)


def _from_sentences(sentences: Any, speakers: Any, language: Language | None) -> Document:
    if not _is_list(sentences, list | tuple):
        raise AnaphorError('"sentences" must be a list of lists of words')
    for index, sentence in enumerate(sentences):
        for word in sentence:
            if not isinstance(word, str) or not word:
                raise AnaphorError(f"sentence {index} has {word!r} for a word; each must be a str, not empty")
    if speakers is not None and not _is_list(speakers, str | None):
        raise AnaphorError('"speakers" must be a list with one name per sentence')
    if speakers and len(speakers) != len(sentences):
        raise AnaphorError(f"{len(speakers)} speakers for {len(sentences)} sentences; give one per sentence")
    return Document.from_sentences(sentences, [name or "" for name in speakers or []], language)


def _span(kind: str, span: Any, document: Document, may_be_blank: bool = False) -> Span:
    if not _is_list(span, Integral) or len(span) != 2 or any(isinstance(end, bool) for end in span):
        raise AnaphorError(f"{kind} {span!r} is not [start, end] in whole numbers")
    if not 0 <= span[0] <= span[1] <= len(document.text) or (span[0] == span[1] and not may_be_blank):
        raise AnaphorError(f"{kind} {list(span)} is out of range: it needs 0 <= start < end <= {len(document.text)}")
    first, last = document.word_range(span)
    if first >= last and not may_be_blank:
        raise AnaphorError(f"{kind} {list(span)} is blank")
    return int(span[0]), int(span[1])
