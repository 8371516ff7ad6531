"""The config of span-based entity coreference."""

from dataclasses import field
from typing import ClassVar, Literal

from .base import Need
from .entities import EntityCorefConfig
from .errors import AnaphorError

SMALLEST_PART = 512

_NEEDS: list[Need] = [
    Need("end_to_end", [True], "mention_prior", ["logit"], "links reach the detector only through its logits"),
    Need("end_to_end", [True], "proposal_threshold", [0], "no span would pass a threshold at first"),
    Need(
        "end_to_end",
        [True],
        "mention_detector",
        ["start_end", "feed_forward", "enumeration"],
        "a tagger learns from tags, not from links",
    ),
    Need("linker", ["entities"], "pair_scorer", ["feed_forward"], "nothing else scores an entity"),
    Need("linker", ["entities"], "higher_order", ["none"], "it scores each mention once"),
    Need("linker", ["entities"], "link_loss", ["latest_entity", "marginal_likelihood"], "it has no pairs of mentions"),
    Need("linker", ["entities"], "cluster_decoder", ["cluster_sum", "best_antecedent"], "it has no pairs of mentions"),
    Need(
        "pair_scorer", ["none"], "antecedent_pruner", ["bilinear", "coarse_to_fine"], "nothing else would score a pair"
    ),
    Need("pair_scorer", ["none"], "higher_order", ["none"], "only the pair scorer reads the refined vectors"),
    Need(
        "cluster_decoder",
        ["greedy_grouping"],
        "link_loss",
        ["pair_classification"],
        "it needs a yes or no for each pair",
    ),
]


class SpanCorefConfig(EntityCorefConfig):
    """Picks the method for each step of `SpanCorefModel`, and holds its sizes and thresholds.

    Its arguments are the fields below and those of its base classes, by keyword.

    Example:
        >>> model = SpanCorefModel(SpanCorefConfig(mention_detector="bio", head_size=128))
    """

    model_type = "anaphor-span"
    model_classes: ClassVar[dict[str, str]] = {"AutoModel": "SpanCorefModel"}
    resolver_class: ClassVar[str] = "SpanResolver"
    needs: ClassVar[list[Need]] = _NEEDS

    end_to_end: bool = False  # the detector learns from the links' loss alone
    standardizes_tokens: bool = False  # whether the encoder's vectors are centred and scaled for the heads
    mention_encoder: Literal["head_word", "attention", "start_end"] = "head_word"
    linker: Literal["antecedents", "entities"] = "antecedents"
    pair_scorer: Literal["feed_forward", "none"] = "feed_forward"
    link_loss: Literal["marginal_likelihood", "latest_entity", "pair_classification"] = "marginal_likelihood"
    cluster_decoder: Literal["cluster_sum", "best_antecedent", "greedy_grouping"] = "cluster_sum"
    entity_memory: bool = True  # whether `cluster_sum` heeds names, genders and speakers
    words_per_part: int = 4096  # a longer document is read part by part
    word_tags: list[str] = field(default_factory=list)  # what its word tagger tells apart; none if it has no tagger
    entity_types: list[str] = field(default_factory=list)  # the same, of its entity tagger

    # For the linker of antecedents.
    antecedent_pruner: Literal["coarse_to_fine", "bilinear", "nearest"] = "coarse_to_fine"
    max_antecedents: int = 40
    max_antecedent_distance: int = 4096  # mentions; it keeps time linear in the text
    higher_order: Literal[
        "none", "attended_antecedent", "entity_equalization", "span_clustering", "cluster_merging"
    ] = "none"
    higher_order_depth: int = 2  # times that pairs are scored

    # For greedy grouping: what a third mention adds to a pair if it is linked to both, and takes if to only one.
    agreement_reward: float = 0.8
    dispute_penalty: float = 0.8

    # For the linker of entities, in words: how often it forgets, and how long ago what it keeps was last seen.
    segment_words: int = 400
    singleton_lifetime: int = 600
    entity_lifetime: int = 1200

    @property
    def decodes_by_memory(self) -> bool:
        return self.entity_memory and self.cluster_decoder == "cluster_sum"

    @property
    def refinements(self) -> int:
        return 0 if self.higher_order in ("none", "cluster_merging") else self.higher_order_depth - 1

    def check(self) -> None:
        super().check()
        if self.words_per_part < SMALLEST_PART:
            raise AnaphorError(f"words_per_part is {self.words_per_part}, but must be at least {SMALLEST_PART}")
