"""Finds the Chinese mention for each English one. In doubt there is none."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...pipelines.languages.base import Pronoun
from ...pipelines.languages.en import English
from ...pipelines.text.spans import Span, WordRange
from ..corpora.excerpts import PARAGRAPH_BREAK
from .alignment import SentencePair
from .boundaries import CHINESE, as_mention, with_whole_names

ENGLISH = English()
_AFTER_HEAD = frozenset([",", "-", "who", "which", "that", "whose", "where"])
_POSSESSIVE_ENDINGS = frozenset(["'s", "’s", "'", "’"])
_REFLEXIVE = "自己"


@dataclass
class Sentence:
    """Each mention maps to the number of its entity."""

    pair: SentencePair
    english: dict[WordRange, int]
    chinese: dict[Span, int] = field(default_factory=dict)

    def add(self, span: Span, entity: int) -> bool:
        """Unless it crosses a mention, or overlaps one of its own entity."""
        for other, its_entity in self.chinese.items():
            is_nested = other != span and (_holds(other, span) or _holds(span, other))
            if _overlap(other, span) and (its_entity == entity or not is_nested):
                return False
        self.chinese[span] = entity
        return True

    def is_pronoun(self, span: Span) -> bool:
        return CHINESE.is_pronoun(self.pair.target.text[slice(*span)])

    def is_english_pronoun(self, words: WordRange) -> bool:
        return ENGLISH.is_pronoun(self.phrase(words))

    def is_free(self, span: Span) -> bool:
        return not any(_holds(other, span) for other in self.chinese)

    def phrase(self, words: WordRange) -> str:
        """An English one, without a possessive's ending."""
        return ENGLISH.without_possessive(self.pair.source.text[slice(*self.pair.source.character_span(words))])

    def pronouns(self) -> Iterator[tuple[int, Pronoun]]:
        """The Chinese personal ones, by their words."""
        forms = self.pair.target.forms
        return ((word, CHINESE.pronouns[form]) for word, form in enumerate(forms) if form in CHINESE.pronouns)


@dataclass
class _Glossary:
    """What a whole document says of an entity."""

    translations: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))  # by English phrase
    genders: set[str] = field(default_factory=set)

    def wordings(self) -> list[str]:
        """The longest first."""
        return sorted(sum(self.translations.values(), Counter[str]()), key=len, reverse=True)

    def names(self) -> list[str]:
        """The usual translation of each English name, if it was found twice."""
        usual = [found.most_common(1) for phrase, found in self.translations.items() if ENGLISH.looks_like_name(phrase)]
        return sorted({wording for found in usual for wording, count in found if count > 1})


def labelled_sentences(pairs: list[SentencePair], clusters: list[list[Span]]) -> list[Sentence]:
    """The clusters' offsets are into the English document, in which each sentence is a paragraph."""
    sentences = []
    offset = 0
    for pair in pairs:
        english = {
            pair.source.word_range((start - offset, end - offset)): entity
            for entity, cluster in enumerate(clusters)
            for start, end in cluster
            if offset <= start and end <= offset + len(pair.source.text)
        }
        sentences.append(Sentence(pair, dict(sorted(english.items()))))
        offset += len(pair.source.text) + len(PARAGRAPH_BREAK)
    _project(sentences)
    return sentences


def _project(sentences: list[Sentence]) -> None:
    """Fills in the Chinese mentions of a document."""
    aligned = [{words: _aligned(each, words) for words in each.english} for each in sentences]
    glossaries: dict[int, _Glossary] = defaultdict(_Glossary)
    for sentence, spans in zip(sentences, aligned, strict=True):
        for words, entity in sentence.english.items():
            if span := spans[words]:
                glossaries[entity].translations[sentence.phrase(words)][sentence.pair.target.text[slice(*span)]] += 1
            if (pronoun := _english_pronoun(sentence.pair, words)) and pronoun.gender:
                glossaries[entity].genders.add(pronoun.gender)
    names = [(name, entity) for entity, glossary in glossaries.items() for name in glossary.names()]
    entities_with = Counter(name for name, _ in names)
    for sentence, spans in zip(sentences, aligned, strict=True):
        _add_pronouns(sentence, glossaries)
        _add_phrases(sentence, spans, glossaries)
        for name, entity in sorted(names, key=lambda each: -len(each[0])):
            if entities_with[name] == 1:
                _add_repeats(sentence, name, entity)


def _holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]


def _overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _english_pronoun(pair: SentencePair, words: WordRange) -> Pronoun | None:
    return ENGLISH.pronouns.get(" ".join(pair.source.forms[slice(*words)]).lower())


def _aligned(sentence: Sentence, words: WordRange) -> Span | None:
    """Of a noun phrase or a verb. Where the translator made a clause of what follows the head, the head will do."""
    pair = sentence.pair
    first, end = words
    if sentence.is_english_pronoun(words):
        return None
    if end - first > 1 and pair.source.forms[end - 1] in _POSSESSIVE_ENDINGS:
        end -= 1  # it would draw in what is owned
    head_end = next((word for word in range(first + 1, end) if pair.source.forms[word] in _AFTER_HEAD), end)
    for phrase in (first, end), (first, head_end):
        if translation := pair.translation_of(phrase):
            run = with_whole_names(pair.target, pair.target.character_span(translation))
            span = as_mention(pair.target.text, run)
            if span and not sentence.is_pronoun(span):
                return span
    return None


def _add_phrases(sentence: Sentence, aligned: dict[WordRange, Span | None], glossaries: dict[int, _Glossary]) -> None:
    """An entity's wordings in other sentences mend a span's ends, and find one that was not aligned."""
    target = sentence.pair.target
    lost = []
    for words, entity in sentence.english.items():
        span = aligned[words]
        if span:
            uses = glossaries[entity].translations[sentence.phrase(words)]
            commoner = [wording for wording, count in uses.most_common() if count > uses[target.text[slice(*span)]]]
            place = next((each for each in _places(target.text, commoner) if _overlap(each, span)), None)
            span = (place and as_mention(target.text, place)) or span
        # A lone character is more often a part of a word than a word.
        if not (span and span[1] - span[0] > 1 and sentence.add(span, entity)):
            lost.append((words, entity))
    for words, entity in lost:
        places = _places(target.text, glossaries[entity].wordings())
        if sentence.is_english_pronoun(words):
            match = target.words[sentence.pair.best_target(words[0])]
            places = [place for place in places if _holds(place, match)]
        for place in filter(sentence.is_free, places):
            if (span := as_mention(target.text, place)) and sentence.add(span, entity):
                break


def _add_repeats(sentence: Sentence, name: str, entity: int) -> None:
    """Translators repeat a name where the English has none. Within a longer name it is no mention."""
    target = sentence.pair.target
    for place in filter(sentence.is_free, _places(target.text, [name])):
        if with_whole_names(target, place) == place and (span := as_mention(target.text, place)):
            sentence.add(span, entity)


def _places(text: str, wordings: list[str]) -> list[Span]:
    return [found.span() for each in wordings if len(each) > 1 for found in re.finditer(re.escape(each), text)]


def _add_pronouns(sentence: Sentence, glossaries: dict[int, _Glossary]) -> None:
    target = sentence.pair.target
    pronouns: dict[int, Pronoun | None] = dict(sentence.pronouns())
    pronouns |= {word: None for word, form in enumerate(target.forms) if form == _REFLEXIVE}
    for word, pronoun in sorted(pronouns.items()):
        if pronoun is None and word - 1 in pronouns:
            continue  # 他自己 is one mention
        entity = _entity_of(sentence, word, pronoun, glossaries)
        end = word + 2 if target.forms[word + 1 : word + 2] == [_REFLEXIVE] else word + 1
        if entity is not None:
            sentence.add(target.character_span((word, end)), entity)


def _entity_of(sentence: Sentence, word: int, pronoun: Pronoun | None, glossaries: dict[int, _Glossary]) -> int | None:
    """That of the most similar English pronoun that agrees, or of the sentence's only man or woman."""
    pair = sentence.pair
    agreeing = [
        each
        for each in range(len(pair.source.words))
        if (english := _english_pronoun(pair, (each, each + 1))) and _agree(english, pronoun)
    ]
    if agreeing:
        best = max(agreeing, key=lambda each: pair.similarity[each, word])
        is_matched = pair.best_source(word) == best or pair.best_target(best) == word
        # 其, 自己 and 它 often translate no pronoun, or an empty one.
        is_plain = pronoun is not None and (pronoun.person < 3 or pronoun.is_plural or pronoun.is_for_one_person)
        is_alone = len({sentence.english.get((each, each + 1)) for each in agreeing}) == 1
        return sentence.english.get((best, best + 1)) if is_matched or (is_plain and is_alone) else None
    if pronoun and pronoun.is_for_one_person:
        people = {entity for entity in sentence.english.values() if glossaries[entity].genders == {pronoun.gender}}
        return people.pop() if len(people) == 1 else None
    return None


def _agree(english: Pronoun, chinese: Pronoun | None) -> bool:
    """自己, which is given as None, is of any person, and 其 of any number and gender."""
    if chinese is None:
        return True
    if chinese == Pronoun(3) or chinese.person == 2:  # *you* shows no number
        return english.person == chinese.person
    return (english.person, english.is_plural, english.gender) == (chinese.person, chinese.is_plural, chinese.gender)
