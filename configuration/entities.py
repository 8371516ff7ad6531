"""What the configs of entity coreference share."""

from dataclasses import field
from typing import ClassVar, Literal

from .base import AnaphorConfig


class EntityCorefConfig(AnaphorConfig):
    """How mentions are found, and the thresholds. A family adds how they are linked."""

    pipeline_classes: ClassVar[dict[str, str]] = {"coreference": "CoreferencePipeline"}
    resolver_class: ClassVar[str]

    # Each scheme is one corpus's idea of a mention and has its own detector. The first is the default.
    schemes: list[str] = field(default_factory=lambda: ["ontonotes"])

    separates_paragraphs: bool = False  # whether the encoder reads its separator token between two of them
    reads_running_text: bool = False  # whether words are tokenised together, as they were typed, and not one by one

    mention_detector: Literal["start_end", "feed_forward", "enumeration", "bio", "io", "start_lengths"] = "start_end"
    max_mention_width: int = 40  # words
    proposal_threshold: float = 0.1  # the mention probability that a span needs to reach the linker
    mentions_per_word: float = 0.6  # at most this many proposals: the papers' λ
    may_cross: bool = True  # whether proposals may overlap without nesting
    mention_prior: Literal["log_probability", "logit"] = "log_probability"

    head_size: int = 256
    head_dropout: float = 0.2

    # By scheme, tuned on dev: the mention probability that keeps a singleton, and a score added to each link.
    singleton_thresholds: dict[str, float] = field(default_factory=dict)
    link_biases: dict[str, float] = field(default_factory=dict)
    score_weights: dict[str, list[float]] = field(default_factory=dict)  # by scheme: what calibrates the scores
