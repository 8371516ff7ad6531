"""The scorer as an `evaluate` metric."""

from collections.abc import Iterable, Mapping
from typing import Any

import datasets
import evaluate

# Absolute, because `evaluate` runs a copy of this file from its own cache.
from anaphor.pipelines.formats.predictions import predicted_field, with_clusters_from
from anaphor.training.metrics import score_clusters
from anaphor.training.metrics.overlaps import Clusters

_Document = Mapping[str, Any] | Clusters  # a result of the pipeline, or bare clusters

_INPUTS = """
Args:
    predictions: for each document, a list of clusters of [start, end], or a result of the pipeline.
    references: the right clusters of the same documents, in either form and the same unit of offsets.
    singletons: False drops one-mention clusters from both sides.
Returns:
    muc, b_cubed, ceaf_m, ceaf_e, blanc, lea, mentions: each a dict of recall, precision and f1, from 0 to 1.
    conll: the mean F1 of muc, b_cubed and ceaf_e.
"""


class Coreference(evaluate.Metric):
    """MUC, B-cubed, CEAF, BLANC, LEA, mention F1 and CoNLL F1, summed over a corpus."""

    def _info(self) -> evaluate.MetricInfo:
        clusters = datasets.List(datasets.List(datasets.List(datasets.Value("int64"), length=2)))
        return evaluate.MetricInfo(
            description=self.__doc__,
            citation="",
            inputs_description=_INPUTS,
            features=datasets.Features({"predictions": clusters, "references": clusters}),
        )

    def add(self, *, prediction: _Document, reference: _Document) -> None:
        """Adds one document."""
        self.add_batch(predictions=[prediction], references=[reference])

    def add_batch(self, *, predictions: Iterable[_Document], references: Iterable[_Document]) -> None:
        """Adds several documents."""
        predictions = list(predictions)
        field = predicted_field(predictions)
        responses = [_spans(with_clusters_from(document, field)) for document in predictions]
        super().add_batch(predictions=responses, references=list(map(_spans, references)))

    def _compute(
        self, predictions: list[Clusters], references: list[Clusters], singletons: bool = True
    ) -> dict[str, Any]:
        return score_clusters(references, predictions, singletons=singletons)


def _spans(document: Any) -> list[list[list[int]]]:
    """Plain lists, which is all that `evaluate` can store between batches."""
    return [
        [[mention["start"], mention["end"]] for mention in cluster["mentions"]]
        if isinstance(cluster, Mapping)
        else [list(mention) for mention in cluster]
        for cluster in (document["clusters"] if isinstance(document, Mapping) else document)
    ]
