"""The types of a result's fields for `datasets`, which is imported late as it is slow to load."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from datasets import Features


def result_features(
    columns: Mapping[str, object] | None = None,
    *,
    resolve: bool = False,
    speech: bool = False,
    chunks: bool = False,
    events: bool = False,
    relations: bool = False,
    given_words: bool = False,
) -> "Features":
    """The `features` for a `Dataset.map` that adds a pipeline's results.

    Without them, `datasets` takes the types from the first batch, and fails if that has no clusters.

    Args:
        columns: the features of the columns that stay, usually `dataset.features`.
        resolve: whether the pipeline is called with `resolve=True`.
        speech: whether it is called with `speech=True`.
        chunks: whether it is called with `chunks="sentences"`, or is given messages or chunks.
        events: whether it is the event pipeline, whose mentions have a `type` and `arguments`.
        relations: whether it is the relation pipeline, given plain text.
        given_words: whether the pipeline is given sentences, so that mentions have `word_start` and `word_end`.
            A column named `sentences` says so too.

    Example:
        >>> dataset.map(coref, features=anaphor.result_features(dataset.features))
    """
    from datasets import Features, List, Value

    columns = columns or {}
    string = Value("string")
    integer = Value("int64")
    score = Value("float64")
    span = {"start": integer, "end": integer}

    mention = {**span, "text": string, "score": score}
    if given_words or "sentences" in columns:
        mention |= {"word_start": integer, "word_end": integer}
    if events:
        mention |= {"type": string, "arguments": List({"role": string, **span, "text": string})}

    cluster = {
        "id": integer,
        "representative": string,
        "names": List(string),
        "type": string,
        "mentions": List(mention),
    }
    result = {"text": columns.get("text", string), "language": string, "clusters": List(cluster)}
    if resolve:
        replacement = {**span, "resolved_start": integer, "resolved_end": integer, "cluster": integer, "score": score}
        result |= {"resolved_text": string, "replacements": List(replacement)}
    if speech:
        result["speech"] = List({**span, "speaker": integer})
    if chunks:
        result["chunks"] = List({**span, "resolved_text": string, "entities": List(integer)})
    if relations:
        triple = {"head": integer, "tail": integer, "relation": string, "label": string}
        result["relations"] = List({**triple, "score": score, "evidence": List({**span, "text": string})})
    return Features({**columns, **result})
