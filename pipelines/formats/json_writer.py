"""Writes a document as a line of JSON: in our own shape, or in e2e-coref's."""

import json
from typing import Any

from ..text.document import Document
from .alignment import align_words, sentence_speakers
from .records import text_record


def format_jsonl(document: Document) -> str:
    return json.dumps(text_record(document), ensure_ascii=False) + "\n"


def format_e2e(document: Document) -> str:
    return json.dumps(_sentence_record(document), ensure_ascii=False) + "\n"


def _sentence_record(document: Document) -> dict[str, Any]:
    """The shape that e2e-coref reads."""
    document = align_words(document)
    forms = document.forms
    sentences = [forms[start:end] for start, end in document.sentence_ranges]
    speakers = zip(sentence_speakers(document), sentences, strict=True)
    return {
        "doc_key": document.id,
        "sentences": sentences,
        "speakers": [[speaker or "-"] * len(sentence) for speaker, sentence in speakers],
        "clusters": [
            [[start, end - 1] for start, end in map(document.word_range, spans)] for spans in document.clusters
        ],
    }
