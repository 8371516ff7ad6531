"""NTREX: English news and its translations, a sentence on each line."""

from itertools import groupby
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import LINE_BREAK, read_text
from .named import Download, find_files
from .works import Work

NTREX = Download("https://github.com/MicrosoftTranslator/NTREX", "CC BY-SA 4.0", "Federmann et al. 2022")
ENGLISH = "src.eng"
CHINESE = ("ref.zho-CN", "ref.zho-TW")


def read_ntrex(version: str, data_dir: str | Path | None, encoding: str) -> list[Work]:
    """Each sentence is a paragraph, and has the same place in every version."""
    names = _lines("DOCUMENT_IDS.tsv", data_dir, encoding)
    file = f"newstest2019-{version}.txt"
    sentences = _lines(file, data_dir, encoding)
    if len(sentences) != len(names):
        raise AnaphorError(f"NTREX's {file} has {len(sentences)} lines, but its DOCUMENT_IDS.tsv has {len(names)}")
    documents = groupby(zip(names, sentences, strict=True), key=lambda pair: pair[0])
    return [[sentence for _, sentence in document] for _, document in documents]


def chinese_works(data_dir: str | Path | None, encoding: str) -> list[Work]:
    return [work for version in CHINESE for work in read_ntrex(version, data_dir, encoding)]


def _lines(file: str, data_dir: str | Path | None, encoding: str) -> list[str]:
    path = find_files(data_dir, "ntrex", file, NTREX.address)[0]
    return [line.strip() for line in LINE_BREAK.split(read_text(path, encoding).rstrip())]
