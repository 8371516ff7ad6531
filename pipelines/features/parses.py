"""Dependency parses from spaCy, which only some methods need."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from ...configuration.errors import AnaphorError
from ..text.document import Document
from ..text.spans import WordRange

if TYPE_CHECKING:
    import spacy


class Parse(NamedTuple):
    """Each has an entry for each word of a document."""

    heads: list[int]  # a root's is itself
    labels: list[str]
    lemmas: list[str]


def parse(document: Document, sentences: Sequence[WordRange], purpose: str) -> Parse:
    """Of some ranges of words. Any other word is a root. `purpose` is for the message if spaCy is missing."""
    nlp = _spacy_pipeline(document.language.spacy_model, purpose)
    forms = [form.encode(errors="replace").decode() for form in document.forms]
    found = Parse(list(range(len(forms))), ["ROOT"] * len(forms), list(forms))
    unparsed = (import_module("spacy.tokens").Doc(nlp.vocab, forms[start:end]) for start, end in sentences)
    for (start, end), tokens in zip(sentences, nlp.pipe(unparsed), strict=True):
        found.heads[start:end] = [start + token.head.i for token in tokens]
        found.labels[start:end] = [token.dep_ for token in tokens]
        found.lemmas[start:end] = [token.lemma_.lower() for token in tokens]
    return found


@cache
def _spacy_pipeline(name: str, purpose: str) -> "spacy.Language":
    try:
        return import_module("spacy").load(name, exclude=["ner"])
    except (ImportError, OSError):
        raise AnaphorError(
            f"{purpose} needs spaCy and a model: pip install spacy && python -m spacy download {name}"
        ) from None
