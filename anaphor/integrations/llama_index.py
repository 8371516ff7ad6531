"""A LlamaIndex node parser."""

from collections.abc import Sequence
from typing import Any

from llama_index.core.node_parser import NodeParser
from llama_index.core.schema import BaseNode, Document, MetadataMode
from pydantic import Field, PrivateAttr, SerializeAsAny

from ..checkpoints import DEFAULT_MODEL
from .pieces import Piece, PieceRewriter


class CoreferenceNodeParser(NodeParser):
    """Splits documents with your parser, and makes each node's text stand alone.

    A node's metadata gains its `original_text`, and the names of its `entities`. Neither is embedded or sent to LLMs.

    Args:
        parser: Any of LlamaIndex's node parsers. It must be given whole documents, so do not split them first.
        model: A shipped model's name, a folder or a repo id.
        options: For `pipeline()`, such as `device`, `names` and `min_score`.

    Example:
        >>> parser = CoreferenceNodeParser(parser=SentenceSplitter(chunk_size=256, chunk_overlap=0))
        >>> nodes = parser.get_nodes_from_documents(documents)
    """

    parser: SerializeAsAny[NodeParser]  # an ingestion pipeline's cache must see its settings
    model: str = DEFAULT_MODEL
    options: dict[str, Any] = Field(default_factory=dict)
    _rewrite: PieceRewriter | None = PrivateAttr(default=None)

    @classmethod
    def class_name(cls) -> str:
        return "CoreferenceNodeParser"

    def _parse_nodes(self, nodes: Sequence[BaseNode], show_progress: bool = False, **kwargs: Any) -> list[BaseNode]:
        self._rewrite = self._rewrite or PieceRewriter(self.model, self.options)
        splits = [self.parser([node], **kwargs) for node in nodes]
        rewritten = self._rewrite(_texts(nodes), list(map(_texts, splits)))
        for chunks, pieces in zip(splits, rewritten, strict=True):
            for chunk, piece in zip(chunks, pieces, strict=True):
                _fill(chunk, piece)
        return [chunk for chunks in splits for chunk in chunks]

    def _postprocess_parsed_nodes(self, nodes: list[BaseNode], parent_doc_map: dict[str, Document]) -> list[BaseNode]:
        """The inner parser has set offsets and neighbours, while the texts could still be found in their documents."""
        return nodes


def _texts(nodes: Sequence[BaseNode]) -> list[str]:
    return [node.get_content(MetadataMode.NONE) for node in nodes]


def _fill(node: BaseNode, piece: Piece) -> None:
    node.set_content(piece.text)
    node.metadata = node.metadata | piece.metadata
    node.excluded_embed_metadata_keys = [*node.excluded_embed_metadata_keys, *piece.metadata]
    node.excluded_llm_metadata_keys = [*node.excluded_llm_metadata_keys, *piece.metadata]
