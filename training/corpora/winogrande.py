"""WinoGrande (Sakaguchi et al. 2020): sentences with a blank for one of two things. A pronoun fills it here."""

import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, StrictStr

from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split

WINOGRANDE = Download("https://github.com/allenai/winogrande", "CC BY", "Sakaguchi et al. 2020")
_FILES = {"train": "train_l.jsonl", "dev": "dev.jsonl", "test": "test.jsonl"}
_OPENS_CLAUSE = r"(?:[,.;!]|\b(?:because|so|but|since|as|and|when|while|although|though|if|until|whereas|however)) +"
_NAME_AS_SUBJECT = re.compile(rf"(?i){_OPENS_CLAUSE}(?P<blank>_) (?=\w)")
_NAME_AS_OWNER = re.compile(r"(?P<blank>_ ?['’]s) (?=\w)")
_THING_AS_SUBJECT = re.compile(
    rf"(?i){_OPENS_CLAUSE}(?P<blank>(?:the )?_) (?P<verb>is|was|has|had|are|were|have|\w+ed)\b"
)
_GENDER_SIGNS = {"he": -1, "him": -1, "his": -1, "she": 1, "her": 1}


class _Item(BaseModel):
    qID: StrictStr
    sentence: StrictStr
    option1: StrictStr
    option2: StrictStr
    answer: Literal["1", "2"]

    @property
    def options(self) -> tuple[str, str]:
        """The right one first."""
        return (self.option1, self.option2) if self.answer == "1" else (self.option2, self.option1)


def read_winogrande(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """The items in whose blank a pronoun is sure to be grammatical, which are some four in five."""
    path = find_files(data_dir, source, _FILES[required_split(split)], WINOGRANDE.address)[0]
    items = list(read_records(path, encoding, _Item.model_validate))
    leanings = _leanings(items)
    return [document for item in items if (document := _document(item, leanings))]


def _leanings(items: list[_Item]) -> Counter[str]:
    """Above 0 for a woman's name, and below for a man's. An item's two people are of one gender."""
    leanings: Counter[str] = Counter()
    for item in items:
        sign = sum(_GENDER_SIGNS.get(word, 0) for word in re.findall(r"\w+", item.sentence.lower()))
        if all(option.istitle() for option in item.options):
            leanings.update(dict.fromkeys(item.options, sign))
    return leanings


def _document(item: _Item, leanings: Counter[str]) -> Document | None:
    filling = _filling(item, leanings)
    if filling is None:
        return None
    (start, end), pronoun = filling
    before = item.sentence[:start]
    pronoun = pronoun.capitalize() if before.rstrip().endswith((".", "!")) else pronoun
    right, wrong = (_uses(option, before) for option in item.options)
    overlap = any(first < other_end and other < last for first, last in right for other, other_end in wrong)
    if not right or not wrong or overlap:
        return None
    document = Document.from_text(before + pronoun + item.sentence[end:])
    return replace(document, clusters=[[*right, (start, start + len(pronoun))], wrong], id=item.qID)


def _filling(item: _Item, leanings: Counter[str]) -> tuple[Span, str] | None:
    """The blank, with any article or ending, and the pronoun for it."""
    if all(leanings[option] for option in item.options):
        is_woman = sum(leanings[option] for option in item.options) > 0
        if found := _NAME_AS_OWNER.search(item.sentence):
            return found.span("blank"), "her" if is_woman else "his"
        if found := _NAME_AS_SUBJECT.search(item.sentence):
            return found.span("blank"), "she" if is_woman else "he"
    elif item.options[0].islower() and (found := _THING_AS_SUBJECT.search(item.sentence)):
        looks_plural = re.search(r"[^su]s$", item.options[0]) is not None
        verb = found["verb"]
        if verb not in (("is", "was", "has") if looks_plural else ("are", "were", "have")):
            return found.span("blank"), "they" if looks_plural else "it"
    return None


def _uses(option: str, text: str) -> list[Span]:
    """With the article, and with the ending of an owner, as the default scheme has them."""
    pattern = rf"(?i)\b(?:(?:the|an?|his|her|my|their|our|some) )?{re.escape(option)}(?:['’]s)?\b"
    return [found.span() for found in re.finditer(pattern, text)]
