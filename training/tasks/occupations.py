"""Calls people by a random occupation in place of their name, so that no occupation goes with one pronoun."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...pipelines.features.words import EncodedWords, Featurizer
from .pieces import Piece

_OCCUPATIONS = """accountant administrator adviser analyst architect artist assistant athlete attendant auditor baker
    banker barber bartender beautician biologist bookkeeper boss builder butcher captain caregiver carpenter cashier
    chef chemist chief child cleaner clerk client coach colleague consultant cook counselor customer dancer dentist
    designer detective developer dietitian director doctor driver economist editor electrician employee engineer
    executive farmer firefighter florist friend gardener guard guest hairdresser housekeeper inspector instructor intern
    janitor journalist judge laborer lawyer librarian manager mechanic midwife miner model musician nanny neighbor nurse
    officer owner painter paralegal patient pharmacist photographer physician pilot plumber president professor
    programmer receptionist researcher sailor salesperson scientist secretary senator sheriff singer soldier student
    stylist supervisor surgeon tailor teacher technician therapist trainer typist veterinarian visitor welder worker
    writer""".split()  # noqa: SIM905
_PERSONAL = frozenset({"he", "him", "his", "himself", "she", "her", "hers", "herself"})
_LONGEST_NAME = 4


def with_names_hidden(piece: Piece, featurizer: Featurizer, random: np.random.Generator) -> Piece:
    words = piece.words
    counts = np.ones(len(words), dtype=np.int64)  # how many words each becomes
    names = {}  # the occupation for each name, by its first word
    for spans, number in zip(_named_people(piece), random.permutation(len(_OCCUPATIONS)), strict=False):
        for start, end in spans:
            if (counts[start:end] == 1).all():
                counts[start] = 2
                counts[start + 1 : end] = 0
                names[start] = _OCCUPATIONS[number]
    if not names:
        return piece
    firsts = np.cumsum([0, *counts])  # each old word's new place
    sources = np.repeat(np.arange(len(words)), counts)  # each new word's old place
    changes: dict[int, str] = {}
    for start, occupation in names.items():
        opens = start == 0 or words.columns["sentences"][start - 1] != words.columns["sentences"][start]
        changes |= {firsts[start]: "The" if opens else "the", firsts[start] + 1: occupation}
    mentions = {}
    for scheme, rows in piece.mentions.items():
        whole = rows[(counts[rows[:, 0]] > 0) & (np.append(counts, 1)[rows[:, 1] + 1] > 0)]  # no part of a name
        mentions[scheme] = np.column_stack([firsts[whole[:, 0]], firsts[whole[:, 1] + 1] - 1, whole[:, 2]])
    words = words.take(sources)
    words.flags("spaced")[firsts[list(names)] + 1] = True  # even where the name had no space before it
    return replace(piece, words=featurizer.respell(words, changes), mentions=mentions)


def _named_people(piece: Piece) -> Iterator[list[tuple[int, int]]]:
    """The word ranges of each entity's names, if it is a "he" or a "she" that only names and pronouns refer to."""
    if not piece.complete or not piece.mentions:
        return
    words = piece.words
    mentions = max(piece.mentions.values(), key=len)
    personal = [start == end and words.spellings[start].lower() in _PERSONAL for start, end, _ in mentions.tolist()]
    for cluster in np.unique(mentions[np.flatnonzero(personal), 2]):
        spans = [
            (start, end + (words.spellings[end] != "'s"))
            for start, end, _ in mentions[mentions[:, 2] == cluster].tolist()
            if start < end or not words.columns["classes"][start]
        ]
        if spans and all(_is_name(words, *span) for span in spans):
            yield spans


def _is_name(words: EncodedWords, start: int, end: int) -> bool:
    return 0 < end - start <= _LONGEST_NAME and all(word[:1].isupper() for word in words.spellings[start:end])
