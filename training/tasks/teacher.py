"""Distillation: a trained model labels plain text, and the new one learns from that as from any corpus."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

from accelerate.state import AcceleratorState
from filelock import FileLock, Timeout
from tqdm import tqdm
from transformers import AutoModel, AutoTokenizer

from ...checkpoints import locate
from ...checkpoints.keys import cache_folder
from ...configuration.base import AnaphorConfig
from ...configuration.entities import EntityCorefConfig
from ...configuration.errors import AnaphorError
from ...pipelines.coreference import CoreferencePipeline
from ...pipelines.entities.results import spans_of
from ...pipelines.formats.replacing import replacing
from ...pipelines.runtimes.table import RUNTIMES
from ...pipelines.text.document import Document
from ...pipelines.text.requests import Request
from ..digest import digest_of
from ..encoder_cache import cached_encoder
from ..grouping import in_groups
from .languages import reading_any_language
from .pieces import Labelling

PASSAGE_CHARACTERS = 12_000  # about a LitBank text, so that long links are taught too
_CHARACTERS_PER_FILE = 200_000
_CHARACTERS_AT_ONCE = 50_000


def config_of(teacher: str) -> EntityCorefConfig:
    config = AnaphorConfig.of_checkpoint(locate(teacher))
    if not isinstance(config, EntityCorefConfig):
        raise AnaphorError(f"the teacher {teacher} is not a model of entity coreference")
    return config


def label(teacher: str, schemes: list[str], documents: Sequence[Document], runtime: str = "torch") -> list[Labelling]:
    """Labels are kept in the cache, file by file: a stopped run goes on, and processes share the work.

    A teacher that `runtime` cannot run, as on a GPU, runs in torch.
    """
    state = AcceleratorState()
    folder = locate(teacher)
    dtype = "bfloat16" if state.mixed_precision == "bf16" else "float32"
    model = AutoModel.from_pretrained(folder, dtype="float32", trust_remote_code=False)
    settings = [model.config.link_biases, model.config.singleton_thresholds, model.config.window_size]
    checksum = model._checksum_when_loaded
    if dtype != "float32":
        model = AutoModel.from_pretrained(folder, dtype=dtype, trust_remote_code=False)
    model.to(state.device)
    if RUNTIMES[runtime].obstacle(model):
        runtime = "torch"
    identity = [checksum, settings, schemes, runtime]
    coref = CoreferencePipeline(model, AutoTokenizer.from_pretrained(folder), device=state.device, runtime=runtime)
    cache = cache_folder() / "labels"
    cache.mkdir(parents=True, exist_ok=True)
    files = []
    for group in _groups(documents, _CHARACTERS_PER_FILE):
        digest = digest_of([[identity, [document.text for document in group]]])
        files.append((cache / f"{digest[:32]}.json", group))
    for waits in (False, True):  # first what no other process has taken
        hidden = None if state.is_main_process and not waits else True  # None: shown on a terminal
        for path, group in tqdm(files, desc="labelling", leave=False, disable=hidden):
            _write_labels(path, waits, coref, schemes, group)
    return [labelling for path, _ in files for labelling in json.loads(path.read_bytes())]


def _write_labels(
    path: Path, waits: bool, coref: CoreferencePipeline, schemes: list[str], documents: Sequence[Document]
) -> None:
    try:
        with FileLock(f"{path}.lock", blocking=waits):
            if not path.is_file():
                labels = []
                for batch in _groups(documents, _CHARACTERS_AT_ONCE):
                    labels += _label(coref, schemes, batch)
                with replacing(path) as file:
                    file.write(json.dumps(labels, separators=(",", ":")))
    except Timeout:
        return


def _label(coref: CoreferencePipeline, schemes: list[str], documents: Sequence[Document]) -> list[Labelling]:
    requests = [Request(document) for document in documents]
    options = {"singletons": True, "batch_size": len(requests), "max_characters": 2**62}
    # One pass of the encoder serves all schemes. A text that was turned away would teach that it has no mention.
    with cached_encoder(coref.model, one_by_one=False), reading_any_language(coref.model.config):
        results = [coref(requests, scheme=scheme, **options) for scheme in schemes]
    return [dict(zip(schemes, map(spans_of, each), strict=True)) for each in zip(*results, strict=True)]


def _groups(documents: Sequence[Document], characters: int) -> Iterator[list[Document]]:
    return in_groups(documents, characters, lambda document: len(document.text))
