"""Puts names in the place of pronouns. A text must never get worse by it, so in doubt the pronoun stays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

from ...languages.guess import foreign_language
from ...languages.lexicon import is_pronoun, look_up
from ...text.spans import Span
from ..results import looks_like_name
from .link_paths import Antecedents, as_chain, path_scores
from .names import Name
from .slots import Slot, slot_at
from .wording import Wording

DEFAULT_MIN_SCORE = 0.4  # on OntoGUM dev, replacements that score less are wrong more often than right
_ODDS_OF_A_THING = 0.42  # fitted on GUM texts that no model trained on


@dataclass(frozen=True)
class _Replacement:
    slot: Slot
    name: Name
    cluster: int
    score: float


def rewrite(
    result: Mapping[str, Any],
    wording: Wording,
    antecedents: Antecedents | None,
    min_score: float = DEFAULT_MIN_SCORE,
    skip_foreign_sentences: bool = True,
) -> dict[str, Any]:
    """The `resolved_text` and `replacements` of a result."""
    is_foreign = cache(partial(_is_foreign, wording))
    chosen = {
        found.slot.word: found
        for cluster in result["clusters"]
        for found in _replacements(wording, cluster, antecedents)
        if found.score >= min_score
        and not (skip_foreign_sentences and is_foreign(wording.sentence_of(found.slot.word)))
    }
    text = result["text"]
    pieces = []
    replacements = []
    done = 0
    length = 0
    for word, found in sorted(chosen.items()):
        if (phrase := found.name.spelled(found.slot, _inner_names(found.name, chosen))) is None:
            continue
        start, end = wording.prose.in_place.words[word]
        pieces += [text[done:start], phrase]
        length += start - done
        offsets = {"start": start, "end": end, "resolved_start": length, "resolved_end": length + len(phrase)}
        replacements.append(offsets | {"cluster": found.cluster, "score": found.score})
        length += len(phrase)
        done = end
    return {"resolved_text": "".join(pieces) + text[done:], "replacements": replacements}


def _replacements(
    wording: Wording, cluster: Mapping[str, Any], antecedents: Antecedents | None
) -> Iterator[_Replacement]:
    document = wording.prose.in_place
    spans = [(mention["start"], mention["end"]) for mention in cluster["mentions"]]
    mentions = list(map(document.word_range, spans))
    slots = [slot for first, end in mentions if end - first == 1 and (slot := slot_at(wording, first))]
    if not slots:
        return
    named_by = mentions[list(map(wording.prose.phrase, spans)).index(cluster["representative"])]
    if (name := Name.of(wording, named_by)) is None:
        return
    if antecedents is None:
        antecedents = as_chain(mentions, [mention["score"] for mention in cluster["mentions"]])
    scores = _scores(name, named_by, mentions, antecedents)
    # In "a man who lost his hat", a name for "his" would stand within itself.
    enclosed = {word for first, end in mentions if end - first > 1 for word in range(first, end)}
    ends = {end for first, end in mentions if end - first > 1 or not slot_at(wording, first)}
    for slot in slots:
        before = wording.form_before(slot.word)
        is_echo = bool(before) and slot.word - (before == ",") in ends  # "Ana, she left"
        if slot.word not in enclosed and not is_echo and not _anticipates(slot, name):
            yield _Replacement(slot, name, cluster["id"], _calibrated(scores[slot.word, slot.word + 1], slot))


def _scores(name: Name, named_by: Span, mentions: list[Span], antecedents: Antecedents) -> dict[Span, float]:
    """A path has reached the name where that is said again, or shortened. It ends at another name, which may be
    another person's."""
    own_words = _content_words(name.forms)
    repetitions = {named_by}
    others = set()
    for mention in mentions:
        forms = [form for form in name.wording.forms[slice(*mention)] if form not in ("'s", "’s")]
        phrase = " ".join(forms)
        words = _content_words(forms)
        is_a_name = looks_like_name(phrase) and not is_pronoun(phrase)
        if phrase.lower() == " ".join(name.forms).lower() or (is_a_name and words and words <= own_words):
            repetitions.add(mention)
        elif is_a_name and own_words.isdisjoint(words):
            others.add(mention)
    followed = {mention: antecedents.get(mention, ()) for mention in mentions if mention not in others}
    return path_scores(mentions, followed, repetitions)


def _calibrated(chance: float, slot: Slot) -> float:
    """At the same chance, links from *it* and *they* are right less often than those from *he* and *she*."""
    odds = chance * (1.0 if slot.is_person else _ODDS_OF_A_THING)
    return round(odds / (odds + 1 - chance), 4)


def _content_words(forms: list[str]) -> set[str]:
    return {form.lower() for form in forms if look_up(form).content_form}


def _anticipates(slot: Slot, name: Name) -> bool:
    """Whether the text is about to bring the name in: *Her name is Ana*, *It was a fox*."""
    if slot.word > name.first:
        return False
    return name.is_indefinite or name.wording.sentence_of(slot.word) == name.wording.sentence_of(name.first)


def _inner_names(name: Name, chosen: Mapping[int, _Replacement]) -> dict[int, str]:
    """What replaces the pronouns within a name, as in *her aunt*. Their names keep any pronouns of their own."""
    inner = (chosen[word] for word in range(name.first, name.end) if word in chosen)
    phrases = {found.slot.word: found.name.spelled(replace(found.slot, is_capitalised=False), {}) for found in inner}
    return {word: phrase for word, phrase in phrases.items() if phrase}


def _is_foreign(wording: Wording, sentence: int) -> bool:
    """Other languages have these words too: *hin und her*."""
    starts = wording.document.sentence_starts
    end = starts[sentence + 1] if sentence + 1 < len(starts) else len(wording.forms)
    characters = wording.document.character_span((starts[sentence], end))
    return foreign_language(wording.document.text[slice(*characters)], ["en"]) is not None
