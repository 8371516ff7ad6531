"""Files that their suffix marks as compressed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any, cast

_COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
DAMAGE_ERRORS = (EOFError, OSError, lzma.LZMAError, zlib.error)


def is_compressed(path: str | Path) -> bool:
    return Path(path).suffix.lower() in _COMPRESSIONS


def uncompressed_name(path: str | Path) -> Path:
    """`a.csv` for `a.csv.gz`."""
    return Path(path).with_suffix("") if is_compressed(path) else Path(path)


def open_bytes(path: str | Path) -> IO[bytes]:
    """For reading, through the compression that the suffix names."""
    return _COMPRESSIONS.get(Path(path).suffix.lower(), open)(path, "rb")


def compressing(file: IO[bytes], path: str | Path) -> IO[bytes]:
    """Writes to `file`, through the compression that the suffix of `path` names."""
    suffix = Path(path).suffix.lower()
    if suffix == ".gz":  # it stores a name, which must not be the temporary one
        return cast(IO[bytes], gzip.GzipFile(path, "wb", fileobj=file))
    return _COMPRESSIONS[suffix](file, "wb") if suffix in _COMPRESSIONS else file
