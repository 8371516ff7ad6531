"""What the benchmarks share."""

import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import torch
from transformers import pipeline

from anaphor.checkpoints import locate
from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.pipelines.runtimes.table import RUNTIMES
from anaphor.training.corpora.sources import read_corpus


def add_model_options(parser: ArgumentParser, model: str) -> None:
    parser.add_argument("--model", default=model)
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--runtime", choices=RUNTIMES, default="torch")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth document")
    add_data_dir_option(parser)


def load_pipeline(arguments: Namespace, task: str = "coreference") -> Any:
    torch.set_num_threads(arguments.threads)
    options = {"model": locate(arguments.model), "device": "cpu", "dtype": arguments.dtype}
    if task == "coreference":
        options["runtime"] = getattr(arguments, "runtime", "torch")
    return pipeline(task, **options)  # type: ignore[call-overload]


def short_texts(data_dir: str | None) -> list[tuple[str, int]]:
    """OntoGUM's test and dev texts, cut between sentences into about 50 words, each with its count of words."""
    texts = []
    for document in (each for split in ("test", "dev") for each in read_corpus("ontogum", split, data_dir=data_dir)):
        start = 0
        for _, end in document.sentence_ranges:
            if end - start >= 40:
                texts.append((document.text[slice(*document.character_span((start, end)))], end - start))
                start = end
    return texts


def trained(recipe: str, arguments: Namespace, *options: str) -> str:
    """The folder of a recipe's run, which is started or resumed unless it has ended."""
    from anaphor.training import train  # its libraries must not count in other benchmarks' memory

    folder = str(arguments.output_dir.resolve() / Path(recipe).stem)
    data = ["--data-dir", arguments.data_dir] if arguments.data_dir else []
    if train.main(["--recipe", recipe, "--output-dir", folder, *data, *options]):
        raise SystemExit(1)
    return folder


def alone(function: Callable[..., Any], *arguments: Any) -> Any:
    """In a process of its own, so that no peak of memory counts for another job."""
    # A spawned process would inherit its parent's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def describe_peak_memory() -> str:
    return f"peak memory of this process: {peak_gigabytes():.2f} GB"


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
