"""NARC (Mæhlum et al. 2022): Norwegian news and other prose, in Bokmål and Nynorsk."""

import re
from pathlib import Path

from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, numbered_lines, read_text
from ...pipelines.formats.standoff import Mark, Relation, marked_document
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .holding_out import split_by_work
from .named import Download, find_files
from .splits import required_split
from .tokenised import PARAGRAPH, written_out
from .xml_files import read_annotated_text

NARC = Download(
    "https://github.com/ltgoslo/NARC", "CC0 1.0; its texts may not be republished alone", "Mæhlum et al. 2022"
)
_MARK = re.compile(r"(T\d+)\tMarkable (\d{1,9} \d{1,9}(?:;\d{1,9} \d{1,9})*)\t")
_LINK = re.compile(r"R\d+\tCoref Arg1:(T\d+) Arg2:(T\d+)")
_RECORD = re.compile(r"T\d+\t|R\d+\tCoref")
_END_OF_HEADING = "|"


def read_narc(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """A long text comes in files whose names end in `_a`, `_b` and so on."""
    paths = find_files(data_dir, source, "v1.0/annotation_*/*.ann", NARC.address)
    paths = split_by_work(paths, required_split(split), lambda path: re.sub(r"_[a-z]$", "", path.stem))
    return [_as_typed(_tokenised(path, encoding)) for path in paths]


def _tokenised(path: Path, encoding: str) -> Document:
    """Not by our reader of brat: here a quote may run over several lines, and a mark's later fragments are noise."""
    text = read_annotated_text(path.with_suffix(".txt"), encoding)
    marks = []
    links = []
    for number, line in numbered_lines(read_text(path, encoding)):
        if mark := _MARK.match(line):
            marks.append(Mark(mark[1], [_first_fragment(mark[2], text)], None, f"{path}:{number}"))
        elif link := _LINK.match(line):
            links.append(Relation(None, list(link.groups()), f"{path}:{number}"))
        elif _RECORD.match(line):
            raise error_at(path, number, f"expected a Markable with offsets or a Coref of two, found {line[:60]!r}")
    return marked_document(path.stem, text, marks, links)


def _first_fragment(offsets: str, text: str) -> Span:
    """With those that follow it at once."""
    (start, end), *others = sorted(tuple(map(int, fragment.split())) for fragment in offsets.split(";"))
    for next_start, next_end in others:
        if not text[end:next_start].strip():
            end = max(end, next_end)
    return start, end


def _as_typed(tokenised: Document) -> Document:
    """A line is a sentence. One that ends without punctuation is a heading, and one that a dash opens is speech."""
    text = tokenised.text
    spans = [word.span() for word in re.finditer(r"\S+", text) if word[0] != _END_OF_HEADING]
    words = ["–" if text[start:end] == "-" else text[start:end] for start, end in spans]
    gaps = {}
    line_start = 0
    for index in range(1, len(spans)):
        gap = text[spans[index - 1][1] : spans[index][0]]
        if "\n" not in gap:
            continue
        is_heading = words[index - 1][-1].isalnum() or _END_OF_HEADING in gap
        if is_heading:
            gaps[line_start] = PARAGRAPH
        if is_heading or gap.count("\n") > 1 or words[index] == "–":
            gaps[index] = PARAGRAPH
        line_start = index
    as_given = Document(text, spans, [0])
    mentions = (map(as_given.word_range, cluster) for cluster in tokenised.clusters)
    clusters = ([(first, end) for first, end in cluster if first < end] for cluster in mentions)
    largest_first = sorted(clusters, key=len, reverse=True)
    return written_out(tokenised.id, "no", words, gaps, largest_first)
