"""What the backward score and the recovery of mentions are worth, on LitBank dev without singletons.

python benchmarks/corefqa_parts.py --data-dir corpora
"""

from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import replace

from common import add_model_options, load_coreference

from anaphor.training.encoder_cache import cached_encoder
from anaphor.training.evaluation import read_labelled

FEW = {"mentions_per_word": 0.05}
VARIANTS: dict[str, Mapping[str, float | bool]] = {
    "as shipped": {},
    "no backward score": {"bidirectional": False},
    "few proposals": FEW,
    "few proposals, which are the only answers": FEW | {"answer_threshold": 1.0},
}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, "corefqa-small-en")
    arguments = parser.parse_args()

    coref = load_coreference(arguments)
    corpus = read_labelled("litbank", "dev", arguments.data_dir, "utf-8")
    corpus = replace(corpus, documents=corpus.documents[:: arguments.every], singletons=False)
    config = coref.model.config
    shipped = {name: getattr(config, name) for changes in VARIANTS.values() for name in changes}
    gold = sum(len(cluster) for document in corpus.documents for cluster in document.clusters if len(cluster) > 1)
    print(f"{len(corpus.documents)} documents, {gold:,} gold mentions: {corpus.conditions}")
    with cached_encoder(coref.model):  # the variants share most of their queries
        for name, changes in VARIANTS.items():
            config.update({**shipped, **changes})
            scores = corpus.score(corpus.predict(coref, corpus.documents))
            found = round(scores["mentions"]["recall"] * gold)
            print(f"{name}: CoNLL F1 {100 * scores['conll']:.1f}, {found:,} gold mentions found", flush=True)


if __name__ == "__main__":
    main()
