"""What speaks for and against each entity that a quotation could belong to. A language has a weight for each cue."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ....modeling.batch import WordBounds
from ...languages.base import Traits
from ...languages.european_words import DASHES
from ...text.document import Document
from .clause_tags import COLONS, COMMAS, ClauseTagFinder
from .entity import Entity
from .speech_tags import Quotation, SpeechTag, SpeechTagFinder, is_set_off

LONGEST_PAUSE = 80  # words of narration within one conversation
_REACH_BACK = 300  # words
_REACH_AHEAD = 60
_RANKS = 3  # of the latest narrated entities, that have a cue of their own
_TAG_WORDS = 2  # before its speaker, and with its first
_MANY_MENTIONS = 8

_UNPUNCTUATED = "no one, and it ends with no punctuation"
_WITHIN_A_CLAUSE = "no one, and it stands within a clause"
SIGNS_OF_NO_SPEECH = (_UNPUNCTUATED, _WITHIN_A_CLAUSE)

Cues = dict[Entity | None, set[str]]  # None stands for no one who is mentioned, as for a title in quotation marks


@dataclass
class Placed:
    words: WordBounds
    traits: Traits
    entity: Entity


@dataclass
class Remark:
    """A quotation, as it was attributed."""

    quotation: Quotation
    speaker: Entity | None
    listener: Entity | None
    score: float = 1.0


class CueFinder:
    """For a stretch of a text, whose mentions are placed. Those of *I* and *you* in quotations are not needed."""

    def __init__(self, document: Document, quotations: list[Quotation], placed: list[Placed]) -> None:
        self.document = document
        self.wording = document.wording
        self.quotations = quotations
        self.narrated: list[Placed] = []
        self.quoted: dict[int, list[Placed]] = defaultdict(list)  # by the number of their quotation
        for mention in sorted(placed, key=lambda each: (each.words.first, -each.words.last)):
            number = bisect_left(quotations, mention.words.first + 1, key=lambda each: each.first) - 1
            is_quoted = number >= 0 and mention.words.first < quotations[number].end
            (self.quoted[number] if is_quoted else self.narrated).append(mention)
        self._by_words = {mention.words: mention for mention in self.narrated}
        finder_class = ClauseTagFinder if document.language.tags_are_clauses else SpeechTagFinder
        self._tag_finder = finder_class(document, self._by_words)
        self._tags: dict[int, SpeechTag | None] = {}

    def tagged_speaker(self, number: int) -> Placed | None:
        tag = self._tag(number)
        return self._by_words[tag.speaker] if tag else None

    def addressed(self, number: int) -> Iterator[Placed]:
        """By the vocatives of a quotation, and by its tag."""
        for mention in self.quoted.get(number, []):
            if mention.traits.name and is_set_off(self.wording, mention.words, self.document.language):
                yield mention
        if (tag := self._tag(number)) and tag.listener:
            listener = self._by_words[tag.listener]
            if listener.traits.name or listener.entity.is_person or listener.entity.is_narrator:
                yield listener

    def paragraph_of(self, number: int) -> range:
        """The numbers of its quotations, or of the nearest few."""
        near = range(max(0, number - _RANKS), min(len(self.quotations), number + _RANKS + 1))
        own = [each for each in near if self.quotations[each].paragraph == self.quotations[number].paragraph]
        return range(own[0], own[-1] + 1)

    def answer_to(self, number: int) -> range:
        """The quotations of the next paragraph, if it follows at once."""
        following = self.paragraph_of(number).stop
        if following == len(self.quotations):
            return range(0)
        is_next = self.quotations[following].paragraph.start == self.quotations[number].paragraph.stop
        return self.paragraph_of(following) if is_next else range(0)

    def cues(self, number: int, remarks: Sequence[Remark]) -> Cues:
        """`remarks` are the latest before this quotation."""
        cues: Cues = defaultdict(set)
        paragraph = self.paragraph_of(number)
        tagged = self.tagged_speaker(number)
        tag = tagged or next(filter(None, map(self.tagged_speaker, paragraph)), None)
        # A pronoun's own link is in doubt, so only its gender counts here.
        pronoun = tag if tag and is_he_or_she(tag) else None
        no_one = {"no one", *self._of_no_one(number, has_tag=tag is not None)}
        if tagged and not pronoun:  # the other cues are weighed for where they are needed
            return {tagged.entity: {"in its tag"}, None: no_one}
        if tag and not pronoun:
            cues[tag.entity].add("in a tag of its paragraph")
        found = [
            *self._of_narration(number, pronoun),
            *self._of_earlier_remarks(number, remarks),
            *self._of_its_words(paragraph),
            *self._of_answers(number),
        ]
        for entity, cue in found:
            if entity is not None:
                cues[entity].add(cue)
        if pronoun:
            cues.setdefault(pronoun.entity, set())
        for entity, own in cues.items():
            if entity is not None:
                own.update(_of_entity(entity, pronoun))
        cues[None] = no_one
        return cues

    def _tag(self, number: int) -> SpeechTag | None:
        if number not in self._tags:
            self._tags[number] = self._tag_finder.tag_of(self.quotations[number])
        return self._tags[number]

    def _narrated_in(self, first: int, end: int) -> list[Placed]:
        bounds = (bisect_left(self.narrated, word, key=lambda each: each.words.first) for word in (first, end))
        return self.narrated[slice(*bounds)]

    def _subject_in(self, first: int, end: int, hidden: Placed | None) -> Entity | None:
        """The first mention that may be a person is taken for it. For *her eyes*, that is *her*."""
        for mention in self._narrated_in(first, end):
            if mention.entity.is_person or mention.entity.is_narrator or mention.traits.name:
                return None if mention is hidden else mention.entity
        return None

    def _of_narration(self, number: int, hidden: Placed | None) -> Iterator[tuple[Entity | None, str]]:
        quotation = self.quotations[number]
        paragraph = quotation.paragraph
        earlier = self._narrated_in(quotation.first - _REACH_BACK, quotation.first)
        latest = dict.fromkeys(each.entity for each in reversed(earlier) if each is not hidden and _may_speak(each))
        for rank, entity in enumerate(latest):
            yield entity, f"narrated {rank + 1} back" if rank < _RANKS else "narrated further back"
        for mention in self._narrated_in(quotation.end, quotation.end + _REACH_AHEAD):
            if mention is not hidden and _may_speak(mention):
                yield mention.entity, "narrated later"

        starts = self.document.sentence_starts
        opening = starts[max(0, bisect_left(starts, quotation.first) - 1)]
        if quotation.first > paragraph.start:
            is_introduced = self.wording.form(quotation.first - 1) in COMMAS + COLONS
            subject = self._subject_in(max(opening, paragraph.start), quotation.first, hidden)
            yield subject, "subject that introduces it" if is_introduced else "subject before it"
            yield self._subject_in(paragraph.start, quotation.first, hidden), "subject of its paragraph"
        elif not number or self.quotations[number - 1].end < quotation.first:
            yield self._subject_in(opening, quotation.first, hidden), "last subject of the paragraph before"
        runs_on = quotation.end not in self.wording.sentence_starts
        subject = self._subject_in(quotation.end, min(paragraph.stop, quotation.end + _REACH_AHEAD), hidden)
        yield subject, "subject that follows it" if runs_on else "subject of the next sentence"
        if runs_on:  # as in a tag whose verb is not known
            nearest = self._narrated_in(quotation.end, quotation.end + _TAG_WORDS)[:1]
            yield from ((mention.entity, "right after it") for mention in nearest if mention is not hidden)
        if quotation.end == paragraph.stop:
            yield self._subject_in(quotation.end, quotation.end + _TAG_WORDS, hidden), "opens the next paragraph"

    def _of_earlier_remarks(self, number: int, remarks: Sequence[Remark]) -> Iterator[tuple[Entity | None, str]]:
        quotation = self.quotations[number]
        yield from ((remark.speaker, "has spoken") for remark in remarks)
        if remarks and remarks[-1].quotation.paragraph == quotation.paragraph:
            yield remarks[-1].speaker, "spoke in its paragraph"
            return
        if not remarks or (pause := quotation.paragraph.start - remarks[-1].quotation.paragraph.stop) > LONGEST_PAUSE:
            return
        last = remarks[-1]
        opens_with_a_dash = self.wording.form(quotation.first) in DASHES  # and so is another speaker's
        if not last.quotation.is_closed and last.quotation.end == quotation.first and not opens_with_a_dash:
            yield last.speaker, "has not finished"
            return
        when = "just now" if quotation.first == quotation.paragraph.start else "before its narration"
        when = "before a pause" if pause else when
        yield last.speaker, f"spoke {when}"
        yield last.listener, f"was spoken to {when}"
        others = (remark.speaker for remark in reversed(remarks) if remark.speaker not in (None, last.speaker))
        yield next(others, None), f"spoke before the one who spoke {when}"
        for each in self.paragraph_of(number - 1):
            yield from ((mention.entity, f"was addressed {when}") for mention in self.addressed(each))

    def _of_its_words(self, paragraph: range) -> Iterator[tuple[Entity | None, str]]:
        for each in paragraph:
            yield from ((mention.entity, "is addressed in it") for mention in self.addressed(each))
            for mention in self.quoted.get(each, []):
                if mention.traits.name or is_he_or_she(mention):
                    yield mention.entity, "is named in it" if mention.traits.name else "is spoken of in it"

    def _of_answers(self, number: int) -> Iterator[tuple[Entity | None, str]]:
        answer = self.answer_to(number)
        for each in answer:
            yield from ((mention.entity, "is addressed in the answer") for mention in self.addressed(each))
            if tag := self.tagged_speaker(each):
                yield tag.entity, "answers"
        for each in self.answer_to(answer[0]) if answer else ():
            if tag := self.tagged_speaker(each):
                yield tag.entity, "answers the answer"

    def _of_no_one(self, number: int, has_tag: bool) -> Iterator[str]:
        quotation = self.quotations[number]
        pronouns = self.document.language.pronouns
        said = (pronouns.get(form.lower()) for form in self.wording.forms[quotation.first : quotation.end])
        if any(pronoun and pronoun.person < 3 for pronoun in said):
            yield "no one, though it says I or you"
        if has_tag:
            yield "no one, though it has a tag"
        needs_punctuation = not (has_tag and self.document.language.punctuates_after_marks)
        if needs_punctuation and quotation.is_closed and self.wording.form(quotation.end - 2)[:1].isalnum():
            yield _UNPUNCTUATED
        if quotation.first > quotation.paragraph.start and self.wording.form(quotation.first - 1)[:1].isalnum():
            yield _WITHIN_A_CLAUSE


def is_he_or_she(mention: Placed) -> bool:
    return mention.traits.pronoun is not None and mention.traits.pronoun.is_for_one_person


def _may_speak(mention: Placed) -> bool:
    if is_he_or_she(mention) and mention.traits.gender is None:  # as *il* makes no entity a person
        return True
    return mention.entity.is_person or mention.entity.is_narrator or bool(mention.entity.names)


def _of_entity(entity: Entity, pronoun: Placed | None) -> Iterator[str]:
    if entity.is_person or entity.is_narrator:
        yield "is a person"
    if len(entity.mentions) >= _MANY_MENTIONS:
        yield "is often mentioned"
    if pronoun and pronoun.traits.pronoun and (entity.gender or entity.is_narrator):
        agrees = entity.gender == pronoun.traits.pronoun.gender and not entity.is_narrator
        yield "fits the pronoun of its tag" if agrees else "does not fit the pronoun of its tag"
