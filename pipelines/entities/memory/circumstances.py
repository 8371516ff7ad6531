"""Who, where and when: the names and dates that a document gives each of its events."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from ...languages.base import DatePart, ProperName
from ...text.document import Document
from ...text.spans import WordRange
from .profiles import common_words_of

ACTOR = "arg0"
AFFECTED = "arg1"
_LOCALITY = "locality"  # the rank of a place that the language does not know
_ONE_SCENE = 60  # words; in so short a document, an event without a place or a date takes those around it
_WORDS_AFTER_A_MARK = 2  # "in northern Chile"

Arguments = Sequence[tuple[str, WordRange]]  # each with its role


class Clue(NamedTuple):
    question: str  # a participant's role, a place's rank or a date's unit
    answer: ProperName | DatePart


@dataclass(frozen=True, slots=True)
class Circumstances:
    document: int
    stem: str  # of its trigger
    clues: tuple[Clue, ...]


class CircumstanceReader:
    """Reads the documents of one collection. `is_rare` tells a word that is likelier a name than an everyday one."""

    def __init__(self, documents: Sequence[Document], is_rare: Callable[[str], bool]) -> None:
        self.documents = documents
        self.is_rare = is_rare
        self.common_words = common_words_of(documents)
        self.capitalised = {
            form
            for document in documents
            for word, form in enumerate(document.forms)
            if form[0].isupper() and not document.wording.opens_clause(word)
        }

    def read(
        self, number: int, events: Sequence[tuple[WordRange, Arguments]]
    ) -> tuple[list[Circumstances], set[ProperName]]:
        """Of a document's triggers with their arguments; and all the names in it."""
        document = self.documents[number]
        named = list(self._names(document, (0, len(document.words))))
        is_one_scene = len(document.words) <= _ONE_SCENE
        places: dict[int, list[Clue]] = defaultdict(list)  # by sentence
        for (first, _), name in named:
            rank = _rank(document, name)
            if rank != _LOCALITY or (is_one_scene and _follows_place_mark(document, first)):
                places[_sentence_of(document, first)].append(Clue(rank, name))
        scene = [clue for own in places.values() for clue in own] if is_one_scene else []
        taken = [words for _, arguments in events for _, words in arguments]
        free_dates = _free_dates(document, taken) if is_one_scene else {}

        circumstances = []
        for (first, _), arguments in events:
            sentence = _sentence_of(document, first)
            participants, own_places, dates = self._clues(document, arguments)
            if all(role != "time" for role, _ in arguments):
                dates = free_dates.get(sentence, [])
            clues = [*participants, *(own_places or places[sentence] or scene), *dates]
            stem = document.language.stem(document.forms[first])
            circumstances.append(Circumstances(number, stem, tuple(dict.fromkeys(clues))))
        return circumstances, {name for _, name in named}

    def _clues(self, document: Document, arguments: Arguments) -> tuple[list[Clue], list[Clue], list[Clue]]:
        participants = []
        places = []
        dates = []
        for role, words in arguments:
            if role == "time":
                dates += _dates(document, range(*words))
                continue
            for _, name in self._names(document, words):
                rank = _rank(document, name)
                if role != "location":
                    participants.append(Clue(role, name))
                if role == "location" or (role == AFFECTED and rank != _LOCALITY):  # "a quake hit Peru"
                    places.append(Clue(rank, name))
        return participants, places, dates

    def _names(self, document: Document, words: WordRange) -> Iterator[tuple[WordRange, ProperName]]:
        """Runs of capitalised words."""
        language = document.language
        wording = document.wording.as_lone_name()  # which words are names is settled here
        for is_name, run in groupby(range(*words), lambda word: self._is_in_name(document, word)):
            places = list(run)
            name = language.traits_of(wording, places[0], places[-1] + 1).name if is_name else None
            if name is None or self.common_words.issuperset(name.words):
                continue
            kept = tuple(word for word in name.words if word not in language.name_endings)
            if kept:
                yield (places[0], places[-1] + 1), name._replace(words=kept)

    def _is_in_name(self, document: Document, word: int) -> bool:
        wording = document.wording
        language = document.language
        form = wording.form(word)
        if not form[0].isupper() or language.date_at(wording, word):
            return False
        if not language.facts(form).content_form and (len(form) == 1 or not form.isupper()):
            return False
        if form in self.capitalised or form.lower() in language.place_ranks:
            return True
        # It has only ever opened a clause.
        if form.lower() in self.common_words or form.lower() in language.common_words:
            return False
        may_be_name = language.traits_of(wording, word, word + 1).name is not None
        return may_be_name or self.is_rare(language.facts(form).spelling)  # Helios is no plural


def _sentence_of(document: Document, word: int) -> int:
    return bisect_right(document.sentence_starts, word)


def _rank(document: Document, name: ProperName) -> str:
    return document.language.place_ranks.get(" ".join(name.words), _LOCALITY)


def _follows_place_mark(document: Document, word: int) -> bool:
    before = document.forms[max(0, word - _WORDS_AFTER_A_MARK) : word]
    return any(form.lower() in document.language.place_marks for form in before)


def _dates(document: Document, words: range) -> list[Clue]:
    parts = (document.language.date_at(document.wording, word) for word in words)
    return [Clue(part.unit, part) for part in parts if part]


def _free_dates(document: Document, arguments: Sequence[WordRange]) -> dict[int, list[Clue]]:
    """By sentence, those that are no event's argument. Any event there may have them."""
    taken = {word for words in arguments for word in range(*words)}
    dates: dict[int, list[Clue]] = defaultdict(list)
    for word in range(len(document.words)):
        if word not in taken and (found := _dates(document, range(word, word + 1))):
            dates[_sentence_of(document, word)] += found
    return dates
