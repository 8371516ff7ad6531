"""Reads and replaces text files, and says where in one a document or an error lies."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

from ...configuration.errors import AnaphorError
from ...pipelines.document import Document

DEFAULT_ENCODING = "utf-8-sig"
LINE_BREAK = re.compile(r"\r\r\n|\r\n|\r|\n")  # not `splitlines`, which also breaks at form feeds and U+2028


class LocatedDocument(NamedTuple):
    """A document and the line at which it begins."""

    document: Document
    path: Path
    line: int
    has_words: bool  # False if the file gave raw text, so that the words are our own
    source: object = None  # the reader's own rows, which a writer of the same format keeps


def read_text(path: str | Path, encoding: str = DEFAULT_ENCODING) -> str:
    """A file's text. Newlines are not translated, so offsets in it are offsets in the file."""
    with _reading(path, encoding):
        return Path(path).read_bytes().decode(encoding)


def stream_lines(path: str | Path, encoding: str) -> Iterator[tuple[int, str]]:
    """As `numbered_lines`, for a file that may not fit in memory."""
    for number, line in undecoded_lines(path, encoding):
        check_decoded(path, number, line, encoding)
        yield number, line


def check_decoded(path: str | Path, number: int, line: str, encoding: str) -> None:
    if re.search("[\0\udc80-\udcff]", line):
        raise _not_text(path, number, encoding)


def undecoded_lines(path: str | Path, encoding: str) -> Iterator[tuple[int, str]]:
    # Escapes put an undecodable byte on its own line; an error would come a whole buffer early.
    with _reading(path, encoding), Path(path).open(encoding=encoding, errors="surrogateescape") as lines:
        for number, line in enumerate(lines, start=1):
            yield number, line.lstrip("\ufeff").rstrip("\n")


@contextmanager
def _reading(path: str | Path, encoding: str) -> Iterator[None]:
    try:
        yield
    except LookupError:
        raise AnaphorError(f"{path}: unknown --encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None
    except UnicodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        raise _not_text(path, line, encoding) from None
    except FileNotFoundError:
        raise AnaphorError(f"{path}: no such file") from None
    except OSError as error:
        raise AnaphorError(f"{path}: cannot be read: {error.strerror}") from None


def decode(content: bytes, path: str | Path, encoding: str) -> str:
    with _reading(path, encoding):
        return content.decode(encoding)


def _not_text(path: str | Path, line: int, encoding: str) -> AnaphorError:
    return error_at(path, line, f"not {encoding.removesuffix('-sig')} text; name the file's encoding with --encoding")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Lines, counted from 1, without the byte order marks that joining files leaves at their starts."""
    return enumerate((line.lstrip("\ufeff") for line in LINE_BREAK.split(text)), start=1)


def files_under(folder: Path, is_wanted: Callable[[Path], object]) -> list[Path]:
    """At any depth, but not hidden ones, such as a notebook's copies."""
    return [
        file
        for file in sorted(folder.rglob("*"))
        if is_wanted(file) and not file.is_dir() and not any(part[0] == "." for part in file.relative_to(folder).parts)
    ]


def error_at(path: str | Path, line: int, cause: object) -> AnaphorError:
    return AnaphorError(f"{path}:{line}: {cause}")


@contextmanager
def replacing(path: str | Path, errors: str = "strict") -> Iterator[TextIO]:
    """A UTF-8 handle whose text takes the place of `path` only if the block ends without an error."""
    target = Path(path)
    # A device or a pipe must be written to, not replaced; a link is followed for the same reason.
    in_place = target.exists() and not target.is_file()
    temporary = target if in_place else Path(f"{target.resolve()}.{os.getpid()}.tmp")
    try:
        handle = temporary.open("w", encoding="utf-8", errors=errors, newline="")
    except OSError as error:
        raise AnaphorError(f"{path}: cannot be written: {error.strerror}") from None
    try:
        with handle:
            yield handle
        if not in_place:
            temporary.replace(target.resolve())
    except UnicodeEncodeError as error:
        raise AnaphorError(f"{path}: cannot be written as UTF-8: {error.reason}") from None
    finally:
        if not in_place:
            temporary.unlink(missing_ok=True)
