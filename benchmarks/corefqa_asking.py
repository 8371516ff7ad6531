"""What asking is worth to CorefQA with a first pass: its scores and speed with queries off, and on.

python benchmarks/corefqa_asking.py --model runs/corefqa-base-en --data-dir corpora
"""

from argparse import ArgumentParser
from dataclasses import replace
from functools import partial

import numpy as np
from common import add_model_options, load_coreference, timed

from anaphor.training.evaluation import LabelledCorpus, read_labelled

_RESAMPLED_PARTS = 10


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, "corefqa-base-en")
    parser.set_defaults(runtime="onnx")
    parser.add_argument("--corpora", nargs="+", default=["ontogum", "litbank", "gap"])
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--queries-per-word", type=float, help="in the place of the model's own")
    arguments = parser.parse_args()

    coref = load_coreference(arguments)
    config = coref.model.config
    if not getattr(config, "first_pass", False):
        parser.error(f"{arguments.model} is no CorefQA model with a first pass")
    if arguments.queries_per_word is not None:
        config.queries_per_word = arguments.queries_per_word
    coref("Marta lost her key.")  # the runtime starts at the first text
    print(f"{arguments.runtime}, {arguments.threads} threads; thresholds as tuned with queries on")
    for name in arguments.corpora:
        corpus = read_labelled(name, arguments.split, arguments.data_dir, "utf-8")
        corpus = replace(corpus, documents=corpus.documents[:: arguments.every])
        words = sum(len(document.words) for document in corpus.documents)
        print(f"{name} {arguments.split}, {words:,} words: {corpus.conditions}")
        by_part = []
        for asks in (False, True):
            config.asks = asks
            predictions, taken = timed(partial(corpus.predict, coref, corpus.documents))
            score = 100 * corpus.headline(corpus.score(predictions))
            print(f"  queries {'on' if asks else 'off'}: {corpus.metric} {score:.1f}, {words / taken:,.0f} words/s")
            by_part.append(_without_each_part(corpus, predictions))
        gains = by_part[1] - by_part[0]
        if len(gains) > 1:
            print(f"  standard error of the gain: {gains.std() * (len(gains) - 1) ** 0.5:.2f}", flush=True)


def _without_each_part(corpus: LabelledCorpus, predictions: list) -> np.ndarray:
    """The score with each tenth of the documents left out in turn, for the jackknife."""
    parts = min(_RESAMPLED_PARTS, len(predictions))
    scores = []
    for part in range(parts if parts > 1 else 0):
        kept = [index for index in range(len(predictions)) if index % parts != part]
        rest = replace(corpus, documents=[corpus.documents[index] for index in kept])
        scores.append(100 * rest.headline(rest.score([predictions[index] for index in kept])))
    return np.array(scores)


if __name__ == "__main__":
    main()
