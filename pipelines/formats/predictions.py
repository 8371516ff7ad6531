"""Finds a system's clusters in records that hold the gold ones too."""

import re
from collections.abc import Iterable, Mapping

from ...configuration.errors import AnaphorError

# `predicted_clusters` in e2e-coref; its successors have `pred_clusters`, `clusters_pred`, `sys_clusters` and more.
_PREDICTED = re.compile(r"(pred[a-z]*|sys|system|response)_clusters|clusters_(pred[a-z]*|sys|system)|predictions?")


def predicted_field(records: Iterable[object]) -> str:
    """The field that holds the predictions. One serves for all records, so that none can fall back on its gold."""
    mappings = [record for record in records if isinstance(record, Mapping)]
    names = sorted({name for record in mappings for name, value in record.items() if _is_predicted(name, value)})

    def has_our_clusters(name: str) -> bool:
        return any(are_pipeline_clusters(record.get(name)) for record in mappings)

    # `anaphor predict` replaces `clusters`, and carries along what another system wrote beside them.
    if not names or (has_our_clusters("clusters") and not any(map(has_our_clusters, names))):
        return "clusters"
    if len(names) > 1:
        raise AnaphorError(f"the records have {' and '.join(map(repr, names))}; keep only the one to be scored")
    return names[0]


def _is_predicted(name: str, value: object) -> bool:
    holds_clusters = isinstance(value, list) and any(isinstance(cluster, list | Mapping) for cluster in value)
    return bool(_PREDICTED.fullmatch(name)) and (holds_clusters or "clusters" in name)


def are_pipeline_clusters(clusters: object) -> bool:
    if not isinstance(clusters, list):
        return False
    return any(isinstance(cluster, Mapping) and "representative" in cluster for cluster in clusters)


def with_clusters_from(record: object, field: str) -> object:
    """The record with that field as its `clusters`."""
    if field == "clusters" or not isinstance(record, Mapping):
        return record
    if record.get(field) is None:
        raise AnaphorError(f"the record has no {field!r}, which is where this file keeps its predictions")
    return {**record, "clusters": record[field]}
