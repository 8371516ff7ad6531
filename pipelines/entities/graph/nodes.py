"""Makes the nodes of a graph: a text's names, dates and numbers, grouped and typed by its coreference clusters."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...languages.base import NamedPhrase, ProperName
from ...text.prose import Prose
from ...text.spans import Span, WordRange
from ..naming import Naming, Use, name_entity

Clusters = Sequence[Mapping[str, Any]]  # as a coreference result has them

_LONGEST_DESCRIPTION = 4  # words
_LONGEST_OPENING = 8  # words before the name in a mention: "the band's lead singer Ruben"
_SHORT_FORMS: dict[str | None, int] = {"organization": 0, "person": -1}  # the word that stands for a name
_NAMED_TYPES = (None, "organization", "person", "place")


@dataclass
class Node:
    names: list[Span]  # what a relation corpus would mark
    naming: Naming
    type: str | None
    references: list[Span] = field(default_factory=list)  # pronouns, and descriptions such as "the company"

    @property
    def mentions(self) -> list[Span]:
        return sorted(self.names + self.references)


def find_nodes(prose: Prose, resolve: Callable[[list[Span]], Clusters]) -> list[Node]:
    """`resolve` clusters the given mentions, or all that it finds if there are none. It keeps singletons."""
    nodes = _NodeFinder(prose, resolve([])).nodes()
    # A name that modifies a noun, as "Kenyan" does, is no mention until the model is told that it is.
    if untyped := {node.names[0]: node for node in nodes if node.type is None}:
        for cluster in resolve(list(untyped)):
            for mention in cluster["mentions"]:
                if node := untyped.get((mention["start"], mention["end"])):
                    node.type = cluster["type"]
    return nodes


class _NodeFinder:
    def __init__(self, prose: Prose, clusters: Clusters) -> None:
        self.prose = prose
        self.document = prose.in_place
        self.language = self.document.language
        self.wording = prose.clean.wording
        self.types = [cluster["type"] for cluster in clusters]
        self.owners: dict[WordRange, int] = {  # each mention's cluster
            self.document.word_range((mention["start"], mention["end"])): index
            for index, cluster in enumerate(clusters)
            for mention in cluster["mentions"]
        }
        self.ends_by_first: dict[int, list[int]] = defaultdict(list)
        for first, end in self.owners:
            self.ends_by_first[first].append(end)

    def nodes(self) -> list[Node]:
        """In the order of their first names."""
        owners = {phrase: self._cluster_named_by(phrase) for phrase in self._phrases()}
        owners = {phrase: owner for phrase, owner in owners.items() if self._is_kept(phrase, owner)}
        keys = self._with_full_names(self._keys(owners), owners)
        phrases_by_key = defaultdict(list)
        for phrase, key in keys.items():
            phrases_by_key[key].append(phrase)
        nodes = {key: self._node(phrases, owners) for key, phrases in phrases_by_key.items()}
        node_by_cluster = {owner: nodes[keys[phrase]] for phrase, owner in owners.items() if owner is not None}
        taken = {word for phrase in owners for word in range(phrase.first, phrase.end)}
        for words in sorted(filter(self._is_reference, self.owners), key=lambda words: words[1] - words[0]):
            if (node := node_by_cluster.get(self.owners[words])) and taken.isdisjoint(range(*words)):
                node.references.append(self._without_possessive(words))
                taken.update(range(*words))  # a name will take its place, so none may nest
        return list(nodes.values())

    def _phrases(self) -> list[NamedPhrase]:
        phrases = self.language.named_phrases(self.wording)
        if phrases is None:
            traits = (self.language.traits_of(self.wording, *words) for words in self.owners)
            phrases = sorted({NamedPhrase(*each.name_words) for each in traits if each.name_words})
        return [phrase for phrase in phrases if self.prose.may_be_mention((phrase.first, phrase.end))]

    def _cluster_named_by(self, phrase: NamedPhrase) -> int | None:
        """That of the shortest mention whose core ends with the name. Dates and numbers go by their spelling alone."""
        mentions = [] if phrase.type else list(self._mentions_named_by(phrase))
        return self.owners[min(mentions, key=lambda words: words[1] - words[0])] if mentions else None

    def _mentions_named_by(self, phrase: NamedPhrase) -> Iterator[WordRange]:
        is_followed_by_an_aside = self._breaks_phrase(phrase.end)
        for first in range(phrase.first, phrase.first - _LONGEST_OPENING, -1):
            is_a_break = self._breaks_phrase(first) or self._lower(first) in self.language.conjunctions
            if is_a_break and first < phrase.first:
                return
            for end in self.ends_by_first.get(first, []):
                is_possessive = end == phrase.end + 1 and self._is_possessive_ending(phrase.end)
                if end == phrase.end or is_possessive or (end > phrase.end and is_followed_by_an_aside):
                    yield first, end

    def _is_kept(self, phrase: NamedPhrase, owner: int | None) -> bool:
        if not phrase.is_doubtful:
            return True
        if owner is None or self._lower(phrase.first) in self.wording.vocabulary:
            return False
        is_like_a_name = self.language.traits_of(self.wording, phrase.first, phrase.end).name is not None
        # "Helios" looks as much like a plural as "Officials" does.
        return self.types[owner] in _NAMED_TYPES and (is_like_a_name or self.types[owner] != "person")

    def _keys(self, owners: Mapping[NamedPhrase, int | None]) -> dict[NamedPhrase, str]:
        """The longest spelling in a name's cluster. A name that is linked to no other follows its like."""
        spellings = {phrase: self._spelling(phrase).casefold() for phrase in owners}
        by_cluster: dict[int, set[str]] = defaultdict(set)
        for phrase, owner in owners.items():
            if owner is not None:
                by_cluster[owner].add(spellings[phrase])
        longest: dict[int | None, str] = {
            owner: max(sorted(own), key=len) for owner, own in by_cluster.items() if len(own) > 1
        }
        linked = {phrase: longest[owner] for phrase, owner in owners.items() if owner in longest}
        votes = Counter((spellings[phrase], key) for phrase, key in linked.items())
        usual = {spelling: key for (spelling, key), _ in reversed(votes.most_common())}
        return {phrase: linked.get(phrase) or usual.get(spelling, spelling) for phrase, spelling in spellings.items()}

    def _with_full_names(
        self, keys: dict[NamedPhrase, str], owners: Mapping[NamedPhrase, int | None]
    ) -> dict[NamedPhrase, str]:
        """*Helios* joins *Helios Energy*, and *Silva* joins *Marta Silva*, if no other name would do."""
        types = {phrase: None if owner is None else self.types[owner] for phrase, owner in owners.items()}
        bearers: dict[tuple[str | None, str], set[str]] = defaultdict(set)
        for phrase, key in keys.items():
            if (place := _SHORT_FORMS.get(types[phrase])) is not None and " " in key:
                bearers[types[phrase], key.split()[place]].add(key)
        full = {key: min(own) for phrase, key in keys.items() if len(own := bearers[types[phrase], key]) == 1}
        return {phrase: full.get(key, key) for phrase, key in keys.items()}

    def _node(self, phrases: list[NamedPhrase], owners: Mapping[NamedPhrase, int | None]) -> Node:
        types = Counter(self.types[owner] for phrase in phrases if (owner := owners[phrase]) is not None)
        entity_type = phrases[0].type or max(types, key=types.__getitem__, default=None)
        uses = list(map(self._use, phrases))
        return Node([use.span for use in uses], name_entity(uses, self.language), entity_type)

    def _use(self, phrase: NamedPhrase) -> Use:
        spelling = self._spelling(phrase)
        name = self.language.traits_of(self.wording, phrase.first, phrase.end).name
        name = name or ProperName(tuple(spelling.lower().split()))
        return Use(self.document.character_span((phrase.first, phrase.end)), spelling, spelling, name, is_bare=True)

    def _is_reference(self, words: WordRange) -> bool:
        first, end = words
        if end - first == 1:
            return self.language.is_pronoun(self.wording.form(first))
        return self._lower(first) in self.language.definite_words and end - first <= _LONGEST_DESCRIPTION

    def _without_possessive(self, words: WordRange) -> Span:
        first, end = words
        return self.document.character_span((first, end - (end - first > 1 and self._is_possessive_ending(end - 1))))

    def _spelling(self, phrase: NamedPhrase) -> str:
        return " ".join(self.prose.phrase(self.document.character_span((phrase.first, phrase.end))).split())

    def _is_possessive_ending(self, word: int) -> bool:
        return not self.language.without_possessive(self.wording.form(word))

    def _breaks_phrase(self, word: int) -> bool:
        return self._lower(word) in self.language.phrase_breaks

    def _lower(self, word: int) -> str:
        return self.wording.form(word).lower()
