"""Asks about the spans of one batch, and checks the answers in reverse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from ..batch import WordBounds
from ..layers.blocks import ranges, rows
from ..layers.links import Links
from ..layers.mentions import Mentions
from ..layers.pair_features import describe
from ..layers.windows import Encoder
from .answers import Tagger
from .edges import Answers, score_edges
from .hints import Hints, hint_features
from .queries import Context
from .reader import QueryReader

OnTags = Callable[[int, Tensor, Tensor], None]  # gets a span, the words that it read and their tags


@dataclass(frozen=True)
class AnsweringParts:
    """What answers a query, in the order of use."""

    encoder: Encoder
    reader: QueryReader
    scheme: Tensor  # [hidden] tells whose rules hold
    hints: Hints | None
    tagger: Tagger
    scorer: nn.Module  # one of ANSWER_SCORERS


class QueryLinker:
    """`tokens` [tokens, hidden] are the text as read without a query. Training listens to the tags, by `on_tags`."""

    def __init__(
        self,
        parts: AnsweringParts,
        context: Context,
        tokens: Tensor,
        spans: Mentions,
        on_tags: OnTags = lambda *_: None,
    ) -> None:
        self.parts = parts
        self.context = context
        self.tokens = tokens
        self.spans = spans
        self.on_tags = on_tags
        self.facts = describe(spans, context.batch)
        self.bounds = list(map(WordBounds, spans.starts.tolist(), spans.ends.tolist()))

    def link(self, asked: Tensor, whole_cluster: bool = False) -> Links:
        """For `whole_cluster`, a query reads all its document and keeps every answer."""
        config = self.context.config
        windows = self.context.windows_for(self.spans, None if whole_cluster else config.max_query_windows)

        def ask(queries: list[int]) -> Iterator[Answers]:
            return self._answers([(query, windows[query]) for query in queries])

        def ask_back(pairs: list[tuple[int, int]]) -> Iterator[Answers]:
            between = self.context.window_between
            return self._answers(
                [(answer, [between(self.bounds[query], self.bounds[answer])]) for query, answer in pairs]
            )

        count = len(self.bounds) if whole_cluster else config.max_answers
        is_asked = torch.zeros_like(self.spans.starts, dtype=torch.bool).index_fill(0, asked, True)
        return score_edges(asked.tolist(), is_asked, self.spans.priors, ask, ask_back, config, count)

    def rehearse(self, asked: Tensor) -> None:
        """Tags each span's document from the hints alone, so that one encoding trains the head on many mentions."""
        batch = self.context.batch
        documents = self.facts.documents[asked]
        for document in documents.unique():
            words = (batch.documents == document).nonzero()[:, 0]
            self._tag(asked[documents == document], words, rows(self.tokens, batch.first_tokens[words]))

    def _answers(self, asked: list[tuple[int, list[range]]]) -> Iterator[Answers]:
        queries = [self.context.about(*self.bounds[span], windows) for span, windows in asked]
        readings = self.parts.reader.answer(self.parts.encoder, self.context, queries)
        for (span, _), reading in zip(asked, readings, strict=True):
            (tags,) = self._tag(reading.words.new_tensor([span]), reading.words, reading.states)
            spans, starts, ends = spans_within(self.spans, reading.words)
            yield Answers(spans, self.parts.scorer(reading.states + self.parts.scheme, tags, starts, ends))

    def _tag(self, asked: Tensor, words: Tensor, states: Tensor) -> list[Tensor]:
        """[words, 3] for each span."""
        batch = self.context.batch
        states = states + self.parts.scheme
        if self.parts.hints is None:
            tags = [self.parts.tagger(states)]
        else:
            mentions = self.parts.hints.describe(self.tokens, self.facts, asked, batch)
            hints = self.parts.hints(mentions, states, hint_features(self.facts, asked, words, batch))
            tags = list(self.parts.tagger(states, hints))
        for span, own in zip(asked.tolist(), tags, strict=True):
            self.on_tags(span, words, own)
        return tags


def spans_within(spans: Mentions, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The spans that lie wholly in some rising `words`, and where there they start and end."""
    firsts = torch.searchsorted(spans.starts, words)
    counts = torch.searchsorted(spans.starts, words, right=True) - firsts  # [words] spans that start at each
    starts, found = ranges(firsts, counts)
    ends = (starts + spans.ends[found] - spans.starts[found]).clamp(max=len(words) - 1)
    whole = (words[ends] == spans.ends[found]) & (ends - starts == spans.ends[found] - spans.starts[found])
    return found[whole], starts[whole], ends[whole]
