"""Whether the circumstances of two events agree or conflict, question by question."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache

import numpy as np

from ...languages.base import DatePart, ProperName
from .circumstances import ACTOR, AFFECTED, Circumstances
from .entity import Entity

Answer = ProperName | DatePart
_KEY_LETTERS = 3  # of a word, so that Peru finds Peruvian
_LIKENESS_OF_SPELLINGS = 0.9  # of one name


def votes_on(events: Sequence[Circumstances], names_of_documents: Sequence[Collection[ProperName]]) -> np.ndarray:
    """[questions, events, events]: 1 where two give one answer, -1 where their answers conflict, and else 0.

    Roles are often labelled wrongly, and a place has many names. So two names conflict only if each is unknown to the
    other event's document, or within one document to the other event.
    """
    answers = _Answers(clue.answer for event in events for clue in event.clues)
    numbers, documents = np.unique([event.document for event in events], return_inverse=True)
    in_one_document = documents[:, None] == documents
    known_to_event = answers.matches([clue.answer for clue in event.clues] for event in events)
    known_to_document = answers.matches(names_of_documents[number] for number in numbers)[documents] | known_to_event

    given = {}
    matched = {}
    votes = {}
    for question in sorted({clue.question for event in events for clue in event.clues}):
        own = [[clue.answer for clue in event.clues if clue.question == question] for event in events]
        given[question] = answers.places(own)
        matched[question] = answers.matches(own)
        agrees = _overlap(given[question], matched[question])
        is_known = np.where(
            in_one_document, _overlap(given[question], known_to_event), _overlap(given[question], known_to_document)
        )
        is_answered = np.array(list(map(bool, own)))
        conflicts = is_answered[:, None] & is_answered & ~is_known & ~is_known.T
        votes[question] = np.where(agrees | agrees.T, 1, -conflicts.astype(np.int8))

    if ACTOR in votes and AFFECTED in votes:
        # With another verb, it may be the converse: one beat the other, and the other lost.
        stems = np.array([event.stem for event in events])
        is_crossed = _overlap(given[ACTOR], matched[AFFECTED])
        is_reversed = is_crossed & is_crossed.T & (stems[:, None] == stems) & (votes[ACTOR] == 0)
        votes[ACTOR][is_reversed] = -1
    return np.array(list(votes.values()), np.int8).reshape(-1, len(events), len(events))


class _Answers:
    """Numbers the distinct answers, and finds those that another may stand for."""

    def __init__(self, answers: Iterable[Answer]) -> None:
        self.numbers = {answer: number for number, answer in enumerate(dict.fromkeys(answers))}
        self.names: dict[str, list[ProperName]] = defaultdict(list)  # by key
        self.forms: dict[Answer, list[int]] = {}
        for answer in self.numbers:
            if isinstance(answer, ProperName):
                for key in _keys(answer):
                    self.names[key].append(answer)

    def places(self, rows: Sequence[Iterable[Answer]]) -> np.ndarray:
        """[rows, answers] which each row has."""
        return self._table([[self.numbers[answer] for answer in row] for row in rows])

    def matches(self, rows: Iterable[Iterable[Answer]]) -> np.ndarray:
        """[rows, answers] which each row has in any form."""
        return self._table([[number for answer in row for number in self._forms_of(answer)] for row in rows])

    def _table(self, rows: list[list[int]]) -> np.ndarray:
        table = np.zeros((len(rows), len(self.numbers)), bool)
        owners = [owner for owner, row in enumerate(rows) for _ in row]
        table[owners, [number for row in rows for number in row]] = True
        return table

    def _forms_of(self, answer: Answer) -> list[int]:
        if not isinstance(answer, ProperName):
            return [self.numbers[answer]]
        if answer not in self.forms:
            sharing = {name for key in _keys(answer) for name in self.names.get(key, [])}
            self.forms[answer] = [self.numbers[name] for name in sharing if _may_be_one(answer, name)]
        return self.forms[answer]


def _keys(name: ProperName) -> set[str]:
    return {word[:_KEY_LETTERS] for word in (*name.words, name.initials) if word}


@lru_cache(maxsize=2**15)
def _may_be_one(name: ProperName, other: ProperName) -> bool:
    if Entity(names=Counter([name])).may_bear(other):
        return True
    is_misspelled = get_close_matches(" ".join(name.words), [" ".join(other.words)], cutoff=_LIKENESS_OF_SPELLINGS)
    return name.title == other.title and bool(is_misspelled)


def _overlap(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """[rows of first, rows of second] whether two rows are true in one column."""
    used = first.any(0)
    return first[:, used].astype(np.float32) @ second[:, used].astype(np.float32).T > 0
