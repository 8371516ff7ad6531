"""The decoders that a span model's `cluster_decoder` can name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from ...runtimes.steps.links import LinkScores
from ..clusters import Decoded
from .antecedents import best_antecedent, cluster_sum, follow_links
from .grouping import group_greedily

if TYPE_CHECKING:
    from ....configuration.span import SpanCorefConfig

# Takes the scores, and the clusters of the first so many mentions, which are settled.
LinkDecoder = Callable[[LinkScores, Sequence[int]], Decoded]


def link_decoder(config: "SpanCorefConfig") -> LinkDecoder:
    decoders: dict[str, LinkDecoder] = {
        "best_antecedent": partial(follow_links, choose=best_antecedent),
        "cluster_sum": partial(follow_links, choose=cluster_sum),
        "greedy_grouping": partial(group_greedily, reward=config.agreement_reward, penalty=config.dispute_penalty),
    }
    return decoders[config.cluster_decoder]
