"""Cuts a document where a pronoun lost its link, as it would teach a model to leave pronouns alone."""

from collections import defaultdict
from collections.abc import Iterator

from ...pipelines.text.spans import Span
from ..corpora.excerpts import PARAGRAPH_BREAK
from .mentions import Sentence

_FEWEST_SENTENCES = 3


def sound_runs(sentences: list[Sentence]) -> list[list[Sentence]]:
    """In these, each third-person pronoun has an entity, and an antecedent if the English one has."""
    runs: list[list[Sentence]] = [[]]
    for sentence in sentences:
        entities = list(_entities_of_pronouns(sentence))
        if None in entities:
            runs.append([])
            continue
        in_english = {entity for earlier in runs[-1] for entity in earlier.english.values()}
        in_chinese = {entity for earlier in runs[-1] for entity in earlier.chinese.values()}
        if (in_english - in_chinese).intersection(entities):
            runs.append([])
        if not _lost_own_antecedent(sentence, in_chinese if runs[-1] else set()):
            runs[-1].append(sentence)
        elif runs[-1]:
            runs.append([])
    return [run for run in runs if len(run) >= _FEWEST_SENTENCES and clusters_of(run)]


def clusters_of(run: list[Sentence]) -> list[list[Span]]:
    """Without singletons, and with offsets into the run's text."""
    clusters = defaultdict(list)
    offset = 0
    for sentence in run:
        for (start, end), entity in sorted(sentence.chinese.items()):
            clusters[entity].append((offset + start, offset + end))
        offset += len(sentence.pair.target.text) + len(PARAGRAPH_BREAK)
    return [cluster for cluster in clusters.values() if len(cluster) > 1]


def _entities_of_pronouns(sentence: Sentence) -> Iterator[int | None]:
    """Of the third person."""
    for word, pronoun in sentence.pronouns():
        if pronoun.person == 3:
            start = sentence.pair.target.words[word][0]
            own = [span for span in sentence.chinese if span[0] == start and sentence.is_pronoun(span)]
            yield sentence.chinese[own[0]] if own else None


def _lost_own_antecedent(sentence: Sentence, known: set[int]) -> bool:
    """Whether an entity is new, and has only pronouns in Chinese, although the English sentence names it."""
    named = {entity for span, entity in sentence.chinese.items() if not sentence.is_pronoun(span)}
    unnamed = set(_entities_of_pronouns(sentence)) - known - named
    return any(
        entity in unnamed and not sentence.is_english_pronoun(words) for words, entity in sentence.english.items()
    )
