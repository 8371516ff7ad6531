"""Trains each paper's recipe, and prints a table of them on LitBank dev.

python benchmarks/methods.py --data-dir corpora --output-dir methods

Finished runs are kept in the output folder, so the command resumes.
"""

from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

from common import alone, load_pipeline, peak_gigabytes, timed, trained

from anaphor import CoreferencePipeline
from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.training.encoder_cache import sharing_cache
from anaphor.training.evaluation import read_labelled

PAPERS = ["lee-2017", "lee-2018", "joshi-2020", "kantor-2019", "xu-2020", "xu-2020-baseline"]
PAPERS += ["xia-2020", "kirstain-2021", "ors-2020"]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", default=["litbank-heads", *PAPERS])
    parser.add_argument("--output-dir", type=Path, required=True)
    parser.add_argument("--warm-start", help="the model whose encoder all runs use, in place of the default one")
    add_data_dir_option(parser)
    arguments = parser.parse_args()
    options = ["--warm-start", arguments.warm_start] if arguments.warm_start else []

    with sharing_cache():
        folders = {recipe: trained(recipe, arguments, *options) for recipe in arguments.recipes}
    print("| recipe | with singletons | without | words/s | peak memory |\n| --- | ---: | ---: | ---: | ---: |")
    for recipe, folder in folders.items():
        print(f"| `{recipe}` | {alone(measure, folder, arguments.data_dir)} |", flush=True)


def measure(folder: str, data_dir: str | None) -> str:
    coref = load_pipeline(CoreferencePipeline, folder, runtime="torch")
    coref.model.config.entity_memory = False  # only one of the decoders could use it
    corpus = read_labelled("litbank", "dev", data_dir, "utf-8")
    coref("A first call sets things up.")
    found, time = timed(lambda: list(corpus.predict(coref, corpus.documents)))
    with_singletons = 100 * replace(corpus, singletons=True).score(found)["conll"]
    without = 100 * replace(corpus, singletons=False).score(found)["conll"]
    words = sum(len(document.words) for document in corpus.documents)
    return f"{with_singletons:.1f} | {without:.1f} | {words / time:,.0f} | {peak_gigabytes():.2f} GB"


if __name__ == "__main__":
    main()
