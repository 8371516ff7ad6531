"""The two shapes of Label Studio's tasks, JSON and JSON-MIN, as one checked `Task`."""

from collections.abc import Mapping
from typing import Any, TypeGuard

from pydantic import AliasChoices, BaseModel, Field, StrictInt, ValidationError

from ...configuration.errors import AnaphorError
from .json_lines import invalid_part

ID_FIELD = "document_id"  # in a task's data: Label Studio numbers the tasks itself, and JSON-MIN puts that in `id`

_RESULT_LISTS = {"annotations", "completions", "predictions"}
_TASK_FIELDS = _RESULT_LISTS | {"id", "data", "meta", "created_at", "updated_at", "project"}
_EXPORT_FIELDS = {"cancelled_annotations", "drafts", "file_upload", "inner_id", "total_annotations"}
_MINIMAL_FIELDS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement"}


class Region(BaseModel):
    start: StrictInt
    end: StrictInt
    text: str | None = None
    labels: list[str] = []


class Result(BaseModel):
    """A region, a relation, or something else that was asked of the annotator."""

    type: str
    id: str | int | None = None
    to_name: str | None = None
    value: Any = None
    from_id: str | int | None = None
    to_id: str | int | None = None
    labels: list[str] | None = None


class Annotation(BaseModel):
    """A prediction has this shape too."""

    result: list[Result] | None = None
    was_cancelled: bool | None = Field(None, validation_alias=AliasChoices("was_cancelled", "skipped"))
    ground_truth: bool | None = None
    changed_at: str | float | None = Field(None, validation_alias=AliasChoices("updated_at", "created_at"))


class Task(BaseModel):
    id: str | int | None = None
    data: dict[str, Any]
    meta: Any = None
    annotations: list[Annotation] = Field([], validation_alias=AliasChoices("annotations", "completions"))
    predictions: list[Annotation | int] = []  # an export may have only their ids
    is_minimal: bool = False  # JSON-MIN has a record for each annotation, and no relations

    @property
    def name(self) -> str:
        names = [self.data.get(ID_FIELD), self.data.get("id"), self.id]
        return next((str(name) for name in names if isinstance(name, str | int)), "")

    @property
    def submitted(self) -> list[Annotation]:
        return [annotation for annotation in self.annotations if not annotation.was_cancelled]

    @property
    def whole_predictions(self) -> list[Annotation]:
        return [prediction for prediction in self.predictions if isinstance(prediction, Annotation)]


def is_task(record: object) -> TypeGuard[Mapping[str, Any]]:
    """Our own records never are, even if they carry a task's fields along."""
    if not isinstance(record, Mapping) or ("clusters" in record and not _are_regions(record["clusters"])):
        return False
    is_minimal = {"annotator", "annotation_id", "lead_time"} <= record.keys()
    return is_minimal or (_is_full(record) and _is_from_label_studio(record))


def is_bare_minimal(record: object) -> bool:
    """JSON-MIN as the documentation shows it, with only data and regions."""
    if not isinstance(record, Mapping) or "clusters" in record:
        return False
    return any(map(_are_regions, record.values()))


def parse_task(record: object) -> Task:
    if not isinstance(record, Mapping):
        raise AnaphorError(f"expected a Label Studio task, found {type(record).__name__}")
    fields = {name: value for name, value in record.items() if value is not None}
    try:
        return Task.model_validate(fields if _is_full(fields) else _from_minimal(fields))
    except ValidationError as error:
        raise AnaphorError(invalid_part(error)) from None


def _is_full(record: Mapping[str, Any]) -> bool:
    has_only_data = record.keys() <= {"id", "data", "meta"}
    has_results = not _RESULT_LISTS.isdisjoint(record)
    return isinstance(record.get("data"), Mapping) and "text" not in record and (has_results or has_only_data)


def _is_from_label_studio(record: Mapping[str, Any]) -> bool:
    """Other records have `data` and `predictions` too. One with further fields needs a surer sign."""
    if record.keys() <= _TASK_FIELDS or not _EXPORT_FIELDS.isdisjoint(record):
        return True
    entries = (entry for name in _RESULT_LISTS if isinstance(record.get(name), list) for entry in record[name])
    return any(isinstance(entry, Mapping) and isinstance(entry.get("result"), list) for entry in entries)


def _are_regions(value: object) -> bool:
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(each, Mapping) and "start" in each and _region_type(each) for each in value)


def _region_type(region: Mapping[str, Any]) -> str | None:
    return next((name for name in region if name.endswith("labels")), None)


def _from_minimal(record: Mapping[str, Any]) -> dict[str, Any]:
    regions = [region for value in record.values() if _are_regions(value) for region in value]
    # Two controls that label one span give a region each.
    result = [
        {"type": _region_type(each), "id": f"{each['start']}-{each.get('end')}", "value": each} for each in regions
    ]
    annotation = {"result": result, "updated_at": record.get("updated_at")}
    return {
        "id": record.get("id"),
        "data": {name: value for name, value in record.items() if not (name in _MINIMAL_FIELDS or _are_regions(value))},
        "annotations": [annotation] if regions or record.get("annotation_id") else [],
        "is_minimal": True,
    }
