"""Documents a second of the relation pipeline, on Re-DocRED test.

python benchmarks/relations.py --data-dir corpora
"""

from argparse import ArgumentParser
from functools import partial

from common import add_model_options, describe_peak_memory, load_as_asked, seconds

from anaphor import RelationExtractionPipeline
from anaphor.checkpoints import DEFAULT_MODELS
from anaphor.training.corpora.relations import read_relations


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODELS["relation-extraction"])
    arguments = parser.parse_args()

    documents = read_relations("redocred", "test", arguments.data_dir)[:: arguments.every]
    inputs = [{"text": document.text, "entities": document.clusters} for document in documents]
    extract = load_as_asked(RelationExtractionPipeline, arguments)
    extract(inputs[0])
    speed = len(inputs) / seconds(partial(extract, inputs))
    print(f"{len(inputs)} documents; {arguments.dtype}, {arguments.threads} threads: {speed:.1f} documents/s")
    print(describe_peak_memory())


if __name__ == "__main__":
    main()
