"""Asks a model's reader about the spans of one batch."""

from collections.abc import Iterator
from typing import Any

import torch
from torch import Tensor

from ..entities import SchemeHead
from ..layers.linker import Links
from ..layers.mentions import Mentions
from .answers import tagging_loss
from .edges import Answers, score_edges
from .queries import Context


class Linker:
    """With `clusters` [spans], each reading adds to `tagging_losses`: pruned answers get no other gradient."""

    def __init__(
        self, model: Any, context: Context, spans: Mentions, head: SchemeHead, clusters: Tensor | None = None
    ) -> None:
        self.model, self.context, self.spans, self.head, self.clusters = model, context, spans, head, clusters
        self.bounds: list[tuple[int, int]] = list(zip(spans.starts.tolist(), spans.ends.tolist(), strict=True))
        self.tagging_losses: list[Tensor] = []

    def link(self, asked: Tensor, proposed: Tensor, whole_cluster: bool = False) -> Links:
        """For `whole_cluster`, a query reads all its document and keeps every answer."""
        config, context, bounds = self.context.config, self.context, self.bounds
        windows = context.windows_for(self.spans, None if whole_cluster else config.max_query_windows)

        def ask(queries: list[int]) -> Iterator[Answers]:
            return self._answers([(query, windows[query]) for query in queries])

        def ask_back(pairs: list[tuple[int, int]]) -> Iterator[Answers]:
            return self._answers([(to, [context.window_between(bounds[by], bounds[to])]) for by, to in pairs])

        count = len(bounds) if whole_cluster else config.max_answers
        return score_edges(asked.tolist(), proposed, self.spans.priors, ask, ask_back, config, count)

    def _answers(self, asked: list[tuple[int, list[range]]]) -> Iterator[Answers]:
        model = self.model
        queries = [self.context.about(*self.bounds[span], windows) for span, windows in asked]
        for (span, _), reading in zip(asked, model.reader.answer(model.encoder, self.context, queries), strict=True):
            states = reading.states + self.head.embedding
            tags = model.tagger(states)  # [words, 3]
            if self.clusters is not None:
                members = ((self.clusters == self.clusters[span]) & (self.clusters > 0)).nonzero()[:, 0].tolist()
                answers = [self.bounds[member] for member in members if member != span]
                self.tagging_losses.append(tagging_loss(tags, reading.words, answers))
            spans, starts, ends = spans_within(self.spans, reading.words)
            yield Answers(spans, model.answer_scorer(states, tags, starts, ends))


def spans_within(spans: Mentions, words: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The spans that lie wholly in some rising `words`, and where there they start and end."""
    firsts = torch.searchsorted(spans.starts, words)
    counts = torch.searchsorted(spans.starts, words, right=True) - firsts  # [words] spans that start at each
    starts = torch.repeat_interleave(counts)
    found = torch.arange(len(starts), device=words.device) + (firsts + counts - counts.cumsum(0))[starts]
    ends = (starts + spans.ends[found] - spans.starts[found]).clamp(max=len(words) - 1)
    whole = (words[ends] == spans.ends[found]) & (ends - starts == spans.ends[found] - spans.starts[found])
    return found[whole], starts[whole], ends[whole]
