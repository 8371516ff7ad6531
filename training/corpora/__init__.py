"""Named corpora and their splits, and the public calls that read and write documents."""

from ...pipelines.formats.documents import format_document, read_documents, read_located, write_documents
from .hub import from_dataset
from .sources import load_corpus

__all__ = ["format_document", "from_dataset", "load_corpus", "read_documents", "read_located", "write_documents"]
