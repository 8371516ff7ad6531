"""Scores a pipeline on a corpus, the same way during training and in `anaphor evaluate`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from ..configuration.errors import AnaphorError
from ..pipelines.entities.results import spans_of
from ..pipelines.formats.singletons import marks_singletons
from ..pipelines.text.document import Document
from ..pipelines.text.requests import Request
from ..pipelines.text.spans import Span
from .corpora.ancora import ANCORA, read_ancora
from .corpora.cluewsc import CLUEWSC, Claim, read_cluewsc
from .corpora.corpus import Corpus, public_name
from .corpora.craft import CRAFT, read_craft
from .corpora.dpr import DPR, Schema, read_dpr
from .corpora.emailcoref import EMAILCOREF, read_emailcoref
from .corpora.excerpts import EXCERPTS, read_excerpts
from .corpora.french import DEMOCRAT, FR_LITBANK, read_democrat, read_fr_litbank
from .corpora.gap import GAP, GAP_DOWNLOAD, GapDocument, is_gap, read_gap
from .corpora.gerdracor import GERDRACOR, read_gerdracor
from .corpora.koconovel import KOCONOVEL, read_koconovel
from .corpora.litbank_speech import PRINTED, read_printed
from .corpora.masc import MASC, MASC_DOWNLOAD, read_masc
from .corpora.mmc import MMC, MMC_CHINESE, MMC_DOWNLOAD, Scene, read_mmc
from .corpora.named import CORPORA, Download
from .corpora.narc import NARC, read_narc
from .corpora.openboek import OPENBOEK, read_openboek
from .corpora.pdnc import PDNC, PDNC_DOWNLOAD, Novel, read_pdnc
from .corpora.sources import read_corpus, read_corpus_files
from .corpora.tne import TNE, read_tne
from .corpora.unseen_occupations import WINOBIAS_UNSEEN, read_winobias_unseen
from .corpora.winobias import SIDES, WINOBIAS, WinoDocument, read_winobias
from .corpora.winogrande import WINOGRANDE, read_winogrande
from .corpora.written import WRITTEN_FOLDERS, WRITTEN_TERMS, read_written
from .metrics import format_scores, score_clusters
from .metrics.calibration import calibration_error
from .metrics.candidates import format_schema_scores, score_schemas
from .metrics.claims import format_claim_scores, score_claims
from .metrics.corefud import Trees
from .metrics.gap import format_gap_scores, score_gap
from .metrics.head_matching import matched_by_heads
from .metrics.novels import format_novel_scores, score_novels
from .metrics.winobias import format_winobias_scores, score_winobias

if TYPE_CHECKING:
    from ..pipelines.base import ClusterPipeline

AnyDocument = TypeVar("AnyDocument", bound=Document)
Result = dict[str, Any]  # what a pipeline gives for a document
Scores = dict[str, Any]  # nested, as `anaphor evaluate --json` prints them
Clusters = list[list[Span]]


@dataclass(frozen=True)
class LabelledCorpus(Corpus[AnyDocument]):
    """A corpus of entity coreference, with the rules under which it is scored."""

    scheme: str | None = None  # None is the model's default
    singletons: bool = False
    raw_text: bool = False  # whether the model must find words and sentences itself
    gold_mentions: bool = False  # whether the model is given them
    language: str | None = None  # what the model is told, so that it reads one that it does not know

    metric: ClassVar[str] = "CoNLL F1"
    marks_all_mentions: ClassVar[bool] = True
    omits_singletons: ClassVar[bool] = False  # whether training must not take an unmarked phrase for a non-mention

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

    def predict(self, coref: "ClusterPipeline", documents: Iterable[AnyDocument]) -> list[Clusters]:
        """The clusters that a pipeline finds in some of the documents."""
        return list(map(spans_of, self.results(coref, documents)))

    def results(self, coref: "ClusterPipeline", documents: Iterable[AnyDocument], **options: Any) -> list[Result]:
        options |= {"language": self.language} if self.language else {}
        return list(coref(map(self._input, documents), scheme=self.scheme, singletons=self.singletons, **options))

    def _input(self, document: AnyDocument) -> Request | dict[str, object]:
        mentions = sorted({span for cluster in document.clusters for span in cluster}) if self.gold_mentions else None
        return Request(document.as_raw_text() if self.raw_text else document, mentions=mentions)

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        keys = [document.clusters for document in self.documents]
        return score_clusters(keys, predictions, singletons=self.singletons)

    def headline(self, scores: Scores) -> float:
        return scores["conll"]

    def figures(self, results: Sequence[Result]) -> dict[str, float]:
        """What a model card says, by metric."""
        figures = {self.metric: self.headline(self.score(list(map(spans_of, results))))}
        if self.marks_all_mentions and self.split != "test":
            figures["calibration error"] = calibration_error(self.documents, results)
        return figures

    def table(self, scores: Scores) -> str:
        return format_scores(scores)

    @property
    def conditions(self) -> str:
        """What a reader must know to compare a score."""
        return (
            f"scheme {self.scheme}, {'raw text' if self.raw_text else 'given words'}, "
            f"{'gold' if self.gold_mentions else 'predicted'} mentions, "
            f"singletons {'kept' if self.singletons else 'dropped'}"
        )


class GapCorpus(LabelledCorpus[GapDocument]):
    """The model is asked about the pronoun, and is not told the names."""

    metric = "F1"
    marks_all_mentions = False

    def _input(self, document: GapDocument) -> dict[str, object]:
        return {"text": document.text, "query": document.pronoun}

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        return score_gap(self.documents, [clusters[0] if clusters else [] for clusters in predictions])

    def headline(self, scores: Scores) -> float:
        return scores["overall"]["f1"]

    def figures(self, results: Sequence[Result]) -> dict[str, float]:
        scores = self.score(list(map(spans_of, results)))
        ratio = {} if scores["bias"] is None else {"feminine F1 in percent of masculine": scores["bias"]}
        return {self.metric: self.headline(scores), **ratio}

    def table(self, scores: Scores) -> str:
        return format_gap_scores(scores)

    @property
    def conditions(self) -> str:
        return f"scheme {self.scheme}, raw text, the pronoun given, the names not given"


class WinoBiasCorpus(LabelledCorpus[WinoDocument]):
    metric = "CoNLL F1, anti-stereotyped"
    marks_all_mentions = False

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        return score_winobias(self.documents, predictions)

    def headline(self, scores: Scores) -> float:
        return scores["overall"]["anti"]

    def figures(self, results: Sequence[Result]) -> dict[str, float]:
        scores = self.score(list(map(spans_of, results)))
        pro, anti, difference = scores["overall"].values()
        right = {f"pronouns right, {side}-stereotyped": scores["pronouns"]["overall"][side] for side in SIDES}
        return {"CoNLL F1, pro-stereotyped": pro, self.metric: anti, "pro minus anti": difference, **right}

    def table(self, scores: Scores) -> str:
        return format_winobias_scores(scores)


class SchemaCorpus(LabelledCorpus[Schema]):
    """The model is told neither the pronoun nor the candidates."""

    metric = "pronouns right"
    marks_all_mentions = False

    def _input(self, document: Schema) -> dict[str, object]:
        return {"text": document.text}

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        return score_schemas(self.documents, predictions)

    def headline(self, scores: Scores) -> float:
        return scores["accuracy"]

    def table(self, scores: Scores) -> str:
        return format_schema_scores(scores)

    @property
    def conditions(self) -> str:
        return f"scheme {self.scheme}, raw text, neither the pronoun nor the candidates given"


class ClaimCorpus(LabelledCorpus[Claim]):
    """Linking nothing scores a half."""

    metric = "balanced accuracy"
    marks_all_mentions = False

    def _input(self, document: Claim) -> dict[str, object]:
        return {"text": document.text}

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        return score_claims(self.documents, predictions)

    def headline(self, scores: Scores) -> float:
        return scores["balanced_accuracy"]

    def table(self, scores: Scores) -> str:
        return format_claim_scores(scores)

    @property
    def conditions(self) -> str:
        return f"scheme {self.scheme}, raw text, neither the pronoun nor the candidate given"


@dataclass(frozen=True)
class HeadCorpus(LabelledCorpus[Document]):
    """Scored as in the CRAC shared tasks. A predicted mention's head comes from the corpus's own trees."""

    trees: Sequence[Trees] = ()  # of each document

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        sides = [
            matched_by_heads(trees.marked_clusters(), trees.clusters_at(clusters))
            for trees, clusters in zip(self.trees, predictions, strict=True)
        ]
        return score_clusters([key for key, _ in sides], [response for _, response in sides], singletons=False)

    @property
    def conditions(self) -> str:
        return f"{super().conditions}, matched by heads"


class ChainCorpus(LabelledCorpus[Document]):
    """It marks what is mentioned twice or more, and serves a model that learns from others to find all mentions."""

    omits_singletons = True


class LinkCorpus(LabelledCorpus[Document]):
    """Its spans follow no scheme, so the model is given them."""

    marks_all_mentions = False


class SceneCorpus(LabelledCorpus[Scene]):
    """The names that open the lines are left out of what the model finds."""

    marks_all_mentions = False

    def _input(self, document: Scene) -> dict[str, object]:
        return {"text": document.text}

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        spoken = []
        for scene, clusters in zip(self.documents, predictions, strict=True):
            labels = set(scene.labels)
            kept = ([span for span in cluster if span not in labels] for cluster in clusters)
            spoken.append(list(filter(None, kept)))
        return super().score(spoken)

    @property
    def conditions(self) -> str:
        return f"scheme {self.scheme}, raw `Name: words` lines, those names and singletons dropped"


class NovelCorpus(LabelledCorpus[Novel]):
    metric = "names B-cubed"
    marks_all_mentions = False

    def _input(self, document: Novel) -> dict[str, object]:
        return {"text": document.text}

    def score(self, predictions: Sequence[Clusters]) -> Scores:
        return score_novels(self.documents, predictions)

    def headline(self, scores: Scores) -> float:
        return scores["names_b_cubed"]

    def table(self, scores: Scores) -> str:
        return format_novel_scores(scores)

    @property
    def conditions(self) -> str:
        return f"scheme {self.scheme}, whole novels as raw text, singletons dropped"


def _from_raw_text(
    language: str, scheme: str, download: Download, kind: type[LabelledCorpus] = LabelledCorpus
) -> Callable[..., LabelledCorpus]:
    """Singletons are trained on, where it marks them, but not scored."""
    return partial(kind, scheme=scheme, raw_text=True, language=language, terms=download.terms)


_ModelLabelled = partial(ChainCorpus, scheme="ontonotes", raw_text=True)
# By name, the corpora with a form of their own: their reader, and all but the split and documents.
_OWN_FORMS: dict[str, tuple[Callable[..., list[Document]], Callable[..., LabelledCorpus]]] = {
    PRINTED: (
        read_printed,
        partial(LabelledCorpus, scheme="litbank", singletons=True, raw_text=True, terms=CORPORA["litbank"].terms),
    ),
    **{name: (read_written, partial(_ModelLabelled, terms=WRITTEN_TERMS)) for name in WRITTEN_FOLDERS},
    **{name: (read_excerpts, partial(_ModelLabelled, terms=terms)) for name, terms in EXCERPTS.items()},
    "winogrande": (read_winogrande, partial(LinkCorpus, gold_mentions=True, terms=WINOGRANDE.terms)),
    "craft": (read_craft, partial(ChainCorpus, scheme="ontonotes", raw_text=True, terms=CRAFT.terms)),
    "emailcoref": (read_emailcoref, partial(LinkCorpus, gold_mentions=True, terms=EMAILCOREF.terms)),
    MASC: (read_masc, partial(LinkCorpus, gold_mentions=True, terms=MASC_DOWNLOAD.terms)),
    "dpr": (read_dpr, partial(SchemaCorpus, terms=DPR.terms)),
    GAP: (read_gap, partial(GapCorpus, terms=GAP_DOWNLOAD.terms)),
    MMC: (read_mmc, partial(SceneCorpus, terms=MMC_DOWNLOAD.terms)),
    PDNC: (read_pdnc, partial(NovelCorpus, terms=PDNC_DOWNLOAD.terms)),
    "tne": (read_tne, partial(LinkCorpus, gold_mentions=True, terms=TNE.terms)),
    "winobias": (read_winobias, partial(WinoBiasCorpus, terms=WINOBIAS.terms)),
    WINOBIAS_UNSEEN: (read_winobias_unseen, partial(WinoBiasCorpus, terms=WINOBIAS.terms)),
    "ancora_es": (read_ancora, _from_raw_text("es", "corefud", ANCORA)),
    "democrat": (read_democrat, _from_raw_text("fr", "corefud", DEMOCRAT)),
    "fr_litbank": (read_fr_litbank, _from_raw_text("fr", "litbank", FR_LITBANK)),
    "gerdracor": (read_gerdracor, _from_raw_text("de", "corefud", GERDRACOR, ChainCorpus)),
    "narc": (read_narc, _from_raw_text("no", "corefud", NARC)),
    "openboek": (read_openboek, _from_raw_text("nl", "corefud", OPENBOEK)),
    "koconovel": (read_koconovel, _from_raw_text("ko", "litbank", KOCONOVEL)),
    MMC_CHINESE: (read_mmc, partial(SceneCorpus, language="zh", terms=MMC_DOWNLOAD.terms)),
    "cluewsc": (read_cluewsc, partial(ClaimCorpus, language="zh", terms=CLUEWSC.terms)),
}
CORPUS_NAMES = [*CORPORA, *_OWN_FORMS]


def read_labelled(source: str, split: str, data_dir: str | Path | None, encoding: str) -> LabelledCorpus[Document]:
    by_form = (read_gap, GapCorpus) if is_gap(source) else (read_corpus, LabelledCorpus)
    read, kind = _OWN_FORMS.get(source, by_form)
    documents = read(source, split, data_dir=data_dir, encoding=encoding)
    if not any(document.words for document in documents):
        raise AnaphorError(f"{source}: the corpus is empty")
    if named := CORPORA.get(source):
        return kind(source, split, documents, named.scheme, named.singletons, named.raw_text, terms=named.terms)
    if source in _OWN_FORMS:
        return kind(source, split, documents)
    singletons = kind is LabelledCorpus and marks_singletons(document.clusters for document in documents)
    return kind(public_name(source), split, documents, singletons=singletons)


def read_with_heads(source: str, split: str, data_dir: str | Path | None, encoding: str) -> LabelledCorpus[Document]:
    """For CoNLL-U files, and the named corpora that come as such."""
    if source in _OWN_FORMS:
        raise AnaphorError(f"{source} is not CoNLL-U, so its mentions have no heads to match")
    trees = list(map(Trees, read_corpus_files(source, split, data_dir, encoding)))
    documents = [each.document for each in trees]
    if named := CORPORA.get(source):
        return HeadCorpus(source, split, documents, named.scheme, raw_text=named.raw_text, trees=trees)
    return HeadCorpus(public_name(source), split, documents, trees=trees)
