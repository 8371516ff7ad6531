"""The config of span-based entity coreference."""

from typing import ClassVar, Literal

from .entities import EntityCorefConfig
from .errors import AnaphorError

SMALLEST_PART = 512


class SpanCorefConfig(EntityCorefConfig):
    """Picks the method for each step of `SpanCorefModel`, and holds its sizes and thresholds."""

    model_type = "anaphor-span"
    model_classes: ClassVar[dict[str, str]] = {"AutoModel": "SpanCorefModel"}

    antecedent_pruner: Literal["coarse_to_fine", "nearest"] = "coarse_to_fine"
    max_antecedents: int = 40
    max_antecedent_distance: int = 4096  # mentions; it keeps time linear in the text
    pair_scorer: Literal["feed_forward"] = "feed_forward"
    cluster_decoder: Literal["cluster_sum", "best_antecedent"] = "cluster_sum"
    words_per_part: int = 4096  # a longer document is read part by part

    def check(self) -> None:
        super().check()
        if self.words_per_part < SMALLEST_PART:
            raise AnaphorError(f"words_per_part is {self.words_per_part}, but must be at least {SMALLEST_PART}")
