"""Asks a model's reader about the spans of one batch."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor

from ..entities import SchemeHead
from ..layers.blocks import ranges, rows
from ..layers.links import Links
from ..layers.mentions import Mentions
from ..layers.pair_features import describe
from .edges import Answers, score_edges
from .hints import hint_features
from .queries import Context

OnTags = Callable[[int, Tensor, Tensor], None]  # gets a span, the words that it read and their tags


class Linker:
    """`tokens` [tokens, hidden] are the text as read without a query. Training listens to the tags, by `on_tags`."""

    def __init__(
        self,
        model: Any,
        context: Context,
        tokens: Tensor,
        spans: Mentions,
        head: SchemeHead,
        on_tags: OnTags = lambda *_: None,
    ) -> None:
        self.model, self.context, self.tokens, self.spans, self.head = model, context, tokens, spans, head
        self.on_tags, self.facts = on_tags, describe(spans, context.batch)
        self.bounds: list[tuple[int, int]] = list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))

    def link(self, asked: Tensor, whole_cluster: bool = False) -> Links:
        """For `whole_cluster`, a query reads all its document and keeps every answer."""
        config, context, bounds = self.context.config, self.context, self.bounds
        windows = context.windows_for(self.spans, None if whole_cluster else config.max_query_windows)

        def ask(queries: list[int]) -> Iterator[Answers]:
            return self._answers([(query, windows[query]) for query in queries])

        def ask_back(pairs: list[tuple[int, int]]) -> Iterator[Answers]:
            return self._answers([(to, [context.window_between(bounds[by], bounds[to])]) for by, to in pairs])

        count = len(bounds) if whole_cluster else config.max_answers
        is_asked = torch.zeros_like(self.spans.starts, dtype=torch.bool).index_fill(0, asked, True)
        return score_edges(asked.tolist(), is_asked, self.spans.priors, ask, ask_back, config, count)

    def rehearse(self, asked: Tensor) -> None:
        """Tags each span's document from the hints alone, so that one encoding trains the head on many mentions."""
        batch, documents = self.context.batch, self.facts.documents[asked]
        for document in documents.unique():
            own, words = asked[documents == document], (batch.documents == document).nonzero()[:, 0]
            self._tag(own, words, rows(self.tokens, batch.first_tokens[words]))

    def _answers(self, asked: list[tuple[int, list[range]]]) -> Iterator[Answers]:
        model = self.model
        queries = [self.context.about(*self.bounds[span], windows) for span, windows in asked]
        for (span, _), reading in zip(asked, model.reader.answer(model.encoder, self.context, queries), strict=True):
            (tags,) = self._tag(reading.words.new_tensor([span]), reading.words, reading.states)
            spans, starts, ends = spans_within(self.spans, reading.words)
            yield Answers(spans, model.answer_scorer(reading.states + self.head.embedding, tags, starts, ends))

    def _tag(self, asked: Tensor, words: Tensor, states: Tensor) -> list[Tensor]:
        """[words, 3] for each span."""
        model, batch, states = self.model, self.context.batch, states + self.head.embedding
        if model.hints is None:
            tags = [model.tagger(states)]
        else:
            mentions = model.hints.describe(self.tokens, self.facts, asked, batch)
            hints = model.hints(mentions, states, hint_features(self.facts, asked, words, batch))
            tags = list(model.tagger(states, hints))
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
