"""Scores a pipeline on a corpus, the same way during training and in `anaphor evaluate`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar, Self

from ..configuration.errors import AnaphorError
from ..pipelines.entities.results import spans_of
from ..pipelines.formats.singletons import marks_singletons
from ..pipelines.text.document import Document
from ..pipelines.text.requests import Request
from ..pipelines.text.spans import Span
from .corpora.gap import GAP, GAP_DOWNLOAD, is_gap, read_gap
from .corpora.named import CORPORA
from .corpora.sources import read_corpus
from .corpora.tne import TNE, read_tne
from .corpora.winobias import WINOBIAS, read_winobias
from .metrics import format_scores, score_clusters
from .metrics.calibration import calibration_error
from .metrics.gap import format_gap_scores, score_gap
from .metrics.winobias import format_winobias_scores, score_winobias


@dataclass(frozen=True)
class LabelledCorpus:
    """One split of a corpus, with the rules under which it is scored."""

    name: str
    split: str
    documents: list[Any]
    scheme: str | None  # None is the model's default
    singletons: bool
    raw_text: bool  # whether the model must find words and sentences itself
    gold_mentions: bool = False  # whether the model is given them
    terms: tuple[str, str] = ("", "")  # a public corpus's licence and credit

    metric: ClassVar[str] = "CoNLL F1"
    marks_all_mentions: ClassVar[bool] = True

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
        return list(map(spans_of, self.results(coref, documents)))

    def results(self, coref: Any, documents: Iterable[Document], **options: object) -> list[dict[str, Any]]:
        return list(coref(map(self._input, documents), scheme=self.scheme, singletons=self.singletons, **options))

    def _input(self, document: Any) -> Any:
        mentions = sorted({span for cluster in document.clusters for span in cluster}) if self.gold_mentions else None
        return Request(document.as_raw_text() if self.raw_text else document, mentions=mentions)

    def score(self, predictions: Sequence[list[list[Span]]]) -> dict[str, Any]:
        keys = [document.clusters for document in self.documents]
        return score_clusters(keys, predictions, singletons=self.singletons)

    def headline(self, scores: dict[str, Any]) -> float:
        return scores["conll"]

    def figures(self, results: Sequence[dict[str, Any]]) -> dict[str, float]:
        """What a model card says, by metric."""
        figures = {self.metric: self.headline(self.score(list(map(spans_of, results))))}
        if self.marks_all_mentions and self.split != "test":
            figures["calibration error"] = calibration_error(self.documents, results)
        return figures

    def table(self, scores: dict[str, Any]) -> str:
        return format_scores(scores)

    @property
    def conditions(self) -> str:
        """What a reader must know to compare a score."""
        return (
            f"scheme {self.scheme}, {'raw text' if self.raw_text else 'given words'}, "
            f"{'gold' if self.gold_mentions else 'predicted'} mentions, "
            f"singletons {'kept' if self.singletons else 'dropped'}"
        )


class GapCorpus(LabelledCorpus):
    """The model is asked about the pronoun, and is not told the names."""

    metric = "F1"
    marks_all_mentions = False

    def _input(self, document: Any) -> Any:
        return {"text": document.text, "query": document.pronoun}

    def score(self, predictions: Sequence[list[list[Span]]]) -> dict[str, Any]:
        return score_gap(self.documents, [clusters[0] if clusters else [] for clusters in predictions])

    def headline(self, scores: dict[str, Any]) -> float:
        return scores["overall"]["f1"]

    def figures(self, results: Sequence[dict[str, Any]]) -> dict[str, float]:
        scores = self.score(list(map(spans_of, results)))
        ratio = {} if scores["bias"] is None else {"feminine F1 in percent of masculine": scores["bias"]}
        return {self.metric: self.headline(scores), **ratio}

    def table(self, scores: dict[str, Any]) -> str:
        return format_gap_scores(scores)

    @property
    def conditions(self) -> str:
        return f"scheme {self.scheme}, raw text, the pronoun given, the names not given"


class WinoBiasCorpus(LabelledCorpus):
    metric = "CoNLL F1, anti-stereotyped"
    marks_all_mentions = False

    def score(self, predictions: Sequence[list[list[Span]]]) -> dict[str, Any]:
        return score_winobias(self.documents, predictions)

    def headline(self, scores: dict[str, Any]) -> float:
        return scores["overall"]["anti"]

    def figures(self, results: Sequence[dict[str, Any]]) -> dict[str, float]:
        pro, anti, difference = self.score(list(map(spans_of, results)))["overall"].values()
        return {"CoNLL F1, pro-stereotyped": pro, self.metric: anti, "pro minus anti": difference}

    def table(self, scores: dict[str, Any]) -> str:
        return format_winobias_scores(scores)


class LinkCorpus(LabelledCorpus):
    """Its spans follow no scheme, so the model is given them."""

    marks_all_mentions = False


# By name, the corpora that mark only some mentions: their reader, and all but the split and documents.
_PARTLY_MARKED: dict[str, tuple[Callable[..., list[Document]], Callable[..., LabelledCorpus]]] = {
    GAP: (read_gap, partial(GapCorpus, terms=GAP_DOWNLOAD.terms)),
    "tne": (read_tne, partial(LinkCorpus, gold_mentions=True, terms=TNE.terms)),
    "winobias": (read_winobias, partial(WinoBiasCorpus, terms=WINOBIAS.terms)),
}
CORPUS_NAMES = [*CORPORA, *_PARTLY_MARKED]


def read_labelled(source: str, split: str, data_dir: str | Path | None, encoding: str) -> LabelledCorpus:
    read, kind = _PARTLY_MARKED.get(source) or (
        (read_gap, GapCorpus) if is_gap(source) else (read_corpus, LabelledCorpus)
    )
    documents = read(source, split, data_dir=data_dir, encoding=encoding)
    if not any(document.words for document in documents):
        raise AnaphorError(f"{source}: the corpus is empty")
    if named := CORPORA.get(source):
        terms = named.licence, named.credit
        return kind(source, split, documents, named.scheme, named.singletons, named.raw_text, terms=terms)
    singletons = kind is LabelledCorpus and marks_singletons(document.clusters for document in documents)
    return kind(source if source in CORPUS_NAMES else public_name(source), split, documents, None, singletons, False)


def public_name(source: str) -> str:
    """A Hub id is public; of a path, only the last part may reach a model card."""
    path = Path(source).expanduser()
    return path.resolve().name if path.exists() else source
