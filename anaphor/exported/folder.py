"""Reads an exported model's files."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from .. import __version__
from ..configuration.errors import AnaphorError, first_line
from ..pipelines.runtimes.graph_runtime import ENCODER, GraphSource

INDEX = "exported.json"  # it is written last, so a folder that has it is whole
TABLE = "embeddings.npy"
TOKENIZER = "tokenizer.json"
GRAPH_SUFFIX = ".onnx"


def is_exported(folder: Path) -> bool:
    return (folder / INDEX).is_file()


@contextmanager
def reading_export(folder: Path) -> Iterator[None]:
    try:
        yield
    except AnaphorError:
        raise
    except Exception as error:  # those of `tokenizers` and ONNX Runtime have no narrower class in common
        raise AnaphorError(f"{folder}: cannot load the exported model: {first_line(error)}") from None


class ExportedFolder(GraphSource):
    """Its files are mapped, not read: what is not used takes no memory, and they may be replaced meanwhile."""

    def __init__(self, path: Path) -> None:
        if not is_exported(path):
            raise AnaphorError(f"{path} has no {INDEX}; `anaphor export` writes such a folder")
        index = json.loads((path / INDEX).read_bytes())
        if index["anaphor"] != __version__:
            raise AnaphorError(f"{path} is from anaphor {index['anaphor']}, and this is {__version__}: export it again")
        for name, size in index["sizes"].items():
            if (path / name).stat().st_size != size:
                raise AnaphorError(f"{path}: {name} is cut short or damaged")
        self.path = path
        self.config = SimpleNamespace(**index["config"])
        self.model_digest: str = index["model_digest"]
        self.unknown_token: int | None = index["unknown_token"]
        self.names = index["graphs"]
        self.schemes = self.config.schemes
        self._table = np.load(path / TABLE, mmap_mode="r")
        self._graphs = {name: np.memmap(path / f"{name}{GRAPH_SUFFIX}", mode="r") for name in self.names}

    @property
    def embeddings(self) -> np.ndarray:
        return self._table

    def graph(self, name: str) -> bytes | str:
        """A session keeps the bytes that it is given, and the encoder has many."""
        return str(self.path / f"{name}{GRAPH_SUFFIX}") if name == ENCODER else self._graphs[name].tobytes()
