"""Keeps one normal checkpoint for each shipped model or adapter, and makes it again if it is damaged."""

import json
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from ..configuration.base import FORMAT_VERSION, AnaphorConfig
from ..configuration.errors import AnaphorError
from ..pipelines.saving.code_files import OLD_ENTRY_FILE
from ..pipelines.saving.tokenizer_and_card import CARD
from . import is_adapter
from .adapters import merge_adapter
from .keys import cache_folder, digest_of_code

_DIGEST_LENGTH = 16


@dataclass(frozen=True)
class _Record:
    """Lies beside a finished copy."""

    source: str
    code: str  # a digest of the modules that its code was made from
    checksums: dict[str, int]  # by file name

    @classmethod
    def of(cls, copy: Path) -> Self | None:
        try:
            return cls(**json.loads(Path(f"{copy}.json").read_bytes()))
        except (OSError, TypeError, ValueError):
            return None

    def describes(self, copy: Path) -> bool:
        return all((copy / name).is_file() and _checksum(copy / name) == own for name, own in self.checksums.items())


def cached_copy(source: Path, is_shipped: bool) -> Path:
    """The folder for this state of `source`."""
    source = source.resolve()
    cache = cache_folder()
    copy = cache / f"{source.name}-{_digest(source)}"
    code = digest_of_code()
    record = _Record.of(copy)
    if record and record.code == code and record.describes(copy):
        return copy
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{copy}.lock"):
            _update(copy, source, code)
    except OSError as error:
        raise AnaphorError(f"cannot write to {cache}; set ANAPHOR_CACHE to another folder ({error})") from None
    _remove_superseded(copy, source, is_shipped)
    return copy


def _update(copy: Path, source: Path, code: str) -> None:
    record = _Record.of(copy)  # another process may have done the work meanwhile
    if not (record and record.describes(copy)):
        with _staging(copy) as staging:
            _write_checkpoint(source, staging)
            names = [path.name for path in staging.iterdir()]
            shutil.rmtree(copy, ignore_errors=True)
            staging.rename(copy)
    elif record.code != code:
        names = _replace_code(copy, record)
    else:
        return
    finished = _Record(str(source), code, {name: _checksum(copy / name) for name in names})
    Path(f"{copy}.json").write_text(json.dumps(asdict(finished)), encoding="utf-8")


def _write_checkpoint(source: Path, folder: Path) -> None:
    files = [path for path in source.iterdir() if path.is_file()]
    if is_adapter(source):
        merge_adapter(source).save_pretrained(folder)
        files = [path for path in files if path.name == CARD]
    else:
        AnaphorConfig.of_checkpoint(str(source)).save_pretrained(folder)
        files = [path for path in files if not (folder / path.name).exists()]
    for path in files:
        shutil.copyfile(path, folder / path.name)


def _replace_code(copy: Path, record: _Record) -> list[str]:
    """Gives the names of the copy's files. The weights stay in place, as another process may be reading them."""
    with _staging(copy) as staging:
        AnaphorConfig.of_checkpoint(str(copy)).save_pretrained(staging)
        written = [path.replace(copy / path.name).name for path in sorted(staging.iterdir())]
    kept = [name for name in record.checksums if not name.endswith(".py")]
    for name in record.checksums.keys() - {*written, *kept}:
        (copy / name).unlink()
    return [*written, *kept]


@contextmanager
def _staging(copy: Path) -> Iterator[Path]:
    folder = Path(f"{copy}.unfinished")
    shutil.rmtree(folder, ignore_errors=True)  # of a process that was killed
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _remove_superseded(copy: Path, source: Path, is_shipped: bool) -> None:
    """One that another process is making, or that may not be deleted, is left."""
    pattern = re.compile(f"{re.escape(source.name)}-[0-9a-f]{{{_DIGEST_LENGTH}}}")
    for other in sorted(copy.parent.iterdir()):
        if other != copy and pattern.fullmatch(other.name):
            with suppress(OSError, Timeout), FileLock(f"{other}.lock", timeout=0):
                if _is_superseded(other, source, is_shipped):
                    shutil.rmtree(other)
                    Path(f"{other}.json").unlink(missing_ok=True)


def _is_superseded(other: Path, source: Path, is_shipped: bool) -> bool:
    """The name alone does not tell: every run's adapter is in a folder called `adapter`."""
    if record := _Record.of(other):
        return record.source == str(source) or (is_shipped and not Path(record.source).exists())
    # The first release kept no records, and made a copy for each state of its code.
    is_ours = (other / OLD_ENTRY_FILE).is_file()
    return is_ours and (is_shipped or (other / CARD).read_bytes() == (source / CARD).read_bytes())


def _digest(source: Path) -> str:
    digest = sha256(f"format {FORMAT_VERSION}".encode())
    for path in sorted(source.iterdir()):
        if path.is_file():
            digest.update(path.read_bytes())
    return digest.hexdigest()[:_DIGEST_LENGTH]


def _checksum(path: Path) -> int:
    """A CRC, since a copy is read through each time that it is asked for."""
    total = 0
    with path.open("rb") as file:
        for block in iter(partial(file.read, 2**20), b""):
            total = zlib.crc32(block, total)
    return total
