"""The config of span-based entity coreference."""

from typing import ClassVar, Literal

from .entities import EntityCorefConfig


class SpanCorefConfig(EntityCorefConfig):
    """Picks the method for each step of `SpanCorefModel`, and holds its sizes and thresholds."""

    model_type = "anaphor-span"
    model_classes: ClassVar[dict[str, str]] = {"AutoModel": "SpanCorefModel"}

    antecedent_pruner: Literal["coarse_to_fine", "nearest"] = "coarse_to_fine"
    max_antecedents: int = 40
    max_antecedent_distance: int = 4096  # mentions; it keeps time linear in the text
    pair_scorer: Literal["feed_forward"] = "feed_forward"
    cluster_decoder: Literal["cluster_sum", "best_antecedent"] = "cluster_sum"
