"""The English word lists behind the model's features. Checkpoints depend on them: change them only with the format."""

from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

_PRONOUNS = [
    "i me my mine myself",
    "we us our ours ourselves 's",
    "you your yours yourself yourselves ya",
    "thou thee thy thine thyself ye",
    "he him his himself",
    "she her hers herself",
    "it its itself",
    "they them their theirs themselves themself em",
    "this",
    "that",
    "these those",
    "there here",
    "one oneself",
    "who whom whose which",
]
_PRONOUN_CLASSES = {word: index for index, words in enumerate(_PRONOUNS, 1) for word in words.split()}
_ACRONYMS = frozenset({"EM", "IT", "ITS", "US", "WHO"})
_PHRASE_BREAKS = frozenset(
    """of in on at to for from with by about as between among over under near into without against like
    who whom whose which that where when , ( ; : --""".split()  # noqa: SIM905
)
_FUNCTION_WORDS = _PHRASE_BREAKS | set(_PRONOUN_CLASSES) | {"the", "a", "an", "and", "or"}

# Corpora and people spell these marks differently; the encoder sees one spelling.
_TREEBANK_SPELLINGS = {"``": '"', "''": '"', "/.": ".", "/?": "?", "/-": "-"} | {
    f"-{side}{kind}B-": bracket
    for kind, pair in {"R": "()", "S": "[]", "C": "{}"}.items()
    for side, bracket in zip("LR", pair, strict=True)
}
_PLAIN_MARKS = str.maketrans({"’": "'", "‘": "'", "`": "'", "“": '"', "”": '"', "—": "--", "–": "-", "…": "..."})


class Entry(NamedTuple):
    spelling: str
    form: int  # a hash that ignores case; never 0
    content_form: int  # 0 for a function word or punctuation
    word_class: int
    breaks_phrase: bool
    capitalised: bool
    all_capitals: bool


@lru_cache(maxsize=2**15)
def look_up(word: str) -> Entry:
    spelling = _TREEBANK_SPELLINGS.get(word, word).translate(_PLAIN_MARKS)
    spelling = spelling.encode(errors="replace").decode()  # tokenizers refuse lone surrogates
    lower = spelling.lower()
    all_capitals = len(spelling) > 1 and spelling.isupper()
    form = 1 + crc32(lower.encode())
    is_content = lower not in _FUNCTION_WORDS and any(map(str.isalnum, lower))
    return Entry(
        spelling=spelling,
        form=form,
        content_form=form if is_content else 0,
        word_class=_PRONOUN_CLASSES.get(lower, 0),
        breaks_phrase=lower in _PHRASE_BREAKS,
        capitalised=spelling[:1].isupper(),
        all_capitals=all_capitals,
    )


def is_pronoun(phrase: str) -> bool:
    return phrase not in _ACRONYMS and phrase.lower().translate(_PLAIN_MARKS) in _PRONOUN_CLASSES
