"""Writes Label Studio tasks, with the clusters as predictions for an annotator to correct."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from ..text.document import Document
from .compression import uncompressed_name
from .files import is_stream
from .label_studio_tasks import ID_FIELD
from .replacing import replacing
from .standoff import COREFERENCE, MENTION, chain_links

LABELLING_CONFIG = f"""\
<View>
  <Style>.htx-text {{ white-space: pre-wrap; }}</Style>
  <Relations>
    <Relation value="{COREFERENCE}"/>
  </Relations>
  <Labels name="label" toName="text">
    <Label value="{MENTION}"/>
  </Labels>
  <Text name="text" value="$text"/>
</View>
"""


def format_task(document: Document, scores: Sequence[float] = ()) -> str:
    """One line of JSON. There is a score for each mention, cluster after cluster, or for none."""
    regions: list[dict[str, Any]] = [
        {
            "id": f"m{number}",
            "type": "labels",
            "from_name": "label",
            "to_name": "text",
            "value": {"start": start, "end": end, "text": document.text[start:end], "labels": [MENTION]},
        }
        for number, (start, end) in enumerate(chain.from_iterable(document.clusters), start=1)
    ]
    for region, score in zip(regions, scores, strict=False):
        region["score"] = score
    relations = [
        {
            "type": "relation",
            "from_id": f"m{later}",
            "to_id": f"m{earlier}",
            "direction": "right",
            "labels": [COREFERENCE],
        }
        for later, earlier in chain_links(document.clusters)
    ]
    prediction: dict[str, Any] = {"model_version": "anaphor", "result": regions + relations}
    if scores:
        prediction["score"] = round(fmean(scores), 4)
    data = {"text": document.text} | ({ID_FIELD: document.id} if document.id else {})
    return json.dumps({"data": data, "predictions": [prediction]}, ensure_ascii=False) + "\n"


def as_array(tasks: Iterable[str]) -> Iterator[str]:
    """Label Studio imports one JSON array, and not JSON lines."""
    yield "["
    for index, task in enumerate(tasks):
        yield (",\n" if index else "\n") + task.rstrip("\n")
    yield "\n]\n"


def write_labelling_config(tasks_path: str | Path) -> None:
    """`tasks.config.xml` beside `tasks.json`. One that is there already may have been edited, and stays."""
    path = uncompressed_name(tasks_path).with_suffix(".config.xml")
    if not is_stream(tasks_path) and not path.exists():
        with replacing(path) as file:
            file.write(LABELLING_CONFIG)
