"""OpenBoek (van Cranenburgh and van Noord 2022): the openings of Dutch novels, in the spelling of their time."""

import csv
import io
from pathlib import Path

from ...pipelines.formats.documents import read_documents
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, read_text
from ...pipelines.text.document import Document
from .holding_out import split_by_name
from .named import Download, find_files
from .splits import required_split
from .tokenised import PARAGRAPH, written_out

OPENBOEK = Download("https://github.com/andreasvc/openboek", "CC BY 4.0", "van Cranenburgh and van Noord 2022")
_HELD_OUT = {"dev": ("Couperus_ElineVere",), "test": ("Tolstoy_AnnaKarenina",)}


def read_openboek(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    paths = find_files(data_dir, source, "coref/*.conll", OPENBOEK.address)
    paths = split_by_name(paths, required_split(split), _HELD_OUT)
    return [
        _as_typed(document, _spoken_words(path.parents[1] / "quotes" / f"{path.stem}.tsv", encoding))
        for path in paths
        for document in read_documents(path, encoding=encoding)
    ]


def _spoken_words(path: Path, encoding: str) -> list[range]:
    rows = csv.DictReader(io.StringIO(read_text(path, encoding), newline=""), delimiter="\t")
    try:
        places = [(int(row["ttokenno"]) - 1, int(row["end"]) - int(row["begin"]) + 1) for row in rows]
    except (csv.Error, KeyError, TypeError, ValueError):
        raise error_at(path, rows.line_num, "expected numbers in the columns ttokenno, begin and end") from None
    return [range(first, first + length) for first, length in places]


def _as_typed(tokenised: Document, speeches: list[range]) -> Document:
    """The files have no paragraphs, so one begins wherever speech opens a sentence, and where narration resumes."""
    words = [{"-": "—", ",,": '"'}.get(word, word) for word in tokenised.forms]
    gaps = {index: "" for index, word in enumerate(words) if word == "-ie"}
    follows_speech = False
    for first, end in tokenised.sentence_ranges:
        opens_speech = words[first] in ("—", '"') and end - first > 1
        has_speech = any(speech.start < end and first < speech.stop for speech in speeches)
        if opens_speech or (follows_speech and not has_speech and end - first > 1) or words[first - 1][-1].isalnum():
            gaps[first] = PARAGRAPH
        follows_speech = has_speech
    clusters = (map(tokenised.word_range, cluster) for cluster in tokenised.clusters)
    return written_out(tokenised.id, "nl", words, gaps, clusters)
