"""What GUM and GAP say of entities: the type of each mention, and the gender that goes with a first name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import conllu

from ..modeling.batch import WordBounds
from ..pipelines.formats.files import read_text
from ..pipelines.languages.wording import Wording
from ..pipelines.text.document import Document
from ..pipelines.text.spans import Span
from .corpora.gap import GAP, GapDocument, read_gap
from .evaluation import read_labelled

ENTITY_TYPES = [
    "abstract",
    "animal",
    "event",
    "object",
    "organization",
    "person",
    "place",
    "plant",
    "substance",
    "time",
]

# "(3-person-new-..." opens a mention, and "3)" closes it; a mention of one word has only the bracket for that.
_BRACKET = re.compile(r"\((?P<opened>\d+)-(?P<type>[a-z]+)[^()]*(?P<alone>\))?|(?P<closed>\d+)\)")


def gum_words(path: Path) -> tuple[Document, list[conllu.Token]]:
    """A document of GUM, and all that it says of each word."""
    sentences = [each.filter(id=lambda number: isinstance(number, int)) for each in conllu.parse(read_text(path))]
    document = Document.from_sentences([[word["form"] for word in sentence] for sentence in sentences])
    return document, [word for sentence in sentences for word in sentence]


def typed_mentions(words: Iterable[conllu.Token]) -> dict[WordBounds, str]:
    """In text order."""
    types = {}
    unclosed: dict[str, list[tuple[int, str]]] = defaultdict(list)  # by entity: a first word and a type
    for index, word in enumerate(words):
        for bracket in _BRACKET.finditer((word["misc"] or {}).get("Entity", "")):
            if bracket["opened"]:
                unclosed[bracket["opened"]].append((index, bracket["type"]))
            ended = bracket["opened"] if bracket["alone"] else bracket["closed"]
            if ended and unclosed[ended]:
                first, entity_type = unclosed[ended].pop()
                types[WordBounds(first, index)] = entity_type
    return dict(sorted(types.items()))


def gendered_names(split: str, data_dir: str | None) -> list[tuple[str, bool]]:
    """The first words of people's names, each with whether a bearer is feminine. A word may come with both."""
    names: set[tuple[str, bool]] = set()
    for corpus in "gum", "litbank":
        for document in read_labelled(corpus, split, data_dir, "utf-8").documents:
            names.update(_names_with_pronouns(document))
    for document in read_gap(GAP, split, data_dir=data_dir):
        assert isinstance(document, GapDocument)
        wording = document.wording
        for span, _ in document.names:  # both have the pronoun's gender
            if name := _first_name(document, wording, span):
                names.add((name, document.gender == "feminine"))
    return sorted(names)


def _names_with_pronouns(document: Document) -> Iterator[tuple[str, bool]]:
    wording = document.wording
    for cluster in document.clusters:
        traits = [document.language.traits_of(wording, *document.word_range(span)) for span in cluster]
        genders = {each.gender for each in traits if each.pronoun and each.gender}
        if genders in ({"feminine"}, {"masculine"}):
            names = (_first_name(document, wording, span) for span in cluster)
            yield from ((name, "feminine" in genders) for name in names if name)


def _first_name(document: Document, wording: Wording, span: Span) -> str | None:
    """A job, or a surname after a title, is none."""
    first, end = document.word_range(span)
    form = wording.form(first)
    return form if document.language.traits_of(wording, first, end).is_named_first(form) else None
