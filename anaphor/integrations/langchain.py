"""A LangChain document transformer."""

from collections.abc import Iterable, Sequence
from typing import Any, Protocol

from langchain_core.documents import BaseDocumentTransformer, Document

from ..checkpoints import DEFAULT_MODEL
from .pieces import PieceRewriter


class SplitterByHeadings(Protocol):
    """As `MarkdownHeaderTextSplitter` is, which is no transformer."""

    def split_text(self, text: str) -> list[Document]: ...


class CoreferenceTransformer(BaseDocumentTransformer):
    """Splits documents with your splitter, and makes each chunk stand alone.

    A chunk's metadata gains its `original_text`, and the names of its `entities`.

    Args:
        splitter: Any of LangChain's text splitters. It must be given whole documents, so do not split them first.
        model: A shipped model's name, a folder or a repo id.
        options: For `pipeline()`, such as `device`, `names` and `min_score`.

    Example:
        >>> transformer = CoreferenceTransformer(RecursiveCharacterTextSplitter(chunk_size=500))
        >>> chunks = transformer.transform_documents(documents)
    """

    def __init__(
        self, splitter: BaseDocumentTransformer | SplitterByHeadings, model: str = DEFAULT_MODEL, **options: Any
    ) -> None:
        self.splitter = splitter
        self._rewrite = PieceRewriter(model, options)

    def transform_documents(self, documents: Iterable[Document], **kwargs: Any) -> list[Document]:
        documents = list(documents)
        splits = [self._split(document, kwargs) for document in documents]
        texts = [document.page_content for document in documents]
        rewritten = self._rewrite(texts, [[chunk.page_content for chunk in chunks] for chunks in splits])
        return [
            Document(piece.text, id=chunk.id, metadata=document.metadata | chunk.metadata | piece.metadata)
            for document, chunks, pieces in zip(documents, splits, rewritten, strict=True)
            for chunk, piece in zip(chunks, pieces, strict=True)
        ]

    split_documents = transform_documents  # as a splitter calls it

    def _split(self, document: Document, options: dict[str, Any]) -> Sequence[Document]:
        if isinstance(self.splitter, BaseDocumentTransformer):
            return self.splitter.transform_documents([document], **options)
        return self.splitter.split_text(document.page_content)
