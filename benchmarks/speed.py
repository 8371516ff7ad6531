"""Words a second of a pipeline and of its bare encoder, in one run, on OntoGUM test as raw text.

python benchmarks/speed.py --data-dir corpora
"""

from argparse import ArgumentParser
from functools import partial
from statistics import median

import torch
from common import add_model_options, describe_peak_memory, load_coreference, seconds
from transformers import BatchEncoding, PreTrainedModel

from anaphor import CoreferencePipeline
from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.training.corpora.sources import read_corpus

WINDOWS_PER_PASS = (1, 4, 8, 16)


def encoder_inputs(coref: CoreferencePipeline, texts: list[str], windows_per_pass: int) -> list[BatchEncoding]:
    """The encoder's best case: tokenised beforehand, in full windows sorted by length."""
    tokenizer = coref.tokenizer
    encoded = tokenizer(
        texts, max_length=coref.model.config.window_size, truncation=True, return_overflowing_tokens=True
    )
    windows = encoded["input_ids"]
    windows.sort(key=len)
    return [
        tokenizer.pad({"input_ids": windows[first : first + windows_per_pass]}, return_tensors="pt")
        for first in range(0, len(windows), windows_per_pass)
    ]


@torch.inference_mode()
def encode(encoder: PreTrainedModel, passes: list[BatchEncoding]) -> None:
    for inputs in passes:
        encoder(**inputs)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODEL)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    documents = read_corpus("ontogum", "test", data_dir=arguments.data_dir)[:: arguments.every]
    texts = [document.text for document in documents]
    words = sum(len(document.words) for document in documents)
    coref = load_coreference(arguments)
    coref(texts[0])
    bare = [partial(encode, coref.model.encoder, encoder_inputs(coref, texts, size)) for size in WINDOWS_PER_PASS]
    jobs = {"pipeline": partial(coref, texts), "bare encoder": min(bare, key=seconds)}
    # Taking turns spreads any drift of the machine over both.
    rounds = [{name: seconds(job) for name, job in jobs.items()} for _ in range(arguments.rounds)]
    speeds = {name: words / median(each[name] for each in rounds) for name in jobs}

    print(f"{len(texts)} documents, {words:,} words; {arguments.dtype}, {arguments.threads} threads")
    for name, speed in speeds.items():
        print(f"{name}: {speed:,.0f} words/s")
    print(f"share of the bare encoder's speed: {speeds['pipeline'] / speeds['bare encoder']:.0%}")
    print(describe_peak_memory())


if __name__ == "__main__":
    main()
