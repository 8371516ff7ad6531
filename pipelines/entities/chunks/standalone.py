"""Builds a result's `chunks`."""

from collections.abc import Mapping, Sequence
from typing import Any

from ...text.requests import Request
from ...text.spans import Span
from ..results import Prediction
from ..rewriting.replacements import ReplacementFinder
from .references import Change, References
from .speakers import Speakers


def chunks_in(
    result: Mapping[str, Any],
    request: Request,
    prediction: Prediction,
    spans: Sequence[Span],
    finder: ReplacementFinder | None,
) -> list[dict[str, Any]]:
    """There is no `finder` for a language without rules."""
    references = References(result, request.prose, finder)
    speakers = Speakers(result, request, prediction, references.reader)
    return [_chunk(result["text"], span, references, speakers) for span in spans]


def _chunk(text: str, span: Span, references: References, speakers: Speakers) -> dict[str, Any]:
    changes = list(references.to_spell_out(span))
    entities = [reference.cluster for reference in references.within(span)]
    for speech in speakers.unlabelled_in(span):
        if any(each.is_name and each.cluster == speech.cluster for each in references.within(speech.span)):
            continue
        changes.append(Change(speech.span[0], speech.span[0], references.language.turn_form.format(speech.name)))
        entities += [] if speech.cluster is None else [speech.cluster]
    pieces = []
    done = span[0]
    for change in sorted(changes):
        pieces += [text[done : change.start], change.text]
        done = change.end
    resolved = "".join(pieces) + text[done : span[1]]
    return {"start": span[0], "end": span[1], "resolved_text": resolved, "entities": sorted(set(entities))}
