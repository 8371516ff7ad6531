"""Scores pairs of spans from both ends, given a way to ask about one. Spans are named by their index."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from ...configuration.corefqa import CorefQAConfig
from ..layers.blocks import rows
from ..layers.links import Links

_DOUBT = 3.0  # a one-way score further from 0 is seldom overturned, so it is not worth an extra query


@dataclass(frozen=True)
class Answers:
    """What one query says of the spans that it read."""

    spans: Tensor  # [spans]
    scores: Tensor  # [spans]


Ask = Callable[[list[int]], Iterable[Answers]]
AskBack = Callable[[list[tuple[int, int]]], Iterable[Answers]]  # about each pair's second, where its first is


def score_edges(
    queries: list[int], is_query: Tensor, priors: Tensor, ask: Ask, ask_back: AskBack, config: CorefQAConfig, count: int
) -> Links:
    """Each query's `count` best answers, before or after it. `is_query` and `priors` are [spans]."""
    kept: list[Answers] = []
    heard: dict[tuple[int, int], tuple[Tensor, int]] = {}  # by (query, answer): scores, and the answer's place there
    for query, answers in zip(queries, ask(queries), strict=True):
        kept.append(_best(answers, query, count))
        _remember(heard, query, answers, is_query[answers.spans])
    if config.bidirectional:
        pairs = [
            (query, answer)
            for query, answers in zip(queries, kept, strict=True)
            for answer in _worth_checking(query, answers, is_query, priors, config.max_backward_queries)
            if (answer, query) not in heard
        ]
        for (query, answer), answers in zip(pairs, ask_back(pairs), strict=True):
            _remember(heard, answer, answers, answers.spans == query)
    width = max((len(answers.spans) for answers in kept), default=0)
    candidates = torch.zeros(len(queries), width, dtype=torch.long, device=priors.device)
    table = priors.new_full(candidates.shape, -torch.inf)
    for row, (query, answers) in enumerate(zip(queries, kept, strict=True)):
        scores = _both_ways(query, answers, heard) if config.bidirectional else answers.scores
        candidates[row, : len(scores)] = answers.spans
        table[row, : len(scores)] = priors[query] + rows(priors, answers.spans) + scores
    return Links(candidates, table)


def _best(answers: Answers, query: int, count: int) -> Answers:
    others = answers.spans != query
    best = answers.scores[others].topk(min(count, int(others.sum())))
    return Answers(answers.spans[others][best.indices], best.values)


def _remember(heard: dict[tuple[int, int], tuple[Tensor, int]], query: int, answers: Answers, wanted: Tensor) -> None:
    scores = answers.scores[wanted]
    heard.update(((query, span), (scores, place)) for place, span in enumerate(answers.spans[wanted].tolist()))


def _worth_checking(query: int, answers: Answers, is_query: Tensor, priors: Tensor, limit: int | None) -> Sequence[int]:
    """Under a limit, only the most doubtful of the answers that have no query of their own."""
    if limit is None:
        return answers.spans.tolist()
    certainty = (priors[query] + priors[answers.spans] + answers.scores).abs()
    doubtful = ~is_query[answers.spans] & (certainty < _DOUBT)
    return answers.spans[doubtful][certainty[doubtful].argsort()[:limit]].tolist()


def _both_ways(query: int, answers: Answers, heard: dict[tuple[int, int], tuple[Tensor, int]]) -> Tensor:
    """The mean of the two directions. An answer that never read the query keeps its one score."""
    found = [heard.get((span, query), (answers.scores, place)) for place, span in enumerate(answers.spans.tolist())]
    return (answers.scores + torch.stack([scores[place] for scores, place in found])) / 2 if found else answers.scores
