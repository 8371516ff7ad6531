"""Reads Label Studio's exports, in which relations or labels join regions into clusters."""

import re
import warnings
from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from ...configuration.errors import AnaphorError
from ..text.document import Document
from .files import error_at
from .json_lines import invalid_part, json_values, located_records
from .label_studio_tasks import ID_FIELD, Annotation, Region, Task, is_bare_minimal, is_task, parse_task
from .located import LocatedDocument
from .standoff import Mark, Relation, marked_document, quotes_fit, report_other_relations

_NUMBERED = re.compile(r"(entity|cluster|chain|coref\w*?|group|person|character|[ce])?[ _#-]*\d+", re.IGNORECASE)
# Labels that say what a mention is, and so cannot say which thing it names.
_KIND = re.compile(
    r"mention|markable|entity|(proper[ _]?)?noun|pronoun|nominal|name|np|anaphora?|antecedent|referent|co-?ref\w*"
    r"|per(son)?|org(ani[sz]ation)?|loc(ation)?|place|gpe|fac(ility)?|veh(icle)?|misc|other"
    r"|date|time|event|object|product|abstract|animal|plant|substance",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"(\w+://|/data/)\S+")
_NAMES_SHOWN = 5


class _Labelling(NamedTuple):
    """What one annotation holds."""

    marks: list[Mark]
    labels: dict[str, list[str]]  # by the mark's id
    relations: list[Relation]


def holds_tasks(text: str, path: Path) -> bool:
    _, value = next(json_values(text, path), (1, None))
    records = value if isinstance(value, list) else [value]
    return any(is_task(record) or is_bare_minimal(record) for record in records)


def read_label_studio(text: str, path: Path, annotated: bool, predicted: bool) -> list[LocatedDocument]:
    """With `predicted`, the tasks' predictions are read if they have any. If `annotated`, a task needs labels."""
    tasks = _merged(located_records(text, path, parse_task))
    has_annotations = any(task.submitted for _, task in tasks)
    has_predictions = any(task.whole_predictions for _, task in tasks)
    use_predictions = has_predictions and (predicted or not has_annotations)
    if annotated:
        tasks = _labelled(tasks, path, has_annotations, has_predictions)
        _report_choice([task for _, task in tasks], path, use_predictions, predicted)
    labellings = []
    for number, (line, task) in enumerate(tasks, start=1):
        place = f"{path}:{line}: task {number if task.id is None else task.id}"
        candidates = task.whole_predictions if use_predictions else task.submitted
        if annotated and not candidates:
            raise AnaphorError(f"{place}: it has no prediction, as the other tasks do")
        labellings.append((place, _labelling(candidates, place)))
    cluster_labels = _cluster_labels([labelling for _, labelling in labellings])
    if annotated:
        _report_joining([labelling for _, labelling in labellings], cluster_labels, path, tasks[0][1].is_minimal)
    return [
        LocatedDocument(_document(task, labelling, cluster_labels, place), path, line, has_words=False)
        for (line, task), (place, labelling) in zip(tasks, labellings, strict=True)
    ]


def task_document(task: Task, place: str) -> Document:
    """For a task that is read by itself, to be resolved. It needs no annotation."""
    labelling = _labelling(task.submitted, place)
    return _document(task, labelling, _cluster_labels([labelling]), place)


def _merged(tasks: Iterable[tuple[int, Task]]) -> list[tuple[int, Task]]:
    """Joins JSON-MIN's records of one task."""
    merged: dict[object, tuple[int, Task]] = {}
    for index, (line, task) in enumerate(tasks):
        key = (task.id, repr(task.data)) if task.is_minimal and task.id is not None else index
        if key in merged:
            merged[key][1].annotations += task.annotations
        else:
            merged[key] = line, task
    return list(merged.values())


def _labelled(
    tasks: list[tuple[int, Task]], path: Path, has_annotations: bool, has_predictions: bool
) -> list[tuple[int, Task]]:
    """Training would take a task that no one has done for a text without mentions."""
    if not has_annotations:
        if not has_predictions:
            raise error_at(path, 1, "no task has a submitted annotation; drafts and skipped tasks do not count")
        return tasks
    if undone := [task.name for _, task in tasks if not task.submitted]:
        cause = f"left out {len(undone):,} of {len(tasks):,} tasks, which are skipped or not annotated"
        warnings.warn(f"{path}: {cause}: {_some(undone)}", stacklevel=2)
    return [(line, task) for line, task in tasks if task.submitted]


def _report_choice(tasks: Sequence[Task], path: Path, use_predictions: bool, predicted: bool) -> None:
    notes = []
    if use_predictions and not predicted:
        notes.append("no task has a submitted annotation, so the predictions are read as labels")
    elif use_predictions and tasks[0].submitted:
        notes.append("its predictions are scored, not its annotations")
    elif predicted and not use_predictions and any(task.predictions for task in tasks):
        notes.append("its annotations are scored, as it has only the ids of its predictions")
    kind = "predictions" if use_predictions else "annotations"
    if several := [
        task.name for task in tasks if len(task.whole_predictions if use_predictions else task.submitted) > 1
    ]:
        notes.append(f"of several {kind}, the ground truth or else the latest is read, in {_some(several)}")
    for note in notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)


def _labelling(candidates: Sequence[Annotation], place: str) -> _Labelling:
    ranked = sorted(candidates, key=lambda each: (bool(each.ground_truth), str(each.changed_at or "")))
    results = (ranked[-1].result or []) if ranked else []
    regions = [result for result in results if result.type.endswith("labels")]
    if other := next((result.type for result in regions if result.type != "labels"), None):
        raise AnaphorError(f"{place}: {other!r} do not count characters of a text; annotate with <Text> and <Labels>")
    if len(targets := {str(result.to_name) for result in regions}) > 1:
        raise AnaphorError(f"{place}: its regions lie in several texts, {_some(sorted(targets))}; a document has one")
    marks: dict[str, Mark] = {}
    labels: dict[str, list[str]] = defaultdict(list)
    for number, result in enumerate(regions, start=1):
        mark_id = f"#{number}" if result.id is None else str(result.id)
        own_place = f"{place}: region {mark_id!r}"
        try:
            region = Region.model_validate(result.value)
        except ValidationError as error:
            raise AnaphorError(f"{own_place}: {invalid_part(error)}") from None
        mark = Mark(mark_id, [(region.start, region.end)], region.text, own_place)
        if marks.setdefault(mark_id, mark).fragments != mark.fragments:  # two controls may label one region
            raise AnaphorError(f"{own_place}: another span has the same id")
        labels[mark_id] += region.labels
    relations = [
        Relation(name, [str(result.from_id), str(result.to_id)], place)
        for result in results
        if result.type == "relation"
        for name in _names(result.labels)
    ]
    return _Labelling(list(marks.values()), labels, relations)


def _names(labels: list[str] | None) -> Sequence[str | None]:
    """The editor draws a relation without a label, which takes a further step to give."""
    return labels or [None]


def _cluster_labels(labellings: Sequence[_Labelling]) -> set[str]:
    """Numbered labels always name clusters. Others do in a project that has no relations, unless they are types."""
    uses = [label for labelling in labellings for own in labelling.labels.values() for label in own]
    numbered = {label for label in uses if _NUMBERED.fullmatch(label)}
    kinds = [label for label in uses if _KIND.fullmatch(label)]
    others = [label for label in uses if label not in numbered]
    if any(labelling.relations for labelling in labellings) or 2 * len(kinds) >= len(others):
        return numbered
    return set(uses).difference(kinds)


def _report_joining(labellings: Sequence[_Labelling], cluster_labels: set[str], path: Path, is_minimal: bool) -> None:
    relations = [relation for labelling in labellings for relation in labelling.relations]
    if names := sorted(label for label in cluster_labels if not _NUMBERED.fullmatch(label)):
        advice = "; if they are types, export as JSON, since JSON-MIN has no relations" if is_minimal else ""
        warnings.warn(
            f"{path}: there are no relations, so each label is a cluster: {_some(names)}{advice}", stacklevel=2
        )
    if cluster_labels:  # they stand for relations, so that those with other names are no error
        relations.append(Relation(None, [], ""))
    elif not relations and any(len(labelling.marks) > 1 for labelling in labellings):
        if is_minimal:
            raise error_at(path, 1, "JSON-MIN leaves out relations, and these labels name no clusters; export as JSON")
        warnings.warn(f"{path}: no relation or label joins two regions, so each is a singleton", stacklevel=2)
    report_other_relations(relations, path)


def _document(task: Task, labelling: _Labelling, cluster_labels: Container[str], place: str) -> Document:
    marks = list(labelling.marks)
    members: dict[str, list[str]] = defaultdict(list)
    for mark in labelling.marks:
        own = [label for label in dict.fromkeys(labelling.labels[mark.id]) if label in cluster_labels]
        # "They" may be in two clusters, which must not become one.
        copies = [mark._replace(id=f"{mark.id} as {label}") for label in own[1:]]
        marks += copies
        for label, member in zip(own, [mark, *copies], strict=False):
            members[label].append(member.id)
    relations = labelling.relations + [Relation(None, ids, place) for ids in members.values()]
    return marked_document(task.name, _text(task, marks, place), marks, relations)


def _text(task: Task, marks: Sequence[Mark], place: str) -> str:
    """Only the labelling config says which field was shown, and an export lacks it. The regions' quotes tell."""
    fields = {
        name: value for name, value in task.data.items() if isinstance(value, str) and name not in (ID_FIELD, "id")
    }
    if not fields:
        raise AnaphorError(f"{place}: its data has no text; it has {list(task.data)}")
    texts = [fields[name] for name in sorted(fields, key=lambda name: (name != "text", -len(fields[name])))]
    text = next((text for text in texts if quotes_fit(text, marks)), texts[0])
    if _ADDRESS.fullmatch(text):
        raise AnaphorError(f"{place}: its data has only the address {text!r:.80}; put the text itself there")
    return text


def _some(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:_NAMES_SHOWN])) + (", ..." if len(names) > _NAMES_SHOWN else "")
