"""Where results go: standard output, or a file that is replaced only when all is written."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from ..configuration.errors import AnaphorError
from ..pipelines.formats.files import is_stream
from ..pipelines.formats.replacing import replacing_bytes

Finish = Callable[[IO[bytes]], None]  # makes the output from a file that has all the results


class Output:
    """`done` counts the documents that are written, also by an earlier run of the same job."""

    def __init__(self, file: IO[bytes], done: int = 0) -> None:
        self.file = file
        self.done = done

    def write(self, text: str) -> None:
        self.file.write(text.encode(errors="backslashreplace"))  # in JSON, that is a lone surrogate's own escape
        self.done += 1
        if self.file.isatty():
            self.file.flush()


@contextmanager
def destination(path: str | None) -> Iterator[IO[bytes]]:
    if path:
        with replacing_bytes(path) as file:
            yield file
    else:
        yield sys.stdout.buffer


def scratch_file(path: str | None) -> IO[bytes]:
    """It lies beside the output, as the system's folder for such files may be small."""
    try:
        return TemporaryFile(dir=Path(path).resolve().parent if path and not is_stream(path) else None)
    except OSError as error:
        raise AnaphorError(f"{path}: cannot be written: {error.strerror}") from None
