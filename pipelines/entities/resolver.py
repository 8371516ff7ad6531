"""From requests to their entities: what the families of entity models share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import groupby, repeat
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from ...modeling.batch import DocumentBatch
from ..features.words import Featurizer
from ..runtimes.interface import Runtime
from ..text.requests import Request
from .calibration import calibrated
from .clusters import Cluster
from .evidence import Evidence
from .known_names import KnownNames
from .request_batch import RequestBatch
from .results import Prediction
from .titles import with_title

if TYPE_CHECKING:
    from ...configuration.entities import EntityCorefConfig

# By the name that a config's `resolver_class` gives. Each enters itself, so remote code needs only its own family's.
RESOLVERS: dict[str, type["Resolver"]] = {}


class Resolver(ABC):
    """Featurises requests, asks a runtime for scores, and decodes them. A subclass does so for one family."""

    featurizer_class: ClassVar[type[Featurizer]] = Featurizer

    def __init_subclass__(cls) -> None:
        RESOLVERS[cls.__name__] = cls

    def __init__(
        self,
        config: "EntityCorefConfig",
        featurizer: Featurizer,
        runtime: Runtime,
        scheme: str,
        with_evidence: bool = False,
        known: KnownNames | None = None,
    ) -> None:
        self.config = config
        self.featurizer = featurizer
        self.runtime = runtime
        self.scheme = scheme
        self.with_evidence = with_evidence
        self.known = known
        self.link_bias = config.link_biases.get(scheme, 0.0)

    @property
    def entity_types(self) -> list[str]:
        """Those that the model tells apart."""
        return []

    def resolve(self, requests: Sequence[Request], singletons: bool) -> list[Prediction]:
        """Each document stands alone."""
        return [each for batch in self._batches(requests) for each in self._predictions(batch, singletons)]

    @abstractmethod
    def _find_clusters(self, batch: RequestBatch, singletons: bool) -> tuple[list[Cluster], Evidence | None]:
        """For a batch with words. If it has queries, the clusters are one for each."""

    def _is_read_alone(self, request: Request) -> bool:
        return False

    def _batches(self, requests: Sequence[Request]) -> Iterator[RequestBatch]:
        def kind(request: Request) -> tuple[bool, bool, bool]:
            return self._is_read_alone(request), request.mentions is None, request.query is None

        for (is_read_alone, _, _), alike in groupby(requests, key=kind):
            if is_read_alone:
                yield from (RequestBatch([request]) for request in alike)
            else:
                yield RequestBatch(list(alike))

    def _predictions(self, batch: RequestBatch, singletons: bool) -> list[Prediction]:
        if not batch.has_words:
            return batch.predictions([], None, singletons)
        clusters, evidence = self._find_clusters(batch, singletons)
        if not batch.given_spans:  # the weights were fitted on mentions that the model found itself
            clusters = calibrated(clusters, self.config.score_weights.get(self.scheme))
        predictions = batch.predictions(clusters, evidence, singletons, self.entity_types)
        return list(map(with_title, batch.requests, predictions, repeat(singletons)))

    def _arrays(self, batch: RequestBatch) -> DocumentBatch[np.ndarray]:
        return self.featurizer.collate([self.featurizer.encode(document) for document in batch.documents])

    def _worth_keeping(self, clusters: list[Cluster], singletons: bool) -> list[Cluster]:
        """With `singletons`, those that are likely enough to be a mention stay."""
        threshold = self.config.singleton_thresholds.get(self.scheme, 0.5)
        return [cluster for cluster in clusters if len(cluster) > 1 or (singletons and cluster[0].score >= threshold)]
