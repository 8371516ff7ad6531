"""Each text comes with the links that a model might give it, most of them wrong."""

import math
import re
from itertools import zip_longest

import numpy as np
import pytest

from anaphor import Document
from anaphor.modeling.batch import WordBounds
from anaphor.pipelines.entities.known_names import KnownNames
from anaphor.pipelines.entities.memory.entity import Entity
from anaphor.pipelines.entities.memory.guesses import Guess
from anaphor.pipelines.entities.memory.memory import EntityMemory
from anaphor.pipelines.entities.memory.names import NameIndex
from anaphor.pipelines.languages.base import ProperName
from anaphor.pipelines.runtimes.steps.links import LinkScores


def remembered(marked, leanings=(), types=(), scores=(4.0, 1.0), names=None):
    """A mention is `[words]` or `[words|2 0]`, with its antecedents by number: the first is 20 times as likely.

    `[words>2]` is a span that takes in two more words. It gives the document, the spans, and the memory's clusters.
    """
    text, spans, antecedents = "", [], []
    for plain, words, more, linked in re.findall(r"([^[]+)|\[([^|>\]]+)>?(\d?)\|?([\d ]*)\]", marked):
        if words:
            spans.append((len(text), len(text) + len(words), int(more or 0)))
            antecedents.append(list(map(int, linked.split())))
        text += plain or words
    document = Document.from_text(text)
    mentions = []
    for start, end, more in spans:
        first, end_word = document.word_range((start, end))
        mentions.append(WordBounds(first, end_word - 1 + more))
    candidates = np.array([[*each, 0, 0][:2] for each in antecedents])
    links = LinkScores(candidates, np.array([[*scores[: len(each)], -math.inf, -math.inf][:2] for each in antecedents]))
    guesses = [Guess(None, leaning or 0.0, kind) for _, leaning, kind in zip_longest(mentions, leanings, types)]
    memory = EntityMemory(document, 64, 64)
    if names:
        memory.seed(KnownNames(names))
    memory.read(mentions, [0.9] * len(spans), links, guesses)
    memory.end_work(len(document.words))
    return document, mentions, memory.clusters()


def clusters(marked, **model):
    """By the numbers of the marked mentions."""
    _, mentions, found = remembered(marked, **model)
    numbered = [[mentions.index(each.words) for each in cluster if each.words in mentions] for cluster in found]
    return sorted(cluster for cluster in numbered if len(cluster) > 1)


def phrases(marked, **model):
    """With the mentions that the memory adds."""
    document, _, found = remembered(marked, **model)
    return [[document.wording.phrase(*each.words.as_range()) for each in own] for own in found if len(own) > 1]


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[The widow] met [a clerk]. [He|0 1] bowed.", [[1, 2]]),
        ("[The nurse] met [a clerk]. [He|0 1] bowed.", [[0, 2]]),
        ("[Sam] said that [they|0] were late, and [he|0] was.", [[0, 1, 2]]),
        ("[Mr. Lind] met [Mrs. Lind|0].", []),
        ("[Miss Lind] met [Mrs. Lind|0].", []),
        ("[Ana] sat, and [she|0] met [Berit|1].", [[0, 1]]),
        ("[Elizabeth] sat, and [she|0] was called [Lizzy|1].", [[0, 1, 2]]),
        ("[Mary] sat, and [she|0] called [Martha|1].", [[0, 1]]),
        ("[Ana] met [Bo], and [she|0] fell. [Poor Ana|1]!", [[0, 2, 3]]),
        ("[Aunt Lind] met [Mrs. Lind|0].", []),
        ("[Ana] sat, and [she|0] ate. Then [Miss Ana] left.", [[0, 1, 2]]),
        ("[Ana Lind] sat, and [she|0] ate. Then [Ana] left.", [[0, 1, 2]]),
        ("[Mr. Lind] met [Mrs. Lind]. Then [Lind] left.", [[0, 2]]),
        ("[Mr. Bo Lind] met [Mr. Bo Berg]. Then [Bo|1] left.", [[1, 2]]),
        ("We left [New York] for [York].", []),
        ("[The Fjord Ferry Company] grew, and [the FFC] hired.", [[0, 1]]),
        ("[Mrs. Lind] left. [A woman] came, and [she|1] was [Mrs. Lind|2].", [[0, 1, 2, 3]]),
    ],
)
def test_names_and_genders_part_and_unite(marked, expected):
    assert clusters(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ('"[I] won," said [Ana].\n"[I|0] lost," [Bo] said.', [[0, 1], [2, 3]]),
        ('[Ana] said, "[I] won." [Bo] said, "[I|1] lost."', [[0, 1], [2, 3]]),
        ('"Did [you] win?" [Ana] asked [Bo].', [[0, 2]]),
        ('"Well," said [Ana]. "[I] won."\n\n"[You] did," said [Bo].\n\n"[I|3] did."', [[0, 1, 2, 4]]),
        ('[I] left. "[I|0] am here," [he] said.', [[1, 2]]),
    ],
)
def test_i_and_you_follow_the_speaker(marked, expected):
    assert clusters(marked) == expected


@pytest.mark.parametrize(
    ("marked", "expected"),
    [
        ("[Ana] met [Bo]. [He|0 1] bowed.", [[1, 2]]),
        ("[Ana] met [Bo]. [They|0 1] bowed.", [[0, 2]]),
        ("[Ana] met [Bo]. [He|0] bowed.", [[0, 2]]),
        ("[The nurse] met [Bo]. [He|0 1] bowed.", [[0, 2]]),
        ("[Dr. Ana] met [Bo]. [He|0 1] bowed.", [[0, 2]]),
    ],
)
def test_a_first_name_is_soft_evidence_of_gender_and_a_job_is_none(marked, expected):
    assert clusters(marked, leanings=[1.4, -1.4, 0]) == expected


def test_a_clear_first_name_draws_a_pronoun_from_an_unknown_one():
    assert clusters("[Xo] met [John]. [He|0 1] bowed.", leanings=[0, -4.5, 0]) == [[1, 2]]


def test_the_latest_and_the_most_used_names_are_kept():
    index = NameIndex(max_words=2)
    for word, mentions in ("ana", 9), ("bo", 1), ("cy", 1):
        index.add(ProperName((word,)), Entity(mentions=[None] * mentions))
    index.trim()
    assert list(index.bearers) == ["ana", "cy"]
