"""LitBank's novels with the paragraphs that they were printed in, and the speakers of their quotations."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import regex

from ...configuration.errors import AnaphorError
from ...pipelines.formats.documents import read_documents
from ...pipelines.formats.files import DEFAULT_ENCODING, read_text
from ...pipelines.languages.base import Pronoun
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span, WordRange
from .named import CORPORA, find_files
from .splits import required_split

PRINTED = "litbank_original"
_OPENING_WORDS = 12  # by which the labelled part is found
_LONGEST_GAP = 60  # characters between two words in print
_IN_PDNC = regex.compile("pride_and_prejudice|man_who_was_thursday|affair_at_styles")  # scored whole there
_GUTENBERG_FOOTER = regex.compile(r"(?im)^\W*end of (?:the |this )?project gutenberg")


class SpokenNovel(NamedTuple):
    document: Document
    clusters: list[list[WordRange]]
    speakers: dict[int, int | None]  # for each spoken word, the index of its speaker's cluster, if that is found


def read_printed(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    documents = []
    for _, document, printed in _novels(required_split(split), data_dir):
        documents.append(printed.with_word_clusters(map(document.word_range, each) for each in document.clusters))
    return documents


def unlabelled_rests(data_dir: str | Path | None) -> Iterator[str]:
    """What follows the labelled part of each training novel."""
    for path, document, original in _originals("train", data_dir):
        if not _IN_PDNC.search(path.name):
            end = max((span[1] for span in _places(document.forms, original) if span), default=0)
            yield _GUTENBERG_FOOTER.split(original[end:])[0]


def _novels(split: str, data_dir: str | Path | None) -> Iterator[tuple[Path, Document, Document]]:
    """Each one's file, and its words as they are labelled and as printed."""
    for path, document, original in _originals(split, data_dir):
        yield path, document, as_printed(document, original)


def _originals(split: str, data_dir: str | Path | None) -> Iterator[tuple[Path, Document, str]]:
    """Each one's file, its labelled part, and its text."""
    litbank = CORPORA["litbank"]
    # The clone has these in `original/`, which may also lie beside it.
    originals = {path.stem: path for path in find_files(data_dir, "", "litbank*/original/*.txt", litbank.repository)}
    for path in litbank.files(split, data_dir):
        (document,) = read_documents(path)
        name = path.stem.removesuffix("_brat")
        if name not in originals:
            raise AnaphorError(f"LitBank's original/{name}.txt is missing; get it from {litbank.repository}")
        yield path, document, read_text(originals[name])


def read_spoken_novels(split: str, data_dir: str | Path | None) -> Iterator[SpokenNovel]:
    for path, document, printed in _novels(split, data_dir):
        quotations = path.parents[2] / "quotations" / "tsv" / f"{path.stem}.ann"
        clusters = [list(map(document.word_range, cluster)) for cluster in document.clusters]
        speakers = _speakers_clusters(_labels(quotations, document), clusters, document)
        yield SpokenNovel(printed, clusters, speakers)


def as_printed(document: Document, printed: str) -> Document:
    """The same words and sentences, with the white space that they have in print. It has no clusters."""
    forms = document.forms
    text = ""
    position = 0
    words: list[Span] = []
    for form, place in zip(forms, _places(forms, printed), strict=True):
        if place is None:
            text += " "
        else:
            text += regex.sub(r"\S", "", printed[position : place[0]]) if words else ""
            position = place[1]
        words.append((len(text), len(text) + len(form)))
        text += form
    return replace(document, text=text, words=words, clusters=[])


def _places(forms: list[str], printed: str) -> Iterator[Span | None]:
    """Where each word stands in print, if it is found."""
    opening = regex.search(r"\W*".join(map(regex.escape, forms[:_OPENING_WORDS])), printed)
    position = opening.start() if opening else 0
    for form in forms:
        start = printed.find(form, position, position + _LONGEST_GAP + len(form))
        if start < 0:
            yield None
        else:
            position = start + len(form)
            yield start, position


def _speakers_clusters(
    labels: dict[int, str], clusters: list[list[WordRange]], document: Document
) -> dict[int, int | None]:
    """The labels' numbers are not the CoNLL files'. One stands for the cluster of its *I*, or else of its name."""
    forms = document.forms
    own_pronouns: dict[str, Counter[int]] = defaultdict(Counter)
    by_name: dict[str, Counter[int]] = defaultdict(Counter)
    for number, cluster in enumerate(clusters):
        for first, end in cluster:
            phrase = " ".join(forms[first:end])
            by_name[_letters(phrase)][number] += 1
            if document.language.pronouns.get(phrase.lower()) == Pronoun(1) and first in labels:
                own_pronouns[labels[first]][number] += 1
    votes = {label: own_pronouns[label] or by_name[_letters(label)] for label in set(labels.values())}
    return {word: max(votes[label], key=votes[label].__getitem__, default=None) for word, label in labels.items()}


def _letters(name: str) -> str:
    return "".join(filter(str.isalpha, name)).lower()


def _labels(path: Path, document: Document) -> dict[int, str]:
    rows = [line.split("\t") for line in read_text(path).splitlines()]
    labels = {row[1]: row[2] for row in rows if row[0] == "ATTRIB"}
    speakers: dict[int, str] = {}
    for row in rows:
        if row[0] == "QUOTE" and row[1] in labels:
            first = document.sentence_starts[int(row[2])] + int(row[3])
            last = document.sentence_starts[int(row[4])] + int(row[5])
            speakers |= dict.fromkeys(range(first, last + 1), labels[row[1]])
    return speakers
