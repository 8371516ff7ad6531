"""Finds the names that could take the place of an entity's pronouns and descriptions, and how sure each is."""

from collections.abc import Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...languages.base import Description, Name, Slot
from ...languages.word_tags import WordTags
from ...text.prose import Prose
from ...text.spans import WordRange
from ..naming import Use, UseReader, name_entity, use_to_repeat
from .guards import Guards
from .link_paths import Antecedents, as_chain, path_scores

DEFAULT_MIN_SCORE = 0.4  # on OntoGUM dev, replacements that score less are wrong more often than right
CHUNKS_MIN_SCORE = 0.7  # a chunk is read without its text, where a wrong name does not show
_ODDS_OF_A_THING = 0.42  # fitted on GUM texts that no model trained on


@dataclass(frozen=True)
class Replacement:
    mention: WordRange
    slot: Slot
    name: Name
    cluster: int
    score: float
    renaming: tuple[str, str] | None  # the text's name and the one to put, where that comes from elsewhere

    def phrase(self, slot: Slot, inner: Mapping[int, str]) -> str | None:
        if self.renaming is None:
            return self.name.inflected(slot, inner)
        if (phrase := self.name.renamed(slot, inner, self.renaming)) is None:
            return None
        return phrase[0].upper() + phrase[1:] if slot.opens_sentence and phrase.split()[0].islower() else phrase


class ReplacementFinder:
    """For one text. A model may give no `tags`, and no `antecedents`. `known` has the caller's representatives."""

    def __init__(
        self,
        prose: Prose,
        tags: WordTags | None = None,
        antecedents: Antecedents | None = None,
        min_score: float = DEFAULT_MIN_SCORE,
        skip_foreign_sentences: bool = True,
        known: Container[str] = (),
    ) -> None:
        self.known = known
        self.prose = prose
        self.min_score = min_score
        self.language = prose.clean.language
        self.wording = prose.clean.wording.with_tags(tags)
        self.guards = Guards(prose, self.wording, skip_foreign_sentences)
        self.antecedents = antecedents
        self.reader = UseReader(prose, self.wording)

    def for_pronouns(self, clusters: Iterable[Mapping[str, Any]]) -> dict[int, Replacement]:
        """By the pronoun's word."""
        found: list[Replacement] = []
        for cluster in clusters:
            if slots := self._slots(self.mentions_of(cluster)):
                found += self._replacements(cluster, slots, self.uses_of(cluster))
        return {each.slot.word: each for each in found}

    def for_references(self, cluster: Mapping[str, Any]) -> Iterator[Replacement]:
        """For pronouns and descriptions alike, with a name that is more than a description, however rare it is."""
        mentions = self.mentions_of(cluster)
        descriptions = self.descriptions_in(mentions)
        if not (slots := descriptions | self._slots(mentions)):
            return
        bare = {mention for mention, description in descriptions.items() if not description.says_more}
        every = self.uses_of(cluster)
        uses = [use for mention, use in zip(mentions, every, strict=True) if mention not in bare]
        # What first comes as *the brain* is not made clearer by a later *the working brain*.
        if uses and (mentions[0] not in bare or any(use.name for use in uses)):
            yield from self._replacements(cluster, slots, uses)

    def mentions_of(self, cluster: Mapping[str, Any]) -> list[WordRange]:
        return [self.prose.in_place.word_range((each["start"], each["end"])) for each in cluster["mentions"]]

    def uses_of(self, cluster: Mapping[str, Any]) -> list[Use]:
        return self.reader.uses((each["start"], each["end"]) for each in cluster["mentions"])

    def descriptions_in(self, mentions: Iterable[WordRange]) -> dict[WordRange, Description]:
        found = {mention: self.language.description_at(self.wording, *mention) for mention in mentions}
        return {mention: description for mention, description in found.items() if description}

    def _replacements(
        self, cluster: Mapping[str, Any], slots: Mapping[WordRange, Slot], uses: list[Use]
    ) -> Iterator[Replacement]:
        """The name is that of one of the `uses`."""
        repeated = self._with_article(use_to_repeat(uses, self.language), uses)
        named_by = self.prose.in_place.word_range(repeated.span)
        title = self.prose.title
        name = title if title and repeated.name == title.text else self.language.name_in(self.wording, *named_by)
        if name is None or not self.guards.may_repeat(name):
            return
        mentions = self.mentions_of(cluster)
        antecedents = self.antecedents
        if antecedents is None:
            antecedents = as_chain(mentions, [mention["score"] for mention in cluster["mentions"]])
        is_known = cluster["representative"] in self.known
        aliases = {self.prose.in_place.word_range(use.span) for use in uses if is_known and use.name}
        chances = self._chances(name, {named_by, *aliases}, mentions, antecedents)
        renaming = self._renaming(cluster["representative"], self.uses_of(cluster), repeated)
        for mention, slot in slots.items():
            score = _calibrated(chances[mention], slot)
            if mention == named_by or score < self.min_score:
                continue
            if isinstance(slot, Description) and not name.spells_out(slot):
                continue
            if self.guards.may_put(name, slot) and self.guards.may_replace(slot):
                yield Replacement(mention, slot, name, cluster["id"], score, renaming)

    def _with_article(self, repeated: Use, uses: list[Use]) -> Use:
        """*The UK* goes without one only before a noun, as in *UK law*."""
        if not repeated.is_bare or repeated.phrase != repeated.name:
            return repeated
        same = [use for use in uses if use.is_bare and use.name == repeated.name]
        with_article = [use for use in same if use.phrase != use.name]
        return with_article[0] if len(with_article) >= len(same) / 3 else repeated

    def _renaming(self, representative: str, uses: list[Use], repeated: Use) -> tuple[str, str] | None:
        """The caller, or another document of a collection, may have a fuller name than this text."""
        stands_alone = self.language.without_possessive(repeated.phrase) == repeated.name
        if not stands_alone or representative == name_entity(uses, self.language).representative:
            return None
        is_a_name = representative in self.known or self.language.looks_like_name(representative)
        return (repeated.name, representative) if is_a_name else None

    def _slots(self, mentions: list[WordRange]) -> dict[WordRange, Slot]:
        """Not those within a mention of their own cluster (*a man who lost his hat*) or just after one (*Ana, she*)."""
        particle = self.language.possessive_particle  # it stays where it is, though a mention may have it
        lone = {first: end for first, end in mentions if end - first == 1 + (self.wording.form(end - 1) == particle)}
        slots = {first: self.language.slot_at(self.wording, first) for first in lone}
        phrases = [(first, end) for first, end in mentions if lone.get(first) != end or not slots[first]]
        enclosed = {word for first, end in phrases for word in range(first, end)}
        ends = {end for _, end in phrases}
        kept = {}
        for word, slot in slots.items():
            before = self.wording.form_before(word)
            is_echo = bool(before) and word - (before == ",") in ends
            if slot and word not in enclosed and not is_echo:
                kept[word, lone[word]] = slot
        return kept

    def _chances(
        self, name: Name, named_by: set[WordRange], mentions: list[WordRange], antecedents: Antecedents
    ) -> dict[WordRange, float]:
        """A path reaches the name where that is said again or shortened, and ends at any other name."""
        own_phrase = self._phrase(name.first, name.end).lower()
        own_words = self._content_words(name.first, name.end)
        repetitions = set(named_by)
        other_names = set()
        for mention in mentions:
            phrase = self._phrase(*mention)
            words = self._content_words(*mention)
            is_a_name = self.language.looks_like_name(phrase) and not self.language.is_pronoun(phrase)
            if mention in named_by or phrase.lower() == own_phrase or (is_a_name and words and words <= own_words):
                repetitions.add(mention)
            elif is_a_name and own_words.isdisjoint(words):
                other_names.add(mention)
        by_first_word = {mention[0]: mention for mention in mentions}
        followed = {
            mention: [(self._meant(earlier, by_first_word), chance) for earlier, chance in antecedents.get(mention, ())]
            for mention in mentions
            if mention not in other_names
        }
        return path_scores(mentions, followed, repetitions)

    def _meant(self, candidate: WordRange, by_first_word: Mapping[int, WordRange]) -> WordRange:
        """A model shares its vote among the places where one phrase might end, but *Ana's aunt* is not *Ana*."""
        first, end = candidate
        mention = by_first_word.get(first, candidate)
        shorter = min(end, mention[1])
        if mention == candidate or self.language.is_pronoun(self.wording.phrase(first, shorter)):
            return candidate
        around = (self.wording.phrase(first, shorter), self.wording.phrase(first, shorter + 1))
        return mention if all(self.language.without_possessive(phrase) == phrase for phrase in around) else candidate

    def _phrase(self, first: int, end: int) -> str:
        return self.language.without_possessive(self.language.word_separator.join(self.wording.forms[first:end]))

    def _content_words(self, first: int, end: int) -> set[int]:
        return {self.language.facts(form).content_form for form in self.wording.forms[first:end]} - {0}


def _calibrated(chance: float, slot: Slot) -> float:
    """At the same chance, links from *it* and *they* are right less often than those from *he* and *she*."""
    odds = chance * (1.0 if slot.pronoun.is_for_one_person else _ODDS_OF_A_THING)
    return round(odds / (odds + 1 - chance), 4)


def inner_names(name: Name, chosen: Mapping[int, Replacement]) -> dict[int, str]:
    """What replaces the pronouns within a name, as in *her aunt*. Their names keep any pronouns of their own."""
    inner = (chosen[word] for word in range(name.first, name.end) if word in chosen)
    phrases = {found.slot.word: found.phrase(replace(found.slot, opens_sentence=False), {}) for found in inner}
    return {word: phrase for word, phrase in phrases.items() if phrase}
