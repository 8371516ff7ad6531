"""Finds the files of a job, and says which it leaves out."""

import os
import warnings
from collections import Counter
from pathlib import Path

from ..configuration.errors import AnaphorError
from ..pipelines.formats.brat_reader import IDS_FILE, text_file
from ..pipelines.formats.files import files_under
from .kinds import kind_of

STANDARD_INPUT = "-"
_KINDS_SHOWN = 5


def list_files(names: list[str]) -> list[str]:
    """A folder gives the texts, tables and corpus files anywhere under it, but not hidden ones."""
    files: list[str] = []
    for name in names:
        if Path(name).is_dir():
            files += map(str, _files_in(Path(name)))
        elif name == STANDARD_INPUT or Path(name).exists():
            files.append(name)
        else:
            raise AnaphorError(f"{name}: no such file")
    # brat's text is read with its annotations, and must not be read again by itself.
    annotated = {text_file(Path(file)) for file in files if kind_of(file) == "brat"}
    return [file for file in files if Path(file) not in annotated]


def with_companions(files: list[str]) -> list[str]:
    """All that a job reads of its files: beside brat's annotations lie their text and their ids."""
    annotations = [Path(file) for file in files if kind_of(file) == "brat"]
    companions = {companion for path in annotations for companion in (text_file(path), path.parent / IDS_FILE)}
    return files + sorted(str(path) for path in companions if path.exists())


def _files_in(folder: Path) -> list[Path]:
    files = files_under(folder, kind_of)
    left_out = sorted(set(folder.rglob("*")).difference(files))
    if any(kind_of(file) == "brat" for file in files):
        left_out = [path for path in left_out if path.suffix != ".conf"]
    skipped = Counter(reason for path in left_out if (reason := _why_skipped(path, folder)))
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in skipped.most_common(_KINDS_SHOWN))
    more = ", ..." if len(skipped) > _KINDS_SHOWN else ""
    summary = f"skipped {skipped.total():,} of {skipped.total() + len(files):,} files ({reasons}{more})"
    if not files:
        cause = f"{folder}: this folder has no .txt, .md, CSV, TSV, Parquet, CoNLL or JSON file"
        raise AnaphorError(f"{cause}; {summary}" if skipped else cause)
    if skipped:
        warnings.warn(f"{folder}: {summary}", stacklevel=1)
    return files


def _why_skipped(path: Path, folder: Path) -> str | None:
    """None for a folder whose files are counted themselves."""
    if path.is_dir():
        if path.is_symlink():
            return "linked folder"
        return None if os.access(path, os.R_OK | os.X_OK) else "unreadable folder"
    if any(part.startswith(".") for part in path.relative_to(folder).parts):
        return "hidden"
    return path.suffix.lower() or "without a suffix"
