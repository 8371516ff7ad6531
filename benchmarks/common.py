"""What the benchmarks share."""

import resource
import sys
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple, TypeVar

import torch
from transformers import pipeline

from anaphor import CoreferencePipeline, EventCoreferencePipeline, RelationExtractionPipeline
from anaphor.checkpoints import locate
from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.pipelines.runtimes.table import RUNTIMES
from anaphor.training.corpora.sources import read_corpus

Loaded = TypeVar("Loaded", CoreferencePipeline, EventCoreferencePipeline, RelationExtractionPipeline)
Result = TypeVar("Result")


class CountedText(NamedTuple):
    text: str
    words: int


def add_model_options(parser: ArgumentParser, model: str) -> None:
    parser.add_argument("--model", default=model)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--dtype", default="float32")
    parser.add_argument("--runtime", choices=RUNTIMES, default="torch")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="use only every Nth document")
    add_data_dir_option(parser)


def load_pipeline(
    pipeline_class: type[Loaded],
    model: str,
    dtype: str = "float32",
    threads: int = 2,
    device: str = "cpu",
    **options: str,
) -> Loaded:
    """Through `pipeline()`, as a user gets it."""
    torch.set_num_threads(threads)
    return pipeline(pipeline_class.task_name, model=locate(model), device=device, dtype=dtype, **options)  # type: ignore[call-overload]


def load_as_asked(pipeline_class: type[Loaded], arguments: Namespace, **options: str) -> Loaded:
    """From the options that `add_model_options` adds."""
    return load_pipeline(
        pipeline_class, arguments.model, arguments.dtype, arguments.threads, arguments.device, **options
    )


def load_coreference(arguments: Namespace) -> CoreferencePipeline:
    return load_as_asked(CoreferencePipeline, arguments, runtime=arguments.runtime)


def short_texts(data_dir: str | None) -> list[CountedText]:
    """OntoGUM's test and dev texts, cut between sentences into about 50 words."""
    documents = [each for split in ("test", "dev") for each in read_corpus("ontogum", split, data_dir=data_dir)]
    texts = []
    for document in documents:
        first_word = 0
        for _, sentence_end in document.sentence_ranges:
            words = sentence_end - first_word
            if words >= 40:
                start, end = document.character_span((first_word, sentence_end))
                texts.append(CountedText(document.text[start:end], words))
                first_word = sentence_end
    return texts


def trained(recipe: str, arguments: Namespace, *options: str) -> str:
    """The folder of a recipe's run, which is started or resumed unless it has ended."""
    from anaphor.training import train  # its libraries must not count in other benchmarks' memory

    folder = str(arguments.output_dir.resolve() / Path(recipe).stem)
    data = ["--data-dir", arguments.data_dir] if arguments.data_dir else []
    if train.main(["--recipe", recipe, "--output-dir", folder, *data, *options]):
        raise SystemExit(1)
    return folder


def alone(function: Callable[..., Result], *arguments: object) -> Result:
    """In a process of its own, so that no peak of memory counts for another job."""
    # A spawned process would inherit its parent's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(function, *arguments).result()


def peak_gigabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024  # bytes
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def describe_peak_memory() -> str:
    return f"peak memory of this process: {peak_gigabytes():.2f} GB"


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """What it gives, and the seconds that it takes."""
    start = time.perf_counter()
    result = work()
    return result, time.perf_counter() - start


def seconds(work: Callable[[], object]) -> float:
    _, taken = timed(work)
    return taken
