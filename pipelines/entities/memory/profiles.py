"""What a document says of each of its entities, in a form that other documents can be compared with."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ....modeling.batch import WordBounds
from ...languages.base import Language, ProperName, Traits
from ...languages.wording import Wording
from ...text.document import Document
from ...text.narration import is_first_person, narrators_words
from ...text.spans import Span, WordRange
from ..clusters import ScoredMention
from .entity import Entity

_LIKENESS_OF_BARE_NOUNS = 0.8
_LIKENESS_TO_A_BARE_NOUN = 0.5
_COST_OF_BEING_INDEFINITE = 0.1


class Description(NamedTuple):
    """*The old ferry to Oslo* has the head *ferry*, and the details *old* and *Oslo*."""

    head: str
    details: frozenset[str]
    is_indefinite: bool

    def likeness_to(self, other: "Description") -> float:
        """Of two with one head; 1 at most."""
        if self.details and other.details:
            likeness = len(self.details & other.details) / min(len(self.details), len(other.details))
        else:
            likeness = _LIKENESS_TO_A_BARE_NOUN if self.details or other.details else _LIKENESS_OF_BARE_NOUNS
        return likeness - _COST_OF_BEING_INDEFINITE * (self.is_indefinite + other.is_indefinite)


@dataclass(eq=False)
class Profile:
    document: int
    topic: int  # documents on one occurrence
    story: int  # documents that are more loosely alike, as the scenes of a tale are
    is_in_own_account: bool  # whether its document's writer says "I"
    entity: Entity = field(default_factory=Entity)
    descriptions: list[Description] = field(default_factory=list)
    dates: set[str] = field(default_factory=set)
    persons: set[int] = field(default_factory=set)  # of its pronouns
    has_nouns: bool = False
    type: str | None = None  # from a model that has types

    @cached_property
    def name(self) -> ProperName | None:
        """The fullest form of the one that is used most, as a stray name may have been linked wrongly."""
        names = self.entity.names
        if not names:
            return None
        usual = set(max(names, key=names.__getitem__).words)
        forms = (name for name in names if usual <= set(name.words))
        return max(forms, key=lambda name: (len(name.words), bool(name.title), names[name]))

    @property
    def may_be_person(self) -> bool:
        return self.entity.is_person or self.type == "person"

    @property
    def is_private(self) -> bool:
        """*I* and *you* are others in each document, and so are *my wife* and *the hotel* in two people's accounts."""
        is_participant = bool(self.persons) and 3 not in self.persons
        return self.name is None and (is_participant or self.is_in_own_account)


def common_words_of(documents: Iterable[Document]) -> set[str]:
    """A headline or a sentence's start gives these a capital, which makes no name of them."""
    counts = Counter(form for document in documents for form in document.forms)
    return {form for form in counts if form.islower() and counts[form] >= counts[form.title()]}


class ProfileReader:
    """Reads the documents of one story."""

    def __init__(self, documents: Iterable[Document], story: int) -> None:
        self.story = story
        self.common_words = common_words_of(documents)

    def profiles(
        self, document: Document, clusters: Sequence[Sequence[Span]], number: int, topic: int
    ) -> list[Profile]:
        is_own_account = is_first_person(narrators_words(document))
        profiles = [Profile(number, topic, self.story, is_own_account) for _ in clusters]
        for profile, cluster in zip(profiles, clusters, strict=True):
            for span in sorted(cluster):
                self._add_mention(profile, document.word_range(span), document.wording, document.language)
        return profiles

    def _add_mention(self, profile: Profile, words: WordRange, wording: Wording, language: Language) -> None:
        traits = language.traits_of(wording, *words)
        profile.entity.mentions.append(ScoredMention(WordBounds.of_range(words), 1.0))
        profile.entity.learn(traits._replace(name=self._lasting_name(traits, language)))
        if traits.pronoun:
            profile.persons.add(traits.pronoun.person)
        if language.is_pronoun(wording.phrase(*words)):
            return
        profile.has_nouns = True
        description = _description_of([form.lower() for form in wording.forms[slice(*words)]], language)
        if description is not None:
            profile.descriptions.append(description)
            if description.head in language.calendar_words:
                profile.dates.add(description.head)

    def _lasting_name(self, traits: Traits, language: Language) -> ProperName | None:
        """One that holds outside its document."""
        if traits.name is None:
            return None
        words = tuple(map(language.without_possessive, traits.name.words))
        is_common = all(word in self.common_words or word in language.calendar_words for word in words)
        return None if is_common and not traits.gender else traits.name._replace(words=words)


def _description_of(forms: list[str], language: Language) -> Description | None:
    """None for a pronoun, and for *my sister*, who is another in each document."""
    pronouns = (language.pronouns.get(form) for form in forms)
    if any(pronoun and pronoun.person < 3 for pronoun in pronouns):
        return None
    content = [at for at, form in enumerate(forms) if language.facts(form).content_form]
    if not content:
        return None
    breaks = (at for at in range(content[0], len(forms)) if language.facts(forms[at]).breaks_phrase)
    core_end = next(breaks, len(forms))
    head = forms[max(at for at in content if at < core_end)]
    details = frozenset(language.stem(forms[at]) for at in content if forms[at] != head)
    return Description(head, details, forms[0] in language.indefinite_words)
