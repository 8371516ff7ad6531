"""Finds and reads text files, and says where in one an error lies."""

import codecs
import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO

from ...configuration.errors import AnaphorError, first_line
from .compression import DAMAGE_ERRORS, open_bytes
from .signatures import HEAD_BYTES, why_not_text

DEFAULT_ENCODING = "utf-8-sig"
LINE_BREAK = re.compile(r"\r\r\n|\r\n|\r|\n")  # not `splitlines`, which also breaks at form feeds and U+2028


def read_text(path: str | Path, encoding: str = DEFAULT_ENCODING) -> str:
    """A file's text. Newlines are not translated, so offsets in it are offsets in the file."""
    with reading(path, encoding), open_bytes(path) as stream:
        content = stream.read()
        _check_head(content[:HEAD_BYTES], path, encoding)
        return content.decode(_skipping_bom(encoding))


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
        lines = io.TextIOWrapper(buffered, _skipping_bom(encoding), errors="surrogateescape", newline="")
        try:
            yield from iter(lines.readline, "")
        finally:
            lines.detach()  # or it would close standard input


def _skipping_bom(encoding: str) -> str:
    return DEFAULT_ENCODING if codecs.lookup(encoding).name == "utf-8" else encoding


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
    except DAMAGE_ERRORS as error:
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


def is_stream(path: str | Path) -> bool:
    """A device or a pipe must be written to, not replaced, and cannot be read twice."""
    file = Path(path).absolute()
    # `/dev/stdout` looks like the file to which the shell sends it.
    return file.exists() and (not file.is_file() or str(file.parent) in ("/dev", "/dev/fd", "/proc/self/fd"))
