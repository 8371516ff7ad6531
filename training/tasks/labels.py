"""Fits a document's words and sentences to its labels, and counts the labels that needed it or are still lost."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from ...pipelines.text.document import Document
from ...pipelines.text.requests import Request
from ...pipelines.text.spans import Span, WordRange


def fitted_to(document: Document, spans: Collection[Span], max_width: int) -> Document:
    """The document as the pipeline shows it to a model that is given these mentions, and with none across sentences."""
    document = Request(document, mentions=sorted(spans)).document_for_model()
    return with_sentences_joined(document, spans, max_width)


def with_sentences_joined(document: Document, spans: Iterable[Span], max_width: int) -> Document:
    """No sentence ends inside a mention, unless that is too wide to be learned anyway."""
    ranges = map(document.word_range, spans)
    inside = {word for first, end in ranges if end - first <= max_width for word in range(first + 1, end)}
    kept = [index for index, first in enumerate(document.sentence_starts) if first not in inside]
    return replace(
        document,
        sentence_starts=[document.sentence_starts[index] for index in kept],
        speakers=[document.speakers[index] for index in kept] if document.speakers else [],
    )


class LabelCount:
    """What became of the training labels that do not fit their text's words."""

    def __init__(self, max_width: int, links_wide_ones: bool = False) -> None:
        self.max_width = max_width
        self.links_wide_ones = links_wide_ones  # whether the model learns a wide mention's links, if not to find it
        self.total = 0
        self.fates: Counter[str] = Counter()
        self.examples: dict[str, str] = {}

    def add(self, given: Document, fitted: Document, clusters: Iterable[Iterable[Span]]) -> None:
        """Counts the labels of one document, under one scheme."""
        for (start, end), fate in self._fates(given, fitted, clusters):
            self.add_one(given.text[start:end], fate)

    def add_one(self, text: str, fate: str | None) -> None:
        self.total += 1
        if fate is not None:
            self.fates[fate] += 1
            self.examples.setdefault(fate, text)

    def notes(self) -> list[str]:
        """One line, or none if every label fits."""
        parts = [f"{count:,} {fate}, such as {_quoted(self.examples[fate])}" for fate, count in self.fates.items()]
        return [f"of {self.total:,} training labels: {'; '.join(parts)}"] if parts else []

    def _fates(
        self, given: Document, fitted: Document, clusters: Iterable[Iterable[Span]]
    ) -> Iterator[tuple[Span, str | None]]:
        owners: dict[WordRange, int] = {}  # the first cluster that has each
        sentence_starts = set(given.sentence_starts)
        for number, cluster in enumerate(clusters):
            for span in cluster:
                first, end = fitted.word_range(span)
                given_first, given_end = given.word_range(span)
                if first >= end:
                    yield span, "left out (on no word that the model reads)"
                elif owners.setdefault((first, end), number) != number:
                    yield span, "left out (on the same words as another)"
                elif end - first > self.max_width:
                    outcome = "kept only for links" if self.links_wide_ones else "left out"
                    yield span, f"{outcome} (over max_mention_width, {self.max_width} words)"
                elif given_first >= given_end or given.character_span((given_first, given_end)) != span:
                    yield span, "kept though off word boundaries"
                elif not sentence_starts.isdisjoint(range(given_first + 1, given_end)):
                    yield span, "kept though across a sentence end"
                else:
                    yield span, None


def _quoted(text: str, most: int = 30) -> str:
    return repr(text if len(text) <= most else f"{text[:most]}...")
