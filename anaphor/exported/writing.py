"""Writes a pipeline's span model as an exported folder."""

import json
from pathlib import Path
from typing import cast

import numpy as np

from .. import __version__
from ..configuration.errors import AnaphorError
from ..modeling.span.model import SpanCorefModel
from ..pipelines.base import DocumentPipeline
from ..pipelines.formats.replacing import replacing, replacing_bytes
from ..pipelines.runtimes.graphs.graph import Untraceable
from ..pipelines.runtimes.graphs.span_graphs import SpanGraphs, can_trace
from ..pipelines.runtimes.table import runtime_class
from .folder import GRAPH_SUFFIX, INDEX, TABLE, TOKENIZER

# What `ExportedPipeline` imports. The last five are small, and `tokenizers` 1.0 has another interface.
REQUIREMENTS = ["numpy", "onnxruntime", "tokenizers<1", "markdown-it-py", "regex", "tqdm", "typing-extensions", "wrapt"]


def write_export(pipeline: DocumentPipeline, folder: Path) -> None:
    """Each file takes its place whole, and the index last. Two processes that write one model write the same files."""
    model = cast(SpanCorefModel, pipeline.model)
    if not can_trace(model):
        raise AnaphorError(f"only a span model can be exported, and this is a {type(model).__name__}")
    runtime_class("onnx", model)
    graphs = SpanGraphs(model)
    try:
        files = {f"{name}{GRAPH_SUFFIX}": graphs.graph(name) for name in graphs.names}
    except Untraceable as error:
        raise AnaphorError(f"this model's methods run only in torch: a graph cannot hold {error}") from None
    files[TOKENIZER] = pipeline.tokenizer.backend_tokenizer.to_str().encode()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / INDEX).unlink(missing_ok=True)
    for name, content in files.items():
        with replacing_bytes(folder / name) as file:
            file.write(content)
    with replacing_bytes(folder / TABLE) as file:
        np.save(file, graphs.embeddings)
    with replacing(folder / "requirements.txt") as text:
        print(*REQUIREMENTS, sep="\n", file=text)
    settings = model.config.to_dict() | {"decodes_by_memory": model.config.decodes_by_memory}
    settings.pop("_name_or_path", None)  # a local path must not be published
    index = {
        "anaphor": __version__,
        "config": settings,
        "graphs": graphs.names,
        "model_digest": pipeline.model_digest(),
        "sizes": {name: (folder / name).stat().st_size for name in [*files, TABLE]},
        "unknown_token": pipeline.tokenizer.unk_token_id,
    }
    with replacing(folder / INDEX) as text:
        json.dump(index, text, indent=2)
