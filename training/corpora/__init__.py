"""Reads and writes corpora: CoNLL-2012, CorefUD CoNLL-U, JSON lines and `datasets`."""

from ...pipelines.formats.documents import format_document, format_of, read_documents, read_located, write_documents
from ...pipelines.formats.files import LocatedDocument, read_text, replacing
from ...pipelines.formats.records import document_from_record
from .hub import from_dataset, to_dataset
from .named import CORPORA, NamedCorpus
from .sources import load_corpus, read_corpus

__all__ = [
    "CORPORA",
    "LocatedDocument",
    "NamedCorpus",
    "document_from_record",
    "format_document",
    "format_of",
    "from_dataset",
    "load_corpus",
    "read_corpus",
    "read_documents",
    "read_located",
    "read_text",
    "replacing",
    "to_dataset",
    "write_documents",
]
