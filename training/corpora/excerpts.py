"""Excerpts of public plain texts, model-labelled for this project. Only offsets and digests are kept."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from pydantic import BaseModel

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from ..digest import digest_of
from .named import Terms
from .ntrex import NTREX
from .plain_sources import PLAIN_SOURCES
from .splits import split_without_test
from .works import Work

_LICENCE = "labels Apache 2.0; texts under their sources' licences (CC BY-SA, CC BY, public domain and others)"
EXCERPTS = {
    "excerpts": Terms(
        _LICENCE,
        "model-labelled, for anaphor; texts from SQuAD, OneStopEnglish, FairytaleQA, SQuALITY, MASC, QMSum, "
        "Topical-Chat, Based Cooking, Open Source Guides and Project Gutenberg",
    ),
    "more_excerpts": Terms(
        _LICENCE,
        "model-labelled, for anaphor; texts from SQuAD, OneStopEnglish, FairytaleQA, SQuALITY, MASC, QMSum, "
        "Topical-Chat, Pratham Books, Open Source Guides and Project Gutenberg",
    ),
    "excerpts_zh": Terms(
        _LICENCE,
        "model-labelled, for anaphor; texts from DRCD, CMRC 2018 and 2019, GCDT, KdConv, Lu Xun, African Storybook, "
        "HowToCook and Open Source Guides",
    ),
    "projected_zh": Terms(
        f"labels Apache 2.0; texts {NTREX.licence}",
        f"model-labelled in English and projected, for anaphor; texts from NTREX, {NTREX.terms.credit}",
    ),
}
PARAGRAPH_BREAK = "\n\n"
_FOLDER = Path(__file__).with_name("excerpt_labels")  # a folder for each corpus, with a file for each source
_EXCERPTS_PER_DEV = 10
_DIGEST_LENGTH = 12


class _Excerpt(BaseModel):
    opening: str  # the digest of its first paragraph
    paragraphs: int
    digest: str  # of its text
    work: int | None = None  # a number that decides the split in place of the line's, for excerpts that overlap
    clusters: list[list[Span]]


def fingerprint(text: str) -> str:
    return digest_of([text])[:_DIGEST_LENGTH]


def excerpt_line(paragraphs: list[str], clusters: list[list[Span]], work: int) -> str:
    """For a file of labels. The offsets count a blank line between paragraphs, and works count from 1."""
    excerpt = _Excerpt(
        opening=fingerprint(paragraphs[0]),
        paragraphs=len(paragraphs),
        digest=fingerprint(PARAGRAPH_BREAK.join(paragraphs)),
        work=work,
        clusters=clusters,
    )
    return f"{excerpt.model_dump_json()}\n"


def read_excerpts(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    split = split_without_test(source, split)
    documents = []
    for path in sorted((_FOLDER / source).glob("*.jsonl")):
        places = _places(PLAIN_SOURCES[path.stem].works(data_dir, encoding))
        for number, excerpt in enumerate(read_records(path, DEFAULT_ENCODING, _Excerpt.model_validate), 1):
            if ((excerpt.work or number) % _EXCERPTS_PER_DEV == 0) != (split == "dev"):
                continue
            runs = (work[first : first + excerpt.paragraphs] for work, first in places[excerpt.opening])
            texts = map(PARAGRAPH_BREAK.join, runs)
            text = next((each for each in texts if fingerprint(each) == excerpt.digest), None)
            if text is None:
                raise AnaphorError(f"your copy of {path.stem} lacks the text that line {number} of {path} labels")
            documents.append(replace(Document.from_text(text), clusters=excerpt.clusters, id=f"{path.stem}-{number}"))
    return documents


def _places(works: list[Work]) -> dict[str, list[tuple[Work, int]]]:
    """Where each paragraph is, by its digest. A clone may hold more works than were read, or have another order."""
    places = defaultdict(list)
    for work in works:
        for index, paragraph in enumerate(work):
            places[fingerprint(paragraph)].append((work, index))
    return places
