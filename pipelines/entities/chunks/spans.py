"""Where a document's chunks lie."""

from collections.abc import Iterator

import regex

from ...text.requests import Request
from ...text.spans import Span

CHUNKINGS = ["sentences"]
_OPENING_MARKUP = regex.compile(r"(?r)(?:[*_~`\[]|<\w[^<>]*>)*")
_CLOSING_MARKUP = regex.compile(r"(?:[*_~`]|</\w+>|\](?:\([^()\r\n]*\)|\[[^\[\]\r\n]*\])?)*")


def chunk_spans(request: Request, chunking: str | None) -> list[Span] | None:
    """The document's own, else those that the option asks for, else its messages."""
    if request.chunks:
        return request.chunks
    if chunking:
        return list(_sentences(request))
    return [turn.content for turn in request.document.turns or []] if request.is_chat else request.chunks


def _sentences(request: Request) -> Iterator[Span]:
    """With the markup that touches their first and last words, so that no emphasis or link is cut in half."""
    text = request.document.text
    document = request.prose.in_place
    done = 0
    for first, end in document.sentence_ranges:
        end -= end - 1 in request.prose.added
        if first == end:
            continue
        start, stop = document.character_span((first, end))
        following = document.words[end][0] if end < len(document.words) else len(text)
        opening = _OPENING_MARKUP.match(text, done, start)
        closing = _CLOSING_MARKUP.match(text, stop, following)
        done = closing.end() if closing else stop
        yield opening.start() if opening else start, done
