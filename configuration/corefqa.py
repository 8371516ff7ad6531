"""The config of coreference as question answering."""

from typing import ClassVar, Literal

from .base import Need
from .entities import EntityCorefConfig
from .errors import AnaphorError

QUERY_SPECIAL_TOKENS = 4  # the most that a tokenizer puts around a pair
_SHORTEST_PART = 4


class CorefQAConfig(EntityCorefConfig):
    """Picks the method for each step of `CorefQAModel`. A limit of None gives the paper's full form.

    Its arguments are the fields below and those of its base classes, by keyword.

    Example:
        >>> model = CorefQAModel(CorefQAConfig(max_query_windows=None, hints=False))
    """

    model_type = "anaphor-corefqa"
    model_classes: ClassVar[dict[str, str]] = {"AutoModel": "CorefQAModel"}
    resolver_class: ClassVar[str] = "CorefQAResolver"
    needs: ClassVar[list[Need]] = [
        Need("reads_running_text", [True], "model_type", ["anaphor-span"], "a query needs each word's own tokens")
    ]

    window_size: int = 204
    max_query_tokens: int = 40  # of a window, markers included; the rest is context
    proposal_threshold: float = 0.3

    max_query_windows: int | None = 2  # that one query reads; it keeps time linear in the text
    hints: bool = True  # the answer head also compares the mention with each word; the paper's does not
    answer_scorer: Literal["bio_bounded", "bio", "bio_odds", "span"] = "bio_bounded"
    answer_threshold: float = 0.01  # the mention probability that a span needs to be an answer
    max_answers: int = 20  # kept for each query: the paper's C
    bidirectional: bool = True
    max_backward_queries: int | None = 2  # for each query, on answers that were not proposed
    link_loss: Literal["marginal_likelihood"] = "marginal_likelihood"
    cluster_decoder: Literal["cluster_sum", "best_antecedent", "best_edge"] = "cluster_sum"

    @property
    def context_size(self) -> int:
        """The tokens of text in a window."""
        return self.window_size - self.max_query_tokens - QUERY_SPECIAL_TOKENS

    def check(self) -> None:
        super().check()
        if min(self.max_query_tokens, self.context_size) < _SHORTEST_PART:
            raise AnaphorError(
                f"max_query_tokens is {self.max_query_tokens}, but with a window_size of {self.window_size} it must "
                f"be from {_SHORTEST_PART} to {self.window_size - QUERY_SPECIAL_TOKENS - _SHORTEST_PART}"
            )
