"""Reads a split of a corpus, wherever it comes from."""

import re
from pathlib import Path
from typing import TYPE_CHECKING

from ...configuration.errors import AnaphorError
from ...pipelines.formats.detection import format_of
from ...pipelines.formats.documents import corpus_files, read_files, read_located
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.located import LocatedDocument
from ...pipelines.text.document import Document
from .hub import is_saved_dataset, read_dataset, to_dataset
from .named import CORPORA
from .splits import files_of_split, required_split

if TYPE_CHECKING:
    from datasets import Dataset

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


def read_corpus(
    source: str | Path, split: str, *, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[Document]:
    """A split of a named corpus, a folder or a dataset. A file, or a folder without splits, is read whole."""
    path = Path(source).expanduser()
    if not (isinstance(source, str) and source in CORPORA):
        if not path.exists() and isinstance(source, str) and is_hub_id(source):
            return read_dataset(source, required_split(split))
        if path.exists() and (path.suffix == ".parquet" or is_saved_dataset(path) or any(path.rglob("*.parquet"))):
            return read_dataset(str(path), required_split(split))
    return [found.document for found in read_corpus_files(source, split, data_dir, encoding)]


def read_corpus_files(
    source: str | Path, split: str, data_dir: str | Path | None, encoding: str
) -> list[LocatedDocument]:
    """As `read_corpus`, with each document's rows, and so for no dataset."""
    wanted = required_split(split)
    path = Path(source).expanduser()
    if isinstance(source, str) and source in CORPORA:
        return read_files(CORPORA[source].files(wanted, data_dir), encoding)
    if not path.exists():
        raise AnaphorError(f"{source}: no such file or folder; names that work here include {', '.join(CORPORA)}")
    if path.is_dir():
        return read_files(files_of_split(path, corpus_files(path), wanted), encoding)
    return read_located(path, encoding=encoding)


def is_hub_id(source: str) -> bool:
    """`owner/name`, unless a suffix or an existing folder shows that a path was meant."""
    path = Path(source)
    looks_like_path = format_of(path) or path.suffix[1:].isalpha() or path.parent.is_dir()
    return bool(_HUB_ID.fullmatch(source)) and not looks_like_path


def load_corpus(
    name_or_path: str | Path,
    split: str = "train",
    data_dir: str | Path | None = None,
    *,
    encoding: str = DEFAULT_ENCODING,
) -> "Dataset":
    """A corpus as a `datasets.Dataset`, with mentions as character offsets.

    Args:
        name_or_path: `"litbank"`, `"gum"` or `"ontogum"`; a CoNLL, CoNLL-U, JSON lines, Label Studio or brat
            file, or a folder of them; a dataset on disk; or a dataset's id on the Hub.
        split: `"train"`, `"dev"` (or `"validation"`) or `"test"`. A single file is read whole.
        data_dir: the folder that holds the clones of named corpora; `$ANAPHOR_DATA_DIR`, else `./corpora`.
        encoding: that of the corpus files.

    Example:
        >>> dev = load_corpus("litbank", "dev", data_dir="corpora")
        >>> start, end = dev[0]["clusters"][0][0]
        >>> first_mention = dev[0]["text"][start:end]
    """
    return to_dataset(read_corpus(name_or_path, split, data_dir=data_dir, encoding=encoding))
