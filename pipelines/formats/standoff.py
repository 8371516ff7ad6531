"""What annotation tools share: marks on a raw text, and relations that join them into clusters."""

import re
import unicodedata
import warnings
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise, product
from typing import NamedTuple

from ...configuration.errors import AnaphorError
from ..text.document import Document
from ..text.spans import Span

# What the writers call them.
MENTION = "Mention"
COREFERENCE = "Coreference"

_BETWEEN_WORDS = re.compile(r"[\W\d_]+|(?<=[a-z])(?=[A-Z])")
# Of a name in lower case, with spaces between its words. *President*, *prefers* and *anaphylaxis* mean other things.
_SAME_THING = re.compile(
    r"cor[eé]f|\bco r[eé]f|(ana|cata)ph(or|er|\b)|anteced|\bident(?!if)|\bequiv(al|\b)|\b(is|has)?alias|\brefers"
    r"|\b(is)?same ?(as|chain|character|cluster|entity|event|mention|object|person|refer|thing|$)"
)
_OTHER_THING = re.compile(r"bridg|split|assoc|\bnear|\bpart(?!ic|ies|ner|y)|\bno[nt]?(\b|co|anaph|cataph)")
_UNQUOTED = re.compile(r"\s|\\n")  # tools quote a line break as a space or as `\n`, or leave it out
_LAST_IN_ONE_UNIT = "\uffff"  # of UTF-16


class Mark(NamedTuple):
    id: str
    fragments: list[Span]  # as the tool counts
    quote: str | None  # what the file says that they cover
    place: str  # the start of a message about it


class Relation(NamedTuple):
    name: str | None  # None where it needs none to mean coreference
    ids: list[str]  # of the marks that it joins
    place: str

    @property
    def is_coreference(self) -> bool:
        if self.name is None:
            return True
        words = _BETWEEN_WORDS.sub(" ", self.name).strip().lower()
        return bool(_SAME_THING.search(words) and not _OTHER_THING.search(words))


class _Counting(NamedTuple):
    """How far some characters move an offset. Both tools define the defaults."""

    astral: int = 1  # 2 in JavaScript, and so in old exports
    carriage_return: int = 1  # 0 if a script read the text with its line ends translated
    line_feed: int = 1  # 2 if CRLF became LF after the text was annotated
    byte_order_mark: int = 0  # 1 in brat, for which it is a character

    def offsets(self, text: str) -> Sequence[int]:
        """That of each character, and of the end."""
        if self == _Counting():
            return range(len(text) + 1)
        special = {"\r": self.carriage_return, "\n": self.line_feed}
        widths = (self.astral if character > _LAST_IN_ONE_UNIT else special.get(character, 1) for character in text)
        return list(accumulate(widths, initial=self.byte_order_mark))


_COUNTINGS = [
    _Counting(astral, *line_end, byte_order_mark)
    for astral, line_end, byte_order_mark in product([1, 2], [(1, 1), (0, 1), (1, 2)], [0, 1])
]


def marked_document(name: str, text: str, marks: Sequence[Mark], relations: Iterable[Relation]) -> Document:
    """A mark that no relation joins is a singleton. A blank one is no mention, but still passes a chain on."""
    spans = dict(zip((mark.id for mark in marks), _place(text, marks), strict=True))
    groups = _joined(list(spans), relations)
    clusters = [sorted(span for mark_id in group if (span := spans[mark_id])) for group in groups]
    return replace(Document.from_text(text), clusters=sorted(filter(None, clusters)), id=name)


def report_other_relations(relations: Sequence[Relation], source: object) -> None:
    """For all the documents of a source, as one may well have only bridging."""
    counts = Counter(relation.name for relation in relations if not relation.is_coreference)
    names = ", ".join(f"{count:,} {name!r}" for name, count in counts.most_common())
    if counts and counts.total() == len(relations):
        cause = f"no relation has a name that means coreference (found {names})"
        raise AnaphorError(f"{relations[0].place}: {cause}; rename those that do to {COREFERENCE!r}")
    if counts:
        warnings.warn(f"{source}: left out the relations that are not coreference: {names}", stacklevel=2)


def chain_links(clusters: Sequence[Sequence[Span]]) -> Iterator[tuple[int, int]]:
    """From each mention to the one before it in its cluster. Mentions count from 1, cluster after cluster."""
    for first, end in pairwise(accumulate(map(len, clusters), initial=1)):
        yield from ((number, number - 1) for number in range(first + 1, end))


def trimmed(text: str, span: Span) -> Span | None:
    """Without outer spaces, which a mouse easily takes along. None if nothing else is there."""
    covered = text[span[0] : span[1]]
    start = span[1] - len(covered.lstrip())
    return (start, start + len(covered.strip())) if covered.strip() else None


def quotes_fit(text: str, marks: Sequence[Mark]) -> bool:
    offsets = _best_offsets(text, marks)
    return not any(_misfit(text, offsets, mark) for mark in marks)


def _place(text: str, marks: Sequence[Mark]) -> Iterator[Span | None]:
    """A discontinuous mark runs from its first character to its last."""
    offsets = _best_offsets(text, marks)
    for mark in marks:
        if cause := _misfit(text, offsets, mark):
            raise AnaphorError(f"{mark.place}: {cause}")
        starts, ends = zip(*mark.fragments, strict=True)
        yield trimmed(text, (bisect_left(offsets, min(starts)), bisect_left(offsets, max(ends))))


def _best_offsets(text: str, marks: Sequence[Mark]) -> Sequence[int]:
    """Only the file's own quotes can show that it counts in another way than its tool defines."""
    quoted = [mark for mark in marks if mark.quote]
    misses = {}
    for counting in _COUNTINGS:
        offsets = counting.offsets(text)
        misses[counting] = sum(_covered(text, offsets, mark) != _bare(mark.quote) for mark in quoted)
        if not misses[counting]:
            return offsets
    return min(misses, key=misses.__getitem__).offsets(text)


def _misfit(text: str, offsets: Sequence[int], mark: Mark) -> str | None:
    for start, end in mark.fragments:
        if not 0 <= start <= end <= offsets[-1]:
            return f"[{start}, {end}] is not a range of the text, which has {len(text):,} characters"
    # Label Studio may quote only what was selected, before it widened that to whole words.
    if _bare(mark.quote) in _covered(text, offsets, mark):
        return None
    found = " ".join(_fragment_texts(text, offsets, mark))
    return f"it says {mark.quote!r:.60}, but the text there is {found!r:.60}; was the text changed afterwards?"


def _fragment_texts(text: str, offsets: Sequence[int], mark: Mark) -> list[str]:
    return [text[bisect_left(offsets, start) : bisect_left(offsets, end)] for start, end in mark.fragments]


def _covered(text: str, offsets: Sequence[int], mark: Mark) -> str:
    return _bare("".join(_fragment_texts(text, offsets, mark)))


def _bare(quote: str | None) -> str:
    return unicodedata.normalize("NFD", _UNQUOTED.sub("", quote or ""))


def _joined(mark_ids: list[str], relations: Iterable[Relation]) -> list[list[str]]:
    """The connected groups of marks."""
    unseen = set(mark_ids)
    neighbours: dict[str, set[str]] = defaultdict(set)
    for relation in filter(lambda relation: relation.is_coreference, relations):
        if missing := [mark_id for mark_id in relation.ids if mark_id not in unseen]:
            raise AnaphorError(f"{relation.place}: a relation names {missing[0]!r}, which marks no text here")
        for one, other in pairwise(relation.ids):
            neighbours[one].add(other)
            neighbours[other].add(one)
    groups = []
    while unseen:
        group = [unseen.pop()]
        for mark_id in group:  # it grows meanwhile
            group += neighbours[mark_id] & unseen
            unseen -= neighbours[mark_id]
        groups.append(group)
    return groups
