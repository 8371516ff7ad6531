"""An output file that a killed job can go on with."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from ..configuration.errors import AnaphorError
from ..training.corpora import replacing

_SECONDS_BETWEEN_MARKS = 1


class Output:
    """`done` counts the documents that are written, also by an earlier run of the same job."""

    def __init__(self, file: BinaryIO, mark: Path, job: str, done: int) -> None:
        self.file, self.mark, self.job, self.done = file, mark, job, done
        self.marked_at = 0.0

    def write(self, text: str) -> None:
        self.file.write(text.encode(errors="backslashreplace"))  # in JSON, that is a lone surrogate's own escape
        self.done += 1
        if time.monotonic() - self.marked_at >= _SECONDS_BETWEEN_MARKS:
            self.file.flush()
            with replacing(self.mark) as mark:
                json.dump({"job": self.job, "documents": self.done, "bytes": self.file.tell()}, mark)
            self.marked_at = time.monotonic()


@contextmanager
def resumable(path: str, job: str) -> Iterator[Output]:
    """Writes to `PATH.partial`, which takes the place of `path` at the end. `job` tells one job from another."""
    target = Path(path).resolve()
    partial, mark, lock = (Path(f"{target}.{suffix}") for suffix in ("partial", "progress", "lock"))
    try:
        file = partial.open("ab")
    except OSError as error:
        raise AnaphorError(f"{path}: cannot be written: {error.strerror}") from None
    try:
        with file, FileLock(lock, blocking=False):
            earlier = json.loads(mark.read_bytes()) if mark.is_file() and file.tell() else {}
            if earlier and (earlier["job"] != job or earlier["bytes"] > file.tell()):
                raise AnaphorError(f"{partial} is from a job with other inputs or options; delete it to start anew")
            file.seek(file.truncate(earlier.get("bytes", 0)))
            yield Output(file, mark, job, earlier.get("documents", 0))
            file.close()
            partial.replace(target)
            mark.unlink(missing_ok=True)
    except Timeout:
        raise AnaphorError(f"{path} is being written by a job that is still going") from None
    except BaseException:
        if not partial.stat().st_size:
            partial.unlink()
        lock.unlink(missing_ok=True)
        raise
    lock.unlink(missing_ok=True)
