"""Which entities a chunk refers to, and which of their mentions are spelled out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from ...languages.base import Description
from ...text.prose import Prose
from ...text.spans import Span
from ..naming import UseReader
from ..rewriting.replacements import Replacement, ReplacementFinder, inner_names


class Change(NamedTuple):
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Reference:
    """A mention, and what it would become in a chunk that lacks its entity's name."""

    span: Span
    cluster: int
    sentence: int
    is_name: bool  # or the best that its entity has for one
    is_participant: bool  # as *I* and *you* are
    change: Change | None = None
    name: str = ""  # in the change, as the text has it


class References:
    """Those of one text. Without a `finder`, none changes."""

    def __init__(self, result: Mapping[str, Any], prose: Prose, finder: ReplacementFinder | None) -> None:
        self.prose = prose
        self.language = prose.clean.language
        self.finder = finder
        self.reader = finder.reader if finder else UseReader(prose)
        self.pronouns = finder.for_pronouns(result["clusters"]) if finder else {}
        found = (reference for cluster in result["clusters"] for reference in self._of_cluster(cluster))
        self.in_order = sorted(found, key=lambda reference: reference.span)

    def within(self, span: Span) -> list[Reference]:
        low = bisect_left(self.in_order, span[0], key=lambda reference: reference.span[0])
        high = bisect_left(self.in_order, span[1], key=lambda reference: reference.span[0])
        return [reference for reference in self.in_order[low:high] if reference.span[1] <= span[1]]

    def to_spell_out(self, span: Span) -> Iterator[Change]:
        """A change for each cluster that lacks a name there.

        If its first reference must stay, so do the others of that sentence: *It sold Norvik's ships* has two owners.
        """
        references = self.within(span)
        named = {reference.cluster for reference in references if reference.is_name}
        tried = set()
        done = span[0]
        for reference in references:
            place = (reference.cluster, reference.sentence)
            if reference.cluster in named or reference.is_participant or place in tried:
                continue
            tried.add(place)
            change = reference.change
            if change and done <= change.start and change.end <= span[1] and not self._says(span, reference.name):
                named.add(reference.cluster)
                done = change.end
                yield change

    def _says(self, span: Span, name: str) -> bool:
        """Whether a chunk has a name that the model did not link. *Leeds United* does not say *Leeds*."""
        wording = self.reader.wording
        wanted = name.split(" ")
        first, end = self.prose.in_place.word_range(span)
        for word in range(first, end - len(wanted) + 1):
            if wording.forms[word] == wanted[0] and wording.forms[word : word + len(wanted)] == wanted:
                before = "" if wording.opens_clause(word - 1) else wording.form_before(word)
                if not before.istitle() and not wording.form_after(word + len(wanted) - 1).istitle():
                    return True
        return False

    def _of_cluster(self, cluster: Mapping[str, Any]) -> Iterator[Reference]:
        document = self.prose.in_place
        uses = self.reader.uses((mention["start"], mention["end"]) for mention in cluster["mentions"])
        fuller = {found.mention: found for found in self.finder.for_references(cluster)} if self.finder else {}
        has_name = any(use.name for use in uses)
        for use in uses:
            words = document.word_range(use.span)
            pronoun = self.language.pronouns.get(use.phrase.lower())
            found = fuller.get(words) or (self.pronouns.get(words[0]) if pronoun else None)
            is_own_name = bool(use.name) or not (has_name or self.language.is_pronoun(use.phrase))
            change = self._change(found) if found else None
            yield Reference(
                span=use.span,
                cluster=cluster["id"],
                sentence=bisect_right(document.sentence_starts, words[0]),
                is_name=is_own_name and not change,
                is_participant=pronoun is not None and pronoun.person < 3,
                change=change,
                name=self._plain_name(found) if found else "",
            )

    def _plain_name(self, found: Replacement) -> str:
        """Its words, without an article or a possessive ending."""
        forms = self.reader.wording.forms[found.name.first : found.name.end]
        has_article = len(forms) > 1 and forms[0].lower() in self.language.function_words
        return self.language.without_possessive(" ".join(forms[has_article:]))

    def _change(self, found: Replacement) -> Change | None:
        """A description that says more than its noun stays, with the name after it."""
        inner = inner_names(found.name, self.pronouns)
        if self._leans_on_another(found, inner):
            return None
        slot = found.slot
        start, end = self.prose.in_place.character_span(slot.words)
        if isinstance(slot, Description) and slot.says_more and not slot.is_possessive:
            name = found.phrase(replace(slot, opens_sentence=False), inner)
            return Change(end, end, self.language.aside_form.format(name)) if name else None
        name = found.phrase(slot, inner)
        return Change(start, end, name) if name else None

    def _leans_on_another(self, found: Replacement, inner: Mapping[int, str]) -> bool:
        """As *her aunt* does, where no name is known for *her*."""
        words = (word for word in range(found.name.first, found.name.end) if word not in inner)
        pronouns = (self.language.pronouns.get(self.reader.wording.form(word).lower()) for word in words)
        return any(pronoun and pronoun.person == 3 for pronoun in pronouns)
