"""Who speaks in a chunk, where the chunk itself does not say so."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import regex

from ...text.document import Turn
from ...text.prose import Prose
from ...text.requests import Request
from ...text.spans import Span
from ...text.turns import turns_of
from ..naming import UseReader
from ..results import Prediction
from ..speech import clusters_by_mention

_LINE = regex.compile(r"\s*[^\r\n]*")


class Speech(NamedTuple):
    """A turn or a quotation of someone who has a name."""

    span: Span
    name: str
    cluster: int | None
    label: Span | None = None


class Speakers:
    """Those of one text."""

    def __init__(self, result: Mapping[str, Any], request: Request, prediction: Prediction, reader: UseReader) -> None:
        self.document = request.document_for_model()
        self.mentions = prediction.speakers
        self.clusters = clusters_by_mention(result)
        self.reader = reader
        turns = turns_of(self.document)
        self.turns = list(self._of_turns(turns if request.is_chat else self._as_far_as_sure(turns, request.prose)))
        self.quotations = [] if turns else list(self._of_quotations())

    def unlabelled_in(self, span: Span) -> Iterator[Speech]:
        """The part of each turn that a chunk has without its label, or the quotation that holds the whole chunk.

        A quotation's speaker is a guess, so it is given only where an *I* or a *you* needs one.
        """
        for speech in _touching(self.turns, span):
            part = (max(span[0], speech.span[0]), min(span[1], speech.span[1]))
            if self.document.text[slice(*part)].strip() and not (speech.label and span[0] <= speech.label[0]):
                yield speech._replace(span=part)
        first, end = self.document.word_range(span)
        pronouns = (self.document.language.pronouns.get(form.lower()) for form in self.reader.wording.forms[first:end])
        if any(pronoun and pronoun.person < 3 for pronoun in pronouns):
            start, stop = self.document.character_span((first, end))
            for speech in _touching(self.quotations, span):
                if speech.span[0] <= start and stop <= speech.span[1]:
                    yield speech._replace(span=span)

    def _as_far_as_sure(self, turns: list[Turn], prose: Prose) -> Iterator[Turn]:
        """A heading ends a turn. A label that comes once may be a credit, as *Photo:* is, and holds for its line."""
        counts = Counter(turn.speaker for turn in turns)
        headings = [self.document.words[first][0] for first, _ in prose.headings]
        for turn in turns:
            start, end = turn.content
            following = bisect_left(headings, start)
            end = min([end, *headings[following : following + 1]])
            if turn.label and counts[turn.speaker] == 1 and (line := _LINE.match(self.document.text, start, end)):
                end = line.end()
            yield turn._replace(content=(start, end))

    def _of_turns(self, turns: Iterable[Turn]) -> Iterator[Speech]:
        for turn in turns:
            mention = self.mentions.get(self.document.word_range(turn.content))
            cluster = self.clusters.get(mention[:2] if mention else turn.label)
            names = [turn.speaker, *(cluster["names"] if cluster else [])]  # a `user` may have said *I'm Ana*
            if name := next((name for name in names if not self._is_a_role(name)), None):
                yield Speech(turn.content, name, cluster["id"] if cluster else None, turn.label)

    def _of_quotations(self) -> Iterator[Speech]:
        for words in self.document.quotations:
            if (mention := self.mentions.get(words)) is None:
                continue
            span = self.document.character_span(words)
            if (cluster := self.clusters.get(mention[:2])) is None:
                if name := self.reader.use(mention[:2]).name:
                    yield Speech(span, name, None)
            elif cluster["names"] and cluster["type"] in ("person", None):
                yield Speech(span, cluster["representative"], cluster["id"])

    def _is_a_role(self, name: str) -> bool:
        """As *user*, *Speaker 2* and *Q* are."""
        words = name.replace("_", " ").lower().split()
        is_numbered = all(len(word) == 1 or word.lstrip("#").isdigit() for word in words[1:])
        return len(name) < 2 or not words or (words[0] in self.document.language.speaker_roles and is_numbered)


def _touching(in_order: list[Speech], span: Span) -> list[Speech]:
    low = bisect_right(in_order, span[0], key=lambda speech: speech.span[1])
    return in_order[low : bisect_left(in_order, span[1], key=lambda speech: speech.span[0])]
