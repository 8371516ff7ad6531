"""An output file that a killed job can go on with."""

import json
import os
import time
import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import Path
from typing import IO

from filelock import FileLock, Timeout
from pydantic import BaseModel, NonNegativeInt, ValidationError

from .. import __version__
from ..configuration.errors import AnaphorError
from ..pipelines.flows.documents import DocumentFlow
from ..pipelines.formats.replacing import move_over, open_for, replacing
from .folders import with_companions
from .output import Finish, Output

_SECONDS_BETWEEN_MARKS = 1
# The model is told by its contents.
_FREE_TO_CHANGE = {"batch_size", "command", "device", "model", "ray", "revision", "workers"}


class _Progress(BaseModel):
    job: str
    documents: NonNegativeInt
    bytes: NonNegativeInt


def job_digest(arguments: Namespace, files: list[str], pipeline: DocumentFlow) -> str:
    """Differs for two runs whose results must not be mixed. A name may stand for another model by the next run."""
    settings = sorted((name, value) for name, value in vars(arguments).items() if name not in _FREE_TO_CHANGE)
    states = [(file, (state := Path(file).stat()).st_size, state.st_mtime_ns) for file in with_companions(files)]
    return sha256(ascii([__version__, settings, states, pipeline.model_digest()]).encode()).hexdigest()


class _MarkedOutput(Output):
    def __init__(self, file: IO[bytes], mark: Path, progress: _Progress) -> None:
        super().__init__(file, progress.documents)
        self.mark = mark
        self.job = progress.job
        self.marked_at = -float("inf")

    def write(self, text: str) -> None:
        super().write(text)
        if time.monotonic() - self.marked_at >= _SECONDS_BETWEEN_MARKS:
            self.file.flush()
            os.fsync(self.file.fileno())  # after a power cut, the mark must not be ahead of the results
            with replacing(self.mark) as mark:
                json.dump({"job": self.job, "documents": self.done, "bytes": self.file.tell()}, mark)
            self.marked_at = time.monotonic()


@contextmanager
def resumable(path: str, job: str, finish: Finish | None) -> Iterator[Output]:
    """Writes to `PATH.partial`, which takes the place of `path` at the end, or from which `finish` makes it."""
    target = Path(path).resolve()
    partial = Path(f"{target}.partial")
    mark = Path(f"{target}.progress")
    lock = Path(f"{target}.lock")
    file = open_for(path, partial, "a+b")
    try:
        with file, FileLock(lock, blocking=False):
            progress = _earlier_progress(mark, partial, job)
            file.seek(file.truncate(progress.bytes))
            yield _MarkedOutput(file, mark, progress)
            if finish:
                finish(file)
                file.close()
                partial.unlink()
            else:
                file.close()
                move_over(partial, target)
            mark.unlink(missing_ok=True)
    except Timeout:
        raise AnaphorError(f"{path} is being written by a job that is still going") from None
    except BaseException:
        if partial.exists() and not partial.stat().st_size:
            partial.unlink()
        lock.unlink(missing_ok=True)
        raise
    lock.unlink(missing_ok=True)


def _earlier_progress(mark: Path, partial: Path, job: str) -> _Progress:
    size = partial.stat().st_size
    if size and mark.is_file():
        try:
            progress = _Progress.model_validate_json(mark.read_bytes())
        except ValidationError:
            warnings.warn(f"{mark} is damaged, so the job starts anew", stacklevel=1)
        else:
            if progress.job != job:
                raise AnaphorError(
                    f"{partial} is from a job with another model, or other inputs or options; delete it to start anew"
                )
            if progress.bytes <= size:
                return progress
            warnings.warn(f"{partial} is cut short, so the job starts anew", stacklevel=1)
    mark.unlink(missing_ok=True)  # it must not vouch for the new results
    return _Progress(job=job, documents=0, bytes=0)
