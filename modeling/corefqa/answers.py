"""Tags the words that a query read as B, I or O, and scores spans as its answers."""

from torch import Tensor, nn
from torch.nn import functional

from ..layers.blocks import BoundaryScorer, log_odds, ranges, rows
from ..layers.taggers import BEGIN, INSIDE, OUTSIDE


class Tagger(nn.Module):
    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Dropout(dropout), nn.Linear(input_size, size))
        self.output = nn.Linear(size, 3)

    def forward(self, states: Tensor, hints: Tensor | float = 0.0) -> Tensor:
        """Log-probabilities [words, 3]; with `hints` [mentions, words, size], for each mention."""
        logits = self.output((self.hidden(states) + hints).relu()).float()
        return (logits + logits.new_tensor([4, 0, 0])).log_softmax(-1)  # few words are in an answer


class BioScorer(nn.Module):
    """The mean log-probability of B, then I, over a span (Wu et al. 2020). It is never positive."""

    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()

    def forward(self, states: Tensor, tags: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        """[spans], whose `starts` and `ends` index the words that were read."""
        return (rows(tags[:, BEGIN], starts) + _inside_sum(tags, starts, ends)) / (ends - starts + 1)


class BioOddsScorer(BioScorer):
    """The same against O, which lets the reader itself outvote having no answer."""

    def forward(self, states: Tensor, tags: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        return super().forward(states, tags - tags[:, OUTSIDE, None], starts, ends)


class BoundedBioScorer(BioScorer):
    """Log-odds that an answer begins, goes on and ends with the span, so that "her" is not taken for "her sister"."""

    def forward(self, states: Tensor, tags: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        stops = functional.pad(tags[1:, OUTSIDE].logaddexp(tags[1:, BEGIN]), (0, 1))  # [words] the next is not I
        goes_on = _inside_sum(tags, starts, ends) / (ends - starts).clamp(min=1)
        is_answer = (rows(tags[:, BEGIN], starts) + goes_on + rows(stops, ends)).clamp(max=-1e-6)
        return log_odds(is_answer)


class SpanScorer(BoundaryScorer):
    """A network over the span's first and last word, as in the authors' code."""

    def forward(self, states: Tensor, tags: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
        return self.score(rows(self.start(states), starts), rows(self.end(states), ends))


def _inside_sum(tags: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    """Word by word, since differences of a running total lose their digits over a book."""
    spans, words = ranges(starts + 1, ends - starts)  # [inside words]
    return tags.new_zeros(len(starts)).index_add(0, spans, rows(tags[:, INSIDE], words))


def tagged_words(tags: Tensor) -> list[int]:
    """Which of the words read answer a question that is known to have an answer."""
    best = tags.argmax(1).tolist()
    best[int(tags[:, BEGIN].argmax())] = BEGIN
    found: list[int] = []
    for word, tag in enumerate(best):
        if tag == BEGIN or (tag == INSIDE and found[-1:] == [word - 1]):
            found.append(word)
    return found


ANSWER_SCORERS = {"bio_bounded": BoundedBioScorer, "bio": BioScorer, "bio_odds": BioOddsScorer, "span": SpanScorer}
