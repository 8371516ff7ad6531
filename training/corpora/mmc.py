"""MMC (Zheng et al. 2023): scenes of television dialogue, written as users paste them, a `Name: words` line each."""

from bisect import bisect_right
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.documents import read_documents
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split

MMC = "mmc"
MMC_CHINESE = "mmc-zh"
MMC_DOWNLOAD = Download("https://github.com/boyuanzheng010/mmc", "none stated", "Zheng et al. 2023")


@dataclass(frozen=True)
class Scene(Document):
    labels: list[Span] = field(default_factory=list)  # the names that open its lines, which the corpus does not mark


def read_mmc(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    if (split := required_split(split)) == "train":
        raise AnaphorError(f"{source} states no licence, so it is only for measuring; use its dev or test split")
    is_chinese = source == MMC_CHINESE
    pattern = f"mmc_zh_corrected/{split}.chinese.v4_gold_conll" if is_chinese else f"{split}.english.v4_gold_conll"
    documents = read_documents(find_files(data_dir, MMC, pattern, MMC_DOWNLOAD.address)[0], encoding=encoding)
    return list(map(_scene, map(_unspaced, documents) if is_chinese else documents))


def _unspaced(document: Document) -> Document:
    """Each character is a row, even in a Latin name."""
    forms = document.forms
    words = list(pairwise(accumulate(map(len, forms), initial=0)))
    clusters = (map(document.word_range, cluster) for cluster in document.clusters)
    return replace(document, text="".join(forms), words=words).with_word_clusters(clusters)


def _scene(document: Document) -> Scene:
    lines = list(map(document.character_span, document.sentence_ranges))
    text = ""
    labels = []
    shifts = []  # how far each line moves
    for (start, end), speaker in zip(lines, document.speakers or [""] * len(lines), strict=True):
        if speaker:
            labels.append((len(text), len(text) + len(speaker)))
            text += f"{speaker}: "
        shifts.append(len(text) - start)
        text += document.text[start:end] + "\n"

    def moved(span: Span) -> Span:
        shift = shifts[bisect_right(lines, span[0], key=lambda line: line[0]) - 1]
        return span[0] + shift, span[1] + shift

    clusters = [list(map(moved, cluster)) for cluster in document.clusters]
    return replace(Scene.from_text(text), clusters=clusters, id=document.id, labels=labels)
