"""What every result of a coreference pipeline must satisfy."""

import json

from anaphor import Document
from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.languages.table import DEFAULT_LANGUAGE


def phrases(result):
    return [[mention["text"] for mention in cluster["mentions"]] for cluster in result["clusters"]]


def are_whole_words(spans, document):
    starts = {start for start, _ in document.words}
    ends = {end for _, end in document.words}
    return all(start in starts and end in ends for start, end in spans)


def assert_well_formed(result, text):
    assert result["text"] == text
    assert json.loads(json.dumps(result, allow_nan=False)) == result
    clusters = spans_of(result)
    spans = [span for cluster in clusters for span in cluster]
    assert clusters == sorted(map(sorted, clusters))
    assert len(spans) == len(set(spans))
    # Where the guess of the language is weak, a model keeps to the rules of its own.
    assert any(are_whole_words(spans, Document.from_text(text, language)) for language in (None, DEFAULT_LANGUAGE))
    for index, cluster in enumerate(result["clusters"]):
        assert cluster["id"] == index
        for name in cluster["representative"], *cluster["names"]:
            assert any(name in " ".join(phrase.split()) for phrase in phrases(result)[index])
        for mention in cluster["mentions"]:
            assert text[mention["start"] : mention["end"]] == mention["text"]
            assert 0 <= mention["score"] <= 1


def records(json_lines):
    return list(map(json.loads, json_lines.splitlines()))
