"""The config of coreference as question answering."""

from typing import ClassVar, Literal

from .base import Need
from .errors import AnaphorError
from .span import SpanCorefConfig

QUERY_SPECIAL_TOKENS = 4  # the most that a tokenizer puts around a pair
_SHORTEST_PART = 4
_MOST_RIVALS = 8  # the first, head and last word of each are read whatever their length, and must fit the encoder
_ASKED_AGAIN = "an answer is scored as the first pass scores a pair"


class CorefQAConfig(SpanCorefConfig):
    """Picks the method for each step of `CorefQAModel`. A limit of None gives the paper's full form.

    Its arguments are the fields below and those of its base classes, by keyword. Those of a span model count only
    with `first_pass`.

    Example:
        >>> model = CorefQAModel(CorefQAConfig(max_query_windows=None, hints=False))
    """

    model_type = "anaphor-corefqa"
    model_classes: ClassVar[dict[str, str]] = {"AutoModel": "CorefQAModel"}
    resolver_class: ClassVar[str] = "CorefQAResolver"
    needs: ClassVar[list[Need]] = [
        *SpanCorefConfig.needs,
        Need("reads_running_text", [True], "model_type", ["anaphor-span"], "a query needs each word's own tokens"),
        Need("first_pass", [True], "linker", ["antecedents"], _ASKED_AGAIN),
        Need("first_pass", [True], "pair_scorer", ["feed_forward"], _ASKED_AGAIN),
        Need("first_pass", [True], "antecedent_pruner", ["coarse_to_fine", "bilinear"], _ASKED_AGAIN),
        Need("first_pass", [True], "higher_order", ["none"], _ASKED_AGAIN),
        Need("cluster_decoder", ["best_edge"], "first_pass", [False], "a first pass links only to earlier mentions"),
        Need("asks", [False], "first_pass", [True], "nothing else would link mentions"),
    ]

    window_size: int = 204
    max_query_tokens: int = 40  # of a window, markers included; the rest is context
    proposal_threshold: float = 0.3

    first_pass: bool = False  # whether a span model ranks antecedents first, so that only its doubts are asked about
    asks: bool = True  # without queries, the first pass stands
    least_doubt: float = 0.1  # that is worth a query: the probability that a mention's best choice is wrong
    queries_per_word: float = 0.03  # at most; it bounds the time
    max_rivals: int = 3  # entities that a query chooses among
    max_excerpt_tokens: int = 128  # around a mention and its rivals
    answer_weight: float = 0.5  # of the answers' scores, against the first pass's; tuned on dev

    # Without a first pass, each proposal is asked about, as in the paper.
    max_query_windows: int | None = 2  # that one query reads; it keeps time linear in the text
    hints: bool = True  # the answer head also compares the mention with each word; the paper's does not
    answer_scorer: Literal["bio_bounded", "bio", "bio_odds", "span"] = "bio_bounded"
    answer_threshold: float = 0.01  # the mention probability that a span needs to be an answer
    max_answers: int = 20  # kept for each query: the paper's C
    bidirectional: bool = True
    max_backward_queries: int | None = 2  # for each query, on answers that were not proposed
    link_loss: Literal["marginal_likelihood"] = "marginal_likelihood"
    cluster_decoder: Literal["cluster_sum", "best_antecedent", "best_edge"] = "cluster_sum"  # type: ignore[assignment]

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
        if self.first_pass and self.max_excerpt_tokens > self.context_size:
            raise AnaphorError(
                f"max_excerpt_tokens is {self.max_excerpt_tokens}, but a window has only {self.context_size} "
                "beside the query"
            )
        if self.max_rivals > _MOST_RIVALS:
            raise AnaphorError(f"max_rivals is {self.max_rivals}, but must be at most {_MOST_RIVALS}")
