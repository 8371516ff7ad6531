"""The config of event coreference."""

from dataclasses import field
from typing import ClassVar, Literal

from .base import AnaphorConfig, Need
from .errors import AnaphorError, unknown_name

TASKS = ("triggers", "entities", "attributes", "arguments", "event_links", "entity_links")
ROLES = ("arg0", "arg1", "time", "location")
_METRIC_LOSSES = ["pairwise_attraction", "cosent"]


class EventCorefConfig(AnaphorConfig):
    """Picks the method for each step of `EventCorefModel`, and holds its sizes and thresholds.

    Its arguments are the fields below and those of its base classes, by keyword.

    Example:
        >>> model = EventCorefModel(EventCorefConfig(pair_scorer="cosine", link_loss="cosent"))
    """

    model_type = "anaphor-event"
    model_classes: ClassVar[dict[str, str]] = {"AutoModel": "EventCorefModel"}
    pipeline_classes: ClassVar[dict[str, str]] = {"event-coreference": "EventCoreferencePipeline"}
    needs: ClassVar[list[Need]] = [
        Need("link_loss", _METRIC_LOSSES, "pair_scorer", ["cosine"], "it trains only the angles between vectors"),
        Need("link_loss", ["centroid_attraction"], "pair_scorer", ["distance"], "it trains only their distances"),
        Need("cluster_decoder", ["ward"], "pair_scorer", ["distance"], "Ward's linkage needs Euclidean distances"),
        Need("pair_scorer", ["distance", "cosine"], "consistency", [False], "its scores are not on a penalty's scale"),
        Need(
            "argument_use",
            ["features", "slots"],
            "pair_scorer",
            ["similarities", "feed_forward"],
            "no other scorer takes features",
        ),
        Need(
            "entities_alike",
            [True],
            "pair_scorer",
            ["similarities", "feed_forward"],
            "the other scorers are made for triggers",
        ),
    ]

    # From the training data: the triggers' types, and the values of their other labels, such as realis.
    types: list[str] = field(default_factory=lambda: ["event"])
    attributes: dict[str, list[str]] = field(default_factory=dict)
    training_clusters: int = 1  # the classes of `pairwise_attraction`: one for each cluster, and one for singletons

    mention_detector: Literal["start_end", "feed_forward", "enumeration", "bio", "io", "start_lengths"] = "start_end"
    max_mention_width: int = 10  # words
    mentions_per_word: float = 0.3  # at most so many triggers, and as many entities

    joint: bool = True  # whether the links' losses reach the encoder
    event_encoder: Literal["pooled", "roles", "graph", "dense_graph"] = "pooled"
    pair_scorer: Literal["similarities", "fillers", "feed_forward", "gate", "interaction", "cosine", "distance"] = (
        "similarities"
    )
    argument_use: Literal["none", "constraint", "features", "slots"] = "none"
    consistency: bool = False
    link_loss: Literal[
        "pair_classification",
        "marginal_likelihood",
        "max_margin",
        "pairwise_attraction",
        "centroid_attraction",
        "cosent",
    ] = "pair_classification"
    cluster_decoder: Literal["average_linkage", "ward", "best_antecedent"] = "average_linkage"
    entities_alike: bool = False  # whether entities get the events' scorer, loss and decoder, or the default ones
    separates_conflicts: bool = True  # whether the pipeline keeps apart events whose names, places or dates conflict
    rounds: int = 1  # times that entities, and then events, are clustered
    loss_weights: dict[str, float] = field(default_factory=dict)  # by task; 1 for any other

    head_size: int = 128
    head_dropout: float = 0.2
    view_size: int | None = None  # the size at which two mentions' vectors are compared; by default the encoder's
    max_topic_words: int = 30_000  # the most that are read at once; it limits no link

    # Tuned on dev.
    trigger_threshold: float = 0.5
    topic_threshold: float = 0.5  # two documents that are less alike than this count against a link
    event_threshold: float = 0.5  # the probability that makes a link
    entity_threshold: float = 0.5

    def check(self) -> None:
        super().check()
        for name in ("trigger_threshold", "event_threshold", "entity_threshold"):
            if not 0 < getattr(self, name) < 1:
                raise AnaphorError(f"{name} must lie between 0 and 1, not {getattr(self, name)!r}")
        for name in self.loss_weights.keys() - set(TASKS):
            raise unknown_name("task in loss_weights", name, TASKS)

    @property
    def trigger_labels(self) -> dict[str, list[str]]:
        """In the order of the weights, which saving a config would not keep."""
        return {"type": self.types} | dict(sorted(self.attributes.items()))

    @property
    def needs_parse(self) -> bool:
        return self.event_encoder in ("graph", "dense_graph")

    @property
    def events_need_entities(self) -> bool:
        """Whether linking events reads the links between entities."""
        return self.argument_use != "none" or self.consistency or self.needs_parse
