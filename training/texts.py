"""The bare texts of a source: of any corpus that goes by a name, or of plain files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ..pipelines.formats.files import files_under
from .corpora.corpus import public_name
from .corpora.events import EVENT_CORPORA, read_events
from .corpora.named import NO_TERMS, Terms
from .corpora.plain_sources import PLAIN_SOURCES
from .corpora.questions import QUESTION_CORPORA, read_question_split
from .corpora.relations import RELATION_CORPORA, read_relations
from .distant.stream import read_plain_texts
from .evaluation import CORPUS_NAMES, read_labelled
from .recipe import Source

NAMES = frozenset([*CORPUS_NAMES, *RELATION_CORPORA, *QUESTION_CORPORA, *EVENT_CORPORA, *PLAIN_SOURCES])
_JSON = (".json", ".jsonl")
PLAIN_SUFFIXES = (".txt", *_JSON)


@dataclass(frozen=True)
class Texts:
    name: str
    runs: list[list[str]]  # a run is one document, or paragraphs that follow each other
    terms: Terms = NO_TERMS

    def __iter__(self) -> Iterator[str]:
        return (text for run in self.runs for text in run)


def read_texts(source: Source, split: str, data_dir: str | None, encoding: str) -> Texts:
    name = source.corpus
    split = source.split or split
    limit = source.documents
    if name in CORPUS_NAMES:
        corpus = read_labelled(name, split, data_dir, encoding)
        return Texts(name, [[document.text] for document in corpus.documents[:limit]], corpus.terms)
    if plain := PLAIN_SOURCES.get(name):
        return Texts(name, plain.works(data_dir, encoding)[:limit], plain.download.terms)
    if name in RELATION_CORPORA:
        documents = read_relations(name, split, data_dir, encoding)[:limit]
        return Texts(name, [[document.text] for document in documents], RELATION_CORPORA[name].download.terms)
    if name in QUESTION_CORPORA:
        passages = dict.fromkeys(each.passage for each in read_question_split(name, split, data_dir, encoding))
        return Texts(name, [list(passages)[:limit]], QUESTION_CORPORA[name].download.terms)
    if name in EVENT_CORPORA:
        marked = read_events(name, split, data_dir, encoding)[:limit]
        return Texts(name, [[document.text] for document in marked], EVENT_CORPORA[name].download.terms)
    path = Path(name).expanduser()
    files = files_under(path, lambda file: file.suffix.lower() in PLAIN_SUFFIXES)
    runs = (run for file in (files if path.is_dir() else [path]) for run in _runs(file, limit, encoding))
    return Texts(public_name(name), list(islice(runs, limit)))


def _runs(file: Path, limit: int | None, encoding: str) -> list[list[str]]:
    texts = list(islice(read_plain_texts(str(file), encoding), limit))
    return [[text] for text in texts] if file.suffix.lower() in _JSON else [texts]


def join_paragraphs(paragraphs: Iterable[str], characters: int) -> Iterator[str]:
    """Passages of at most so many characters, unless one paragraph has more."""
    passage = ""
    for paragraph in paragraphs:
        if passage and len(passage) + 2 + len(paragraph) > characters:
            yield passage
            passage = ""
        passage = f"{passage}\n\n{paragraph}" if passage else paragraph
    if passage:
        yield passage
