"""Scores a pipeline on a corpus, the same way during training and in `anaphor evaluate`."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from ..configuration.errors import AnaphorError
from ..pipelines.document import Document
from ..pipelines.results import spans_of
from ..pipelines.segmentation import Span
from .corpora import CORPORA, read_corpus
from .metrics import score_clusters


@dataclass(frozen=True)
class LabelledCorpus:
    """One split of a corpus, with the rules under which it is scored."""

    name: str
    split: str
    documents: list[Document]
    scheme: str | None  # None is the model's default
    singletons: bool
    raw_text: bool  # whether the model must find words and sentences itself

    @classmethod
    def read(cls, source: str, split: str, data_dir: str | Path | None, encoding: str) -> Self:
        documents = read_corpus(source, split, data_dir=data_dir, encoding=encoding)
        if not any(document.words for document in documents):
            raise AnaphorError(f"{source}: the corpus is empty")
        if named := CORPORA.get(source):
            return cls(source, split, documents, named.scheme, named.singletons, named.raw_text)
        return cls(public_name(source), split, documents, None, has_singletons(documents), raw_text=False)

    def with_singletons_of(self, other: "LabelledCorpus") -> Self:
        """Adds the singletons that another corpus marks in the same texts."""
        by_text = {document.text: document for document in other.documents}
        documents = []
        for document in self.documents:
            if document.text not in by_text:
                raise AnaphorError(f"{other.name} has no document with the text of {self.name}'s {document.id!r}")
            marked = {span for cluster in document.clusters for span in cluster}
            theirs = by_text[document.text].clusters
            extra = [cluster for cluster in theirs if len(cluster) == 1 and cluster[0] not in marked]
            documents.append(replace(document, clusters=document.clusters + extra))
        return replace(self, documents=documents, singletons=True)

    def hold_out(self) -> tuple[Self, Self]:
        """Parts to train and to tune on: every tenth document, from the last, is held out."""
        if len(self.documents) < 2:
            raise AnaphorError(f"{self.name} has one document, so none can be held out; give --dev-file")
        kept = list(self.documents)
        del kept[::-10]
        return replace(self, documents=kept), replace(self, documents=self.documents[::-10], split="held-out")

    def predict(self, coref: Any, documents: Iterable[Document]) -> list[list[list[Span]]]:
        """The clusters that a pipeline finds in some of the documents."""
        inputs = (document.text if self.raw_text else document for document in documents)
        return [spans_of(result) for result in coref(inputs, scheme=self.scheme, singletons=self.singletons)]

    def score(self, predictions: Sequence[list[list[Span]]]) -> dict[str, Any]:
        keys = [document.clusters for document in self.documents]
        return score_clusters(keys, predictions, singletons=self.singletons)

    @property
    def conditions(self) -> str:
        """What a reader must know to compare a score."""
        return (
            f"scheme {self.scheme}, {'raw text' if self.raw_text else 'given words'}, predicted mentions, "
            f"singletons {'kept' if self.singletons else 'dropped'}"
        )


def has_singletons(documents: Sequence[Document]) -> bool:
    return any(len(cluster) == 1 for document in documents for cluster in document.clusters)


def public_name(source: str) -> str:
    """A Hub id is public; of a path, only the last part may reach a model card."""
    path = Path(source).expanduser()
    return path.resolve().name if path.exists() else source
