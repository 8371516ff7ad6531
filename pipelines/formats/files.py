"""Reads and replaces files, and says where in one a document or an error lies."""

import bz2
import gzip
import io
import lzma
import os
import re
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, TextIO, cast

from ...configuration.errors import AnaphorError, first_line
from ..text.document import Document
from .signatures import HEAD_BYTES, why_not_text

DEFAULT_ENCODING = "utf-8-sig"
LINE_BREAK = re.compile(r"\r\r\n|\r\n|\r|\n")  # not `splitlines`, which also breaks at form feeds and U+2028
_COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


class LocatedDocument(NamedTuple):
    """A document and the line at which it begins."""

    document: Document
    path: Path
    line: int
    has_words: bool  # False if the file gave raw text, so that the words are our own
    source: object = None  # the reader's own rows, which a writer of the same format keeps


def is_compressed(path: str | Path) -> bool:
    return Path(path).suffix.lower() in _COMPRESSIONS


def uncompressed_name(path: str | Path) -> Path:
    """`a.csv` for `a.csv.gz`."""
    return Path(path).with_suffix("") if is_compressed(path) else Path(path)


def open_bytes(path: str | Path) -> IO[bytes]:
    """For reading, through the compression that the suffix names."""
    return _COMPRESSIONS.get(Path(path).suffix.lower(), open)(path, "rb")


def read_text(path: str | Path, encoding: str = DEFAULT_ENCODING) -> str:
    """A file's text. Newlines are not translated, so offsets in it are offsets in the file."""
    with reading(path, encoding), open_bytes(path) as stream:
        return decode(stream.read(), path, encoding)


def decode(content: bytes, path: str | Path, encoding: str) -> str:
    with reading(path, encoding):
        _check_head(content[:HEAD_BYTES], path, encoding)
        return content.decode(encoding)


def stream_lines(path: str | Path, encoding: str) -> Iterator[tuple[int, str]]:
    """As `numbered_lines`, for a file that may not fit in memory."""
    for number, line in enumerate(raw_lines(path, encoding), start=1):
        check_decoded(path, number, line, encoding)
        yield number, line.lstrip("\ufeff").rstrip("\r\n")


def raw_lines(path: str | Path, encoding: str, stream: IO[bytes] | None = None) -> Iterator[str]:
    """Of a file, or of a `stream` that `path` only names. Each line keeps its end, and needs `check_decoded`."""
    with reading(path, encoding), open_bytes(path) if stream is None else nullcontext(stream) as content:
        buffered = content if hasattr(content, "peek") else io.BufferedReader(content)  # type: ignore[type-var]
        _check_head(buffered.peek(HEAD_BYTES)[:HEAD_BYTES], path, encoding)
        # Escapes put an undecodable byte on its own line; an error would come a whole buffer early.
        lines = io.TextIOWrapper(buffered, encoding, errors="surrogateescape", newline="")
        try:
            yield from iter(lines.readline, "")
        finally:
            lines.detach()  # or it would close standard input


def check_decoded(path: str | Path, number: int, line: str, encoding: str) -> None:
    if re.search("[\udc80-\udcff]", line):
        raise _not_text(path, number, encoding)
    if re.search("\0.?\0", line):  # a stray one, as exports leave, does no harm
        raise error_at(path, number, "NUL characters; remove them or, if this is UTF-16, name it with --encoding")


def _check_head(head: bytes, path: str | Path, encoding: str) -> None:
    if cause := why_not_text(head, encoding):
        raise error_at(path, 1, cause)


@contextmanager
def reading(path: str | Path, encoding: str = DEFAULT_ENCODING) -> Iterator[None]:
    """Turns what can go wrong with a file into one line."""
    try:
        yield
    except LookupError:
        raise AnaphorError(f"{path}: unknown --encoding {encoding!r}; try utf-8, utf-16 or cp1252") from None
    except UnicodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1 if isinstance(error, UnicodeDecodeError) else 1
        raise _not_text(path, line, encoding) from None
    except FileNotFoundError:
        raise AnaphorError(f"{path}: no such file") from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise AnaphorError(f"{path}: cannot be read: {getattr(error, 'strerror', None) or first_line(error)}") from None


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
    """As `replacing_bytes`, for text in UTF-8."""
    try:
        with replacing_bytes(path) as file, io.TextIOWrapper(file, "utf-8", errors, newline="") as handle:
            yield handle
    except UnicodeEncodeError as error:
        raise AnaphorError(f"{path}: cannot be written as UTF-8: {error.reason}") from None


@contextmanager
def replacing_bytes(path: str | Path) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only if the block ends without an error. The suffix may compress it."""
    target = Path(path).resolve()  # a link is followed, not replaced
    if is_stream(path):
        with open_for(path, Path(path), "ab") as file, _compressing(file, path) as handle:
            yield handle
        return
    temporary = Path(f"{target}.{os.getpid()}.tmp")
    try:
        with open_for(path, temporary) as file, _compressing(file, path) as handle:
            yield handle
        move_over(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


def _compressing(file: IO[bytes], path: str | Path) -> IO[bytes]:
    suffix = Path(path).suffix.lower()
    if suffix == ".gz":  # it stores a name, which must not be the temporary one
        return cast(IO[bytes], gzip.GzipFile(path, "wb", fileobj=file))
    return _COMPRESSIONS[suffix](file, "wb") if suffix in _COMPRESSIONS else file


def is_stream(path: str | Path) -> bool:
    """A device or a pipe must be written to, not replaced, and cannot be read twice."""
    file = Path(path).absolute()
    # `/dev/stdout` looks like the file to which the shell sends it.
    return file.exists() and (not file.is_file() or str(file.parent) in ("/dev", "/dev/fd", "/proc/self/fd"))


def open_for(target: str | Path, path: Path, mode: str = "wb") -> IO[bytes]:
    """Opens a file that will replace `target`. Until then, it is the owner's alone if `target` has its own rights."""
    permissions = 0o600 if Path(target).exists() else 0o666
    try:
        return open(path, mode, opener=lambda name, flags: os.open(name, flags, permissions))
    except OSError as error:
        raise AnaphorError(f"{target}: cannot be written: {error.strerror}") from None


def move_over(path: Path, target: Path) -> None:
    """Replaces `target`, and keeps who may read it."""
    if target.exists():
        earlier = target.stat()
        for owner, group in [(-1, earlier.st_gid), (earlier.st_uid, -1)]:
            with suppress(AttributeError, OSError):  # Windows has no owners, and only root may give a file away
                os.chown(path, owner, group)
        with suppress(OSError):  # some file systems have no modes
            shutil.copymode(target, path)
    path.replace(target)
