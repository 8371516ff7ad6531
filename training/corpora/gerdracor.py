"""GerDraCor-Coref (Pagel and Reiter 2020): acts of German plays, written as `Name: words` lines."""

import re
from collections import Counter, defaultdict
from itertools import chain, takewhile
from pathlib import Path

from ...pipelines.formats.conll_reader import read_conll
from ...pipelines.formats.files import DEFAULT_ENCODING, numbered_lines, read_text
from ...pipelines.text.document import Document
from .holding_out import split_by_work
from .named import Download, find_files
from .splits import required_split
from .tokenised import written_out

GERDRACOR = Download("https://github.com/quadrama/gerdracor-coref", "CC0 1.0", "Pagel and Reiter 2020")
_PARTICLES = ("von", "van", "der", "und")
_CLIPPED = ("s", "n", "m", "ne", "nen", "r", "t", "st")  # what an apostrophe joins to the word before


def read_gerdracor(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """The files of whole plays repeat those of their acts, and are not read. A play with several acts is in train."""
    paths = find_files(data_dir, source, "conll/part/*.conll", GERDRACOR.address)
    acts = Counter(map(_play, paths))
    chosen = split_by_work([path for path in paths if acts[_play(path)] == 1], required_split(split), _play)
    if required_split(split) == "train":
        chosen = sorted(chosen + [path for path in paths if acts[_play(path)] > 1])
    return [
        _act(path.name.partition(".")[0], found.document)
        for path in chosen
        for found in read_conll(_without_stray_brackets(read_text(path, encoding)), path)
    ]


def _play(path: Path) -> str:
    return path.name.partition("_")[0]


def _without_stray_brackets(text: str) -> str:
    """A few acts have a mention that only opens, or only closes."""
    rows = [line.rstrip().rpartition("\t") for _, line in numbered_lines(text)]
    brackets = [last.split("|") for _, _, last in rows]
    unclosed: dict[str, list[tuple[int, str]]] = defaultdict(list)
    strays = []
    for row, own in enumerate(brackets):
        for bracket in own:
            if re.fullmatch(r"\(\d+", bracket):
                unclosed[bracket[1:]].append((row, bracket))
            elif re.fullmatch(r"\d+\)", bracket) and unclosed[bracket[:-1]]:
                unclosed[bracket[:-1]].pop()
            elif re.fullmatch(r"\d+\)", bracket):
                strays.append((row, bracket))
    for row, bracket in chain(strays, *unclosed.values()):
        brackets[row].remove(bracket)
    cells = ("|".join(own) if own else "-" for own in brackets)
    return "\n".join(start + tab + cell for (start, tab, _), cell in zip(rows, cells, strict=True))


def _act(name: str, tokenised: Document) -> Document:
    """Its speakers are sentences in capitals. One without a full stop is followed by a stage direction."""
    words = tokenised.forms
    gaps = _around_apostrophes(words)
    labels = {}  # the end of each, by its first word
    for first, end in tokenised.sentence_ranges:
        label = list(takewhile(_is_in_capitals, words[first:end]))
        stop = first + len(label)
        if not label or words[stop:end] not in ([], ["."]):
            continue
        labels[first] = stop
        gaps[first] = "\n"
        words[first:stop] = [word.lower() if word.lower() in _PARTICLES else word.title() for word in label]
        words[first] = words[first].title()
        if stop < end:
            words[stop] = ":"
        else:
            gaps[stop] = ": "
    mentions = (map(tokenised.word_range, cluster) for cluster in tokenised.clusters)
    clusters = ([(first, min(end, labels.get(first, end))) for first, end in cluster] for cluster in mentions)
    return written_out(name, "de", words, gaps, clusters)


def _is_in_capitals(word: str) -> bool:
    return len(word) > 1 and word.replace("ß", "").isupper()


def _around_apostrophes(words: list[str]) -> dict[int, str]:
    """*hab'*, *geht's* and *g'standen*."""
    gaps = {}
    for index in range(1, len(words) - 1):
        if words[index] == "'":
            if words[index - 1][-1].isalpha():
                gaps[index] = ""
            if words[index + 1] in _CLIPPED or words[index - 1].lower() in ("g", "z", "b"):
                gaps[index + 1] = ""
    return gaps
