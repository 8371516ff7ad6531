"""A labelled input is a key, against which the output will be scored. So `predict` follows it, as `evaluate` does."""

import warnings
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from ..pipelines.command_line import report
from ..pipelines.formats.conllu_reader import ConlluRows
from ..pipelines.formats.detection import format_of
from ..pipelines.formats.files import is_stream
from ..pipelines.formats.predictions import are_pipeline_clusters
from ..pipelines.formats.singletons import marks_singletons
from ..pipelines.text.document import Document
from .inputs import Item, read_items

_DOCUMENTS_TO_FIND_LABELS_IN = 20  # an unlabelled job is not read twice


def options_for_key(files: list[str], arguments: Namespace, schemes: Sequence[str]) -> dict[str, bool]:
    """Keeps singletons if the input's labels mark them, and names the scheme if there is a choice."""
    if arguments.resolve or arguments.chunks:  # such a job is for its text, not for a score
        return {}
    with warnings.catch_warnings(action="ignore"):  # the job itself gives them
        documents = _documents(files, arguments)
        first = list(islice(documents, _DOCUMENTS_TO_FIND_LABELS_IN))
        if not any(document.clusters for document in first):
            return {}
        has_singletons = marks_singletons(document.clusters for document in chain(first, documents))
    if len(schemes) > 1 and arguments.scheme is None:
        others = " or ".join(schemes[1:])
        report("note", f"predicting in the scheme {schemes[0]}; if the input's labels follow {others}, give --scheme")
    return {"singletons": True} if has_singletons else {}


def format_of_response(files: list[str], arguments: Namespace) -> str:
    """The name `.response` does not tell CoNLL from CoNLL-U, so the key does."""
    with warnings.catch_warnings(action="ignore"):
        first = next(_items(files, arguments), None)
    return "conllu" if first and isinstance(first.source, ConlluRows) else "conll"


def _documents(files: list[str], arguments: Namespace) -> Iterator[Document]:
    """Up to the first whose clusters are not labels, but an earlier result."""
    for item in _items(files, arguments):
        if are_pipeline_clusters(item.fields.get("clusters")):
            return
        yield item.request.document


def _items(files: list[str], arguments: Namespace) -> Iterator[Item]:
    """Those of the corpus files that can be read twice. The job itself reports the bad ones."""
    corpus_files = [file for file in files if format_of(file) and not is_stream(file)]
    return (item for item in read_items(corpus_files, arguments) if isinstance(item, Item))
