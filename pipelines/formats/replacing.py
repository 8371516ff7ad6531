"""Writes a file so that an error or a kill leaves the earlier one as it was."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TextIO

from ...configuration.errors import AnaphorError
from .compression import compressing
from .files import is_stream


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
        with open_for(path, Path(path), "ab") as file, compressing(file, path) as handle:
            yield handle
        return
    temporary = Path(f"{target}.{os.getpid()}.tmp")
    try:
        with open_for(path, temporary) as file, compressing(file, path) as handle:
            yield handle
        with temporary.open("ab") as written:
            os.fsync(written.fileno())  # or a power cut could leave the name without the content
        move_over(temporary, target)
    finally:
        temporary.unlink(missing_ok=True)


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
