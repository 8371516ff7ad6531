"""SQuAD's scores for extracted answers."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def score_answers(gold: Sequence[Sequence[str]], found: Sequence[str]) -> dict[str, float]:
    """Each answer is held against the closest of its question's right ones. With none, "" is right."""
    pairs = [
        [(_words(right), _words(answer)) for right in rights or [""]]
        for rights, answer in zip(gold, found, strict=True)
    ]
    return {
        "F1": fmean(max(_f1(*pair) for pair in each) for each in pairs),
        "exact match": fmean(any(right == answer for right, answer in each) for each in pairs),
    }


def _words(answer: str) -> list[str]:
    return re.sub(r"\b(a|an|the)\b", " ", answer.lower().translate(_NO_PUNCTUATION)).split()


def _f1(right: list[str], answer: list[str]) -> float:
    return 2 * (Counter(right) & Counter(answer)).total() / (len(right) + len(answer)) if right or answer else 1.0
