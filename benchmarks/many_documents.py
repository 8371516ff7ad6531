"""Peak memory while a stream of short texts goes through the pipeline.

python benchmarks/many_documents.py --runtime onnx --data-dir corpora
"""

from argparse import ArgumentParser
from itertools import cycle, islice

from common import add_model_options, describe_peak_memory, load_coreference, short_texts

from anaphor.checkpoints import DEFAULT_MODEL


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODEL)
    parser.add_argument("--documents", type=int, default=10_000)
    arguments = parser.parse_args()

    endless = cycle([each.text for each in short_texts(arguments.data_dir)])
    coref = load_coreference(arguments)
    results = coref(islice(endless, arguments.documents))
    for done, _ in enumerate(results, 1):
        if done % 1000 == 0:
            print(f"{done:,} documents; {describe_peak_memory()}", flush=True)


if __name__ == "__main__":
    main()
