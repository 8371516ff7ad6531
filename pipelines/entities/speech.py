"""Puts who says what into a result."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any

from ..text.requests import Request
from ..text.spans import Span
from ..text.turns import turns_of
from .results import Prediction


def with_all_speakers(predictions: Sequence[Prediction]) -> list[Prediction]:
    """Brings back each speaker who was dropped for having one mention."""
    unused_ids = count(1 + max((id_ for each in predictions for id_ in each.ids or []), default=-1))
    completed = []
    for prediction in predictions:
        kept = {mention[:2] for cluster in prediction.clusters for mention in cluster}
        dropped = {mention[:2]: [mention] for mention in prediction.speakers.values() if mention[:2] not in kept}
        ids = None if prediction.ids is None else [*prediction.ids, *(next(unused_ids) for _ in dropped)]
        speakers_type = "person" if any(prediction.types or []) else None  # a model without types gives none
        types = [*(prediction.types or [None] * len(prediction.clusters)), *(speakers_type for _ in dropped)]
        clusters = [*prediction.clusters, *dropped.values()]
        completed.append(replace(prediction, clusters=clusters, ids=ids, types=types))
    return completed


def speech_in(result: dict[str, Any], request: Request, prediction: Prediction) -> list[dict[str, int | None]]:
    """Each turn and quotation, in text order."""
    document = request.document_for_model()
    clusters = clusters_by_mention(result)
    spoken = [(document.word_range(turn.content), turn.label) for turn in turns_of(document)]
    spoken += [(words, None) for words in document.quotations]
    speech: list[dict[str, int | None]] = []
    for words, label in sorted(spoken, key=lambda each: (each[0][0], -each[0][1])):
        if words[0] < words[1]:
            start, end = document.character_span(words)
            mention = prediction.speakers.get(words)
            cluster = clusters.get(mention[:2] if mention else label)
            speech.append({"start": start, "end": end, "speaker": cluster["id"] if cluster else None})
    return speech


def name_given_speakers(
    result: dict[str, Any], request: Request, prediction: Prediction, known: Container[str]
) -> None:
    """Their names are not in the text. Where the text has another name for one, as for `Speaker 1`, that stays."""
    document = request.document_for_model()
    unlabelled = [turn for turn in turns_of(document) if turn.label is None]
    clusters = clusters_by_mention(result) if unlabelled else {}
    for turn in unlabelled:
        mention = prediction.speakers.get(document.word_range(turn.content))
        if mention is None or (cluster := clusters.get(mention[:2])) is None:
            continue
        if turn.speaker in cluster["names"]:
            continue
        is_fuller = set(cluster["representative"].casefold().split()) < set(turn.speaker.casefold().split())
        if cluster["representative"] not in known and (is_fuller or not cluster["names"]):
            cluster["representative"] = turn.speaker
        cluster["names"].append(turn.speaker)


def clusters_by_mention(result: Mapping[str, Any]) -> dict[Span | None, dict[str, Any]]:
    return {(each["start"], each["end"]): cluster for cluster in result["clusters"] for each in cluster["mentions"]}
