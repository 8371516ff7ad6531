"""GAP (Webster et al. 2018): texts with one pronoun, two names, and which of them it refers to."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING, error_at, numbered_lines, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.spans import Span
from .named import Download, find_files
from .splits import required_split

GAP = "gap"
GAP_DOWNLOAD = Download(
    "https://github.com/google-research-datasets/gap-coreference",
    "Apache 2.0; texts from Wikipedia, CC BY-SA",
    "Webster et al. 2018",
)
_FILES = {"train": "gap-development.tsv", "dev": "gap-validation.tsv", "test": "gap-test.tsv"}
_COLUMNS = ["ID", "Text", "Pronoun", "Pronoun-offset", "A", "A-offset", "A-coref", "B", "B-offset", "B-coref"]
_GENDERS = dict.fromkeys(["he", "him", "his"], "masculine") | dict.fromkeys(["she", "her", "hers"], "feminine")


@dataclass(frozen=True)
class GapDocument(Document):
    pronoun: Span = (0, 0)
    gender: str = ""
    names: list[tuple[Span, bool]] = field(default_factory=list)  # each, and whether the pronoun refers to it


def is_gap(source: str) -> bool:
    return source == GAP or Path(source).suffix.lower() == ".tsv"


def read_gap(
    source: str, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """`source` is "gap", or a file in its form."""
    name = _FILES[required_split(split)]
    path = find_files(data_dir, GAP, name, GAP_DOWNLOAD.address)[0] if source == GAP else Path(source).expanduser()
    # Quotation marks in GAP's fields are text.
    rows = [(number, line.split("\t")) for number, line in numbered_lines(read_text(path, encoding)) if line.strip()]
    if not rows:
        return []
    header_line, header_cells = rows[0]
    header = [cell.strip() for cell in header_cells]
    if missing := [column for column in _COLUMNS if column not in header]:
        raise error_at(
            path, header_line, f"a GAP file has unquoted, tab-separated columns; this lacks {', '.join(missing)}"
        )
    documents: list[Document] = []
    for number, values in rows[1:]:
        try:
            documents.append(_document(dict(zip(header, values, strict=False))))
        except AnaphorError as error:
            raise error_at(path, number, error) from None
    return documents


def _document(row: dict[str, str]) -> GapDocument:
    if missing := [column for column in _COLUMNS if not row.get(column, "").strip()]:
        raise AnaphorError(f"no value for {missing[0]}; columns are separated by tabs")
    pronoun = _span(row, "Pronoun")
    if (gender := _GENDERS.get(row["Pronoun"].lower())) is None:
        raise AnaphorError(f"the pronoun {row['Pronoun']!r} is none of {', '.join(_GENDERS)}")
    names = []
    for name in "AB":
        if (label := row[f"{name}-coref"].strip().upper()) not in ("TRUE", "FALSE"):
            raise AnaphorError(f"{name}-coref is {label!r}, not TRUE or FALSE")
        names.append((_span(row, name), label == "TRUE"))
    clusters = [sorted([pronoun, *(span for span, is_meant in names if is_meant)])]
    clusters += [[span] for span, is_meant in names if not is_meant]
    document = GapDocument.from_text(row["Text"])
    return replace(document, clusters=clusters, id=row["ID"], pronoun=pronoun, gender=gender, names=names)


def _span(row: dict[str, str], column: str) -> Span:
    offset = row[f"{column}-offset"].strip()
    if not offset.isdecimal() or len(offset) > 9 or not row["Text"].startswith(row[column], int(offset)):
        raise AnaphorError(f"{column} is {row[column]!r}, but the text does not have that at offset {offset}")
    return int(offset), int(offset) + len(row[column])
