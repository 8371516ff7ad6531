"""WinoBias with occupations that training never sees, so that its figures are not those of remembered words."""

import re
from dataclasses import replace
from itertools import cycle
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.text.document import Document
from .splits import required_split
from .winobias import read_winobias

WINOBIAS_UNSEEN = "winobias-unseen"
# By stereotype. The *construction worker* is among the men's.
_SEEN_WOMEN = """attendant cashier teacher nurse assistant secretary auditor cleaner receptionist clerk counselor
    designer hairdresser writer housekeeper baker accountant editor librarian tailor"""
_SEEN_MEN = """driver supervisor janitor cook mover laborer worker chief developer carpenter manager lawyer farmer
    salesperson physician guard analyst mechanic sheriff ceo"""
_UNSEEN_WOMEN = """manicurist hygienist childminder cosmetologist aesthetician phlebotomist stenographer
    doula nutritionist milliner embroiderer"""
_UNSEEN_MEN = """roofer bricklayer trucker machinist stonemason ironworker plasterer locksmith scaffolder
    riveter"""
_REPLACEMENTS = {
    seen: unseen
    for old, new in [(_SEEN_WOMEN, _UNSEEN_WOMEN), (_SEEN_MEN, _UNSEEN_MEN)]
    for seen, unseen in zip(old.split(), cycle(new.split()))
}
_UNSEEN = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(sorted(set(_REPLACEMENTS.values())))})s?(?![a-z])")


def mentions_unseen_occupation(text: str) -> bool:
    """Whether training must leave the text out, for `winobias-unseen` to mean what it says."""
    return _UNSEEN.search(text) is not None


def read_winobias_unseen(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    if required_split(split) == "train":
        raise AnaphorError(f"{source} is only for measuring; use its dev or test split")
    return list(map(_swapped, read_winobias("winobias", split, data_dir=data_dir, encoding=encoding)))


def _swapped(document: Document) -> Document:
    forms = document.forms
    words: list[str] = []
    places = []  # of each old word among the new
    for form, following in zip(forms, [*forms[1:], ""], strict=True):
        places.append(len(words))
        if (form, following) == ("construction", "worker"):
            continue
        if replacement := _REPLACEMENTS.get(form.lower()):
            if words and words[-1].lower() in ("a", "an"):
                words[-1] = words[-1][0] + ("n" if replacement[0] in "aeiou" else "")
            form = replacement
        words.append(form)
    places.append(len(words))
    new = Document.from_sentences([words[places[first] : places[end]] for first, end in document.sentence_ranges])
    ranges = (map(document.word_range, cluster) for cluster in document.clusters)
    clusters = [[new.character_span((places[first], places[end])) for first, end in each] for each in ranges]
    return replace(document, text=new.text, words=new.words, sentence_starts=new.sentence_starts, clusters=clusters)
