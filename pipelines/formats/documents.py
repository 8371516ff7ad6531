"""Picks the reader or the writer for a file or a folder."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from ...configuration.errors import AnaphorError
from ..text.document import Document
from .brat_reader import read_brat, text_file
from .brat_writer import write_brat
from .compression import is_compressed, uncompressed_name
from .conll_reader import read_conll
from .conll_writer import format_conll
from .conllu_reader import read_conllu
from .conllu_writer import format_conllu
from .detection import ALL_SUFFIXES, SUFFIXES, format_of, format_of_file
from .files import DEFAULT_ENCODING, error_at, files_under, read_text
from .json_lines import read_json
from .json_writer import format_e2e, format_jsonl
from .label_studio_reader import holds_tasks, read_label_studio
from .label_studio_writer import as_array, format_task, write_labelling_config
from .located import LocatedDocument
from .replacing import replacing

_FORMATS = ("conll", "conllu", "jsonl", "e2e", "label-studio", "brat")
_TABLE_SUFFIXES = (".csv", ".parquet")  # not `.tsv`, which CoNLL files use too


def read_documents(
    path: str | Path, *, format: str | None = None, encoding: str = DEFAULT_ENCODING, annotated: bool = True
) -> list[Document]:
    """The documents of a file, or of the corpus files anywhere under a folder.

    Args:
        path: a CoNLL, CoNLL-U, JSON lines, Label Studio or brat file, which may be compressed, or a folder.
        format: `"conll"`, `"conllu"`, `"jsonl"` or `"brat"`. By default a file's suffix tells, or else its content.
        encoding: that of the files.
        annotated: with False, JSON records may lack `clusters`.

    Raises:
        AnaphorError: for a malformed file, as `FILE:LINE: cause`.

    Example:
        >>> [document] = read_documents("story.conll")
        >>> [document.text[start:end] for start, end in document.clusters[0]]
        ['Marta', 'her']
    """
    return [found.document for found in read_located(path, format=format, encoding=encoding, annotated=annotated)]


def read_located(
    path: str | Path,
    *,
    format: str | None = None,
    encoding: str = DEFAULT_ENCODING,
    annotated: bool = True,
    predicted: bool = False,
) -> list[LocatedDocument]:
    """As `read_documents`, but each `document` comes with its `path`, `line` and `source` rows.

    Args:
        path, format, encoding, annotated: as for `read_documents`.
        predicted: whether JSON records that hold a system's clusters beside the gold ones give the system's.

    Example:
        >>> [(found.document.id, found.line) for found in read_located("story.conll")]
        [('story', 1)]
    """
    path = Path(path)
    if format is not None:
        _check_format(format)
        format = "jsonl" if format in ("e2e", "label-studio") else format  # the records tell
    if not path.is_dir():
        return _read_file(path, format, encoding, annotated, predicted)
    return read_files(corpus_files(path, format), encoding, annotated, predicted)


def corpus_files(folder: Path, format: str | None = None) -> list[Path]:
    """The files under a folder that a suffix marks as a corpus, but not hidden ones."""
    files = [
        file
        for file in files_under(folder, lambda file: format_of(file) in ([format] if format else SUFFIXES))
        # OntoNotes has each document twice, with gold and with automatic parses.
        if not (file.name.endswith("auto_conll") and _gold_twin(file).exists())
        and not (is_compressed(file) and uncompressed_name(file).exists())  # an archive that was unpacked
    ]
    if not files:
        suffixes = ", ".join(SUFFIXES[format]) if format else ALL_SUFFIXES
        raise AnaphorError(f"{folder}: no file in this folder ends in {suffixes}")
    return _with_brat_checked(files)


def _with_brat_checked(files: list[Path]) -> list[Path]:
    """A corpus may have each document in brat's format and in another, as LitBank does. The other is read."""
    converted = {file.stem for file in files if format_of(file) != "brat"}
    kept = [file for file in files if format_of(file) != "brat" or file.stem not in converted]
    texts = {text_file(file) for file in files if format_of(file) == "brat"}
    folders = {file.parent for file in kept if format_of(file) == "brat"}
    if bare := sorted({text for folder in folders for text in folder.glob("[!.]*.txt")} - texts):
        warnings.warn(f"{bare[0]}: left out {len(bare):,} .txt file(s) without an .ann file", stacklevel=2)
    return kept


def _gold_twin(file: Path) -> Path:
    return file.with_name(file.name.removesuffix("auto_conll") + "gold_conll")


def read_files(
    files: Iterable[Path], encoding: str, annotated: bool = True, predicted: bool = False
) -> list[LocatedDocument]:
    """Among several files, a document without a name takes its file's."""
    files = list(files)
    named = [
        found._replace(document=replace(found.document, id=found.document.id or file.stem))
        for file in files
        if format_of(file) != "brat"
        for found in _read_file(file, None, encoding, annotated, predicted)
    ]
    brat_files = [file for file in files if format_of(file) == "brat"]  # their relations are judged together
    return named + (read_brat(brat_files, encoding, annotated and not predicted) if brat_files else [])


def _read_file(
    path: Path, format: str | None, encoding: str, annotated: bool, predicted: bool
) -> list[LocatedDocument]:
    if format is None and uncompressed_name(path).suffix.lower() in _TABLE_SUFFIXES:
        raise AnaphorError(f"{path}: clusters are not read from a table here; use JSON lines, CoNLL or CoNLL-U")
    if (format or format_of(path)) == "brat":
        return read_brat([path], encoding, annotated and not predicted)
    text = read_text(path, encoding)
    format = format or format_of_file(path, text)
    if format == "jsonl" and holds_tasks(text, path):
        documents = read_label_studio(text, path, annotated, predicted)
    elif format == "jsonl":
        documents = list(read_json(text, path, annotated, predicted))
    else:
        documents = list(read_conllu(text, path) if format == "conllu" else read_conll(text, path))
    if not documents:
        raise error_at(path, 1, "the file holds no documents")
    return documents


def format_document(document: Document, format: str, source: object = None, is_first: bool = True) -> str:
    """One document as text. The strings of several documents, joined, make a valid file.

    Args:
        document: with the clusters to be written.
        format: `"conll"`, `"conllu"`, `"jsonl"` or `"e2e"`.
        source: from `read_located`. If it is in this format, its rows are kept and only the coreference is replaced.
        is_first: whether no other document comes before this one in the file.

    Example:
        >>> [found] = read_located("story.conll")
        >>> unlabelled = dataclasses.replace(found.document, clusters=[])
        >>> print(format_document(unlabelled, "conll", found.source))
    """
    _check_format(format)
    if format in ("label-studio", "brat"):
        raise AnaphorError(f"{format} is not written a document at a time; use write_documents")
    if format == "conll":
        return format_conll(document, source)
    if format == "conllu":
        return format_conllu(document, source, is_first)
    return format_jsonl(document) if format == "jsonl" else format_e2e(document)


def write_documents(documents: Iterable[Document], path: str | Path, format: str | None = None) -> None:
    """Writes documents to one file, in UTF-8. After an error, any earlier file is as it was.

    Args:
        documents: as `read_documents` and `from_dataset` give them.
        path: the file. A last suffix of `.gz`, `.bz2` or `.xz` compresses it. For brat, a new folder.
        format: `"conll"`, `"conllu"`, `"jsonl"`, `"e2e"`, `"label-studio"` or `"brat"`. By default the suffix tells.

    Raises:
        AnaphorError: if the format cannot hold a mention as it is. `"jsonl"` holds any.

    Example:
        >>> write_documents(read_documents("story.conll"), "story.conllu")
    """
    format = format or format_of(path)
    if format is None:
        raise AnaphorError(f"{path}: name a format, or use a file name that ends in {ALL_SUFFIXES}")
    _check_format(format)
    if format == "brat":
        write_brat(documents, path)
    elif format == "label-studio":
        with replacing(path) as file:
            file.writelines(as_array(map(format_task, documents)))
        write_labelling_config(path)
    else:
        with replacing(path) as file:
            file.writelines(format_document(document, format) for document in documents)


def _check_format(format: str) -> None:
    if format not in _FORMATS:
        raise AnaphorError(f"unknown format {format!r}; the formats are {', '.join(_FORMATS)}")
