"""Keeps an export of each span model that a command has run, so that the next needs no torch."""

import os
import shutil
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Self

from ..checkpoints import locate, stored_folder
from ..checkpoints.keys import cache_folder, digest_of_code
from ..configuration.errors import AnaphorError
from .pipeline import ExportedPipeline

if TYPE_CHECKING:
    from ..pipelines.base import DocumentPipeline

_SOURCE = "source"  # a file with the path of the model's folder


@dataclass(frozen=True)
class CachedExport:
    """The place for one state of a model's files and of the code."""

    source: Path
    folder: Path

    @classmethod
    def of(cls, model: str, revision: str | None) -> Self | None:
        """None if there is no such model, which loading it will say better."""
        try:
            source, stamp = _source_of(model, revision)
            state = _digest([stamp, digest_of_code(), _own_code(), version("tokenizers")])
        except (OSError, ValueError):
            return None
        return cls(source, cache_folder() / "graphs" / f"{_digest(str(source))}-{state}")

    def load(self, batch_size: int | None) -> ExportedPipeline | None:
        """None if it is absent or damaged."""
        with suppress(AnaphorError):
            return ExportedPipeline(self.folder, batch_size)
        return None

    def save(self, pipeline: "DocumentPipeline") -> None:
        """Does nothing if the model cannot be exported, or the disk cannot be written."""
        from .writing import write_export  # it imports torch

        if pipeline.model_config.model_type != "anaphor-span":
            return
        with suppress(AnaphorError, OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / _SOURCE).write_bytes(os.fsencode(self.source))
            self._remove_superseded()
            write_export(pipeline, self.folder)

    def _remove_superseded(self) -> None:
        """Those of this model's earlier states, and of models that are gone. A process that runs one goes on."""
        for record in self.folder.parent.glob(f"*/{_SOURCE}"):
            with suppress(OSError):  # another process may be removing it
                source = Path(os.fsdecode(record.read_bytes()))
                if record.parent != self.folder and (source == self.source or not source.exists()):
                    shutil.rmtree(record.parent)


def _source_of(model: str, revision: str | None) -> tuple[Path, object]:
    """Its folder, and what changes when its files do."""
    if (folder := stored_folder(model)).is_dir():
        if revision:
            raise ValueError("a folder has no revisions")
        return folder.resolve(), _stamps(folder)
    from huggingface_hub import hf_hub_download  # slow to import

    snapshot = Path(hf_hub_download(locate(model), "config.json", revision=revision)).parent
    return snapshot, snapshot.name  # the commit


def _stamps(folder: Path) -> list[tuple[str, int, int, int]]:
    """In the place of the files' contents. A copy that keeps the time of modification still has its own of change."""
    states = {path.name: path.stat() for path in sorted(folder.iterdir()) if path.is_file()}
    return [(name, state.st_size, state.st_mtime_ns, state.st_ctime_ns) for name, state in states.items()]


def _own_code() -> list[bytes]:
    return [path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))]


def _digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()[:16]
