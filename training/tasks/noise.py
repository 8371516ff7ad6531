"""Changes a piece's words but not its labels, so that a model leans on no word, capital or stereotype."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...pipelines.features.words import EncodedWords, Featurizer
from ..recipe import Stage
from .occupations import with_names_hidden
from .pieces import Piece

_SUBJECT, _OBJECT, _POSSESSIVE, _STANDING_ALONE, _REFLEXIVE = range(5)  # the order of each pronoun's forms
_HE = ("he", "him", "his", "his", "himself")
_SHE = ("she", "her", "her", "hers", "herself")
_THEY = ("they", "them", "their", "theirs", "themselves")
_PRONOUNS = frozenset(_HE + _SHE)
_THEY_SHARE = 0.2
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "'s": "'re"}
_GENDERED_ENDINGS = ("man", "boy", "girl", "father", "mother", "wife", "maid", "lady", "lord", "master", "ess", "-law")
_GENDERED = frozenset(
    """son grandson daughter granddaughter brother sister husband uncle aunt nephew niece king queen prince duke earl
    count baron emperor sir madam dame miss lad lass fellow chap guy dad daddy papa pa mom mum mommy mamma mama ma
    grandma grandpa granny widow widower bride groom bachelor spinster monk nun priest pope male female maiden damsel
    hero heroine knight squire witch wizard boyfriend girlfriend""".split()  # noqa: SIM905
)


def with_noise(piece: Piece, stage: Stage, featurizer: Featurizer, random: np.random.Generator) -> Piece:
    if piece.words.language.code == "en":  # Spanish has a "he" too, and German nouns need their capitals
        piece = _with_other_words(piece, stage, featurizer, random)
    words = piece.words
    if (mask_id := featurizer.tokenizer.mask_token_id) is not None:
        # Pronouns stay: a hidden one's label could not be learned.
        hidden = (random.random(len(words)) < stage.token_masking) & (words.columns["classes"] == 0)
        words = words.masked(hidden, mask_id)
    return replace(piece, words=words)


def _with_other_words(piece: Piece, stage: Stage, featurizer: Featurizer, random: np.random.Generator) -> Piece:
    if stage.name_hiding and random.random() < stage.name_hiding:
        piece = with_names_hidden(piece, featurizer, random)
    words = piece.words
    changes: dict[int, str] = {}
    if stage.pronoun_swapping:
        for pronouns in _swappable_pronouns(piece):
            if random.random() < stage.pronoun_swapping:
                changes |= _swapped_pronouns(piece, pronouns, to_they=random.random() < _THEY_SHARE)
    if random.random() < stage.lowercase_share:
        capitals = {index: word for index, word in enumerate(words.spellings) if word != word.lower()}
        changes = {index: word.lower() for index, word in (capitals | changes).items()}
    return replace(piece, words=featurizer.respell(words, changes))


def _swappable_pronouns(piece: Piece) -> Iterator[list[int]]:
    """The places of each entity's "he" or "she", if it is described, but by no name or word that has a gender."""
    if not piece.complete or not piece.mentions:
        return
    spellings = piece.words.spellings
    mentions = max(piece.mentions.values(), key=len)
    is_pronoun = np.array(
        [start == end and spellings[start].lower() in _PRONOUNS for start, end, _ in mentions.tolist()]
    )
    for cluster in np.unique(mentions[is_pronoun.astype(bool), 2]):
        own = mentions[:, 2] == cluster
        descriptions = [
            _first_phrase(piece.words, start, end)
            for start, end, _ in mentions[own & ~is_pronoun].tolist()
            if start < end or not piece.words.columns["classes"][start]
        ]
        if descriptions and all(map(_is_neutral, descriptions)):
            yield mentions[own & is_pronoun, 0].tolist()


def _first_phrase(words: EncodedWords, first: int, last: int) -> list[str]:
    """A mention's words up to its first break: *the nurse* of *the nurse who came*."""
    breaks = np.flatnonzero(words.columns["phrase_breaks"][first + 1 : last + 1])
    end = first + 1 + breaks[0] if len(breaks) else last + 1
    return words.spellings[first:end]


def _is_neutral(core: list[str]) -> bool:
    head = core[-1]
    return head.islower() and not any(
        word.lower() in _GENDERED or word.lower().endswith(_GENDERED_ENDINGS) for word in core
    )


def _swapped_pronouns(piece: Piece, pronouns: list[int], to_they: bool) -> dict[int, str]:
    """To the other gender, or to "they" if each verb can be made to agree. None changes if one's case is unknown."""
    words = piece.words
    changes = {}
    for index in pronouns:
        word = words.spellings[index]
        following = words.spellings[index + 1].lower() if index + 1 < len(words) else ""
        own = _HE if word.lower() in _HE else _SHE
        other = _SHE if own is _HE else _HE
        case = _case(piece, index, own)
        if case is None:
            return {}
        if to_they and case == _SUBJECT and following.endswith("s"):
            if following not in _PLURAL_VERBS:
                return _swapped_pronouns(piece, pronouns, to_they=False)
            changes[index + 1] = _PLURAL_VERBS[following]
        new = (_THEY if to_they else other)[case]
        changes[index] = new.capitalize() if word[0].isupper() else new
    return changes


def _case(piece: Piece, index: int, forms: tuple[str, ...]) -> int | None:
    """Which of `forms` a pronoun is. Before a content word, only a mention that it opens shows that "her" owns."""
    word = piece.words.spellings[index].lower()
    before_content = piece.words.columns["content_forms"][index + 1 : index + 2].any()
    if word == "his":
        return _POSSESSIVE if before_content else _STANDING_ALONE
    if word == "her" and before_content:
        opens_mention = any(((rows[:, 0] == index) & (rows[:, 1] > index)).any() for rows in piece.mentions.values())
        return _POSSESSIVE if opens_mention else None
    return forms.index(word)
