"""Time and peak memory for ECB+'s documents as one collection of raw text.

python benchmarks/events.py --data-dir corpora              # each size in a process of its own
python benchmarks/events.py --data-dir corpora --every 10
"""

from argparse import ArgumentParser

from common import add_model_options, describe_peak_memory, load_as_asked, seconds

from anaphor import EventCoreferencePipeline
from anaphor.checkpoints import DEFAULT_MODELS
from anaphor.training.corpora.events import read_events
from anaphor.training.recipe import SPLITS


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODELS["event-coreference"])
    parser.add_argument("--documents", type=int, help="only the first so many, which keeps each story whole")
    arguments = parser.parse_args()

    documents = [each.document for split in SPLITS for each in read_events("ecbplus", split, arguments.data_dir)]
    documents = documents[: arguments.documents : arguments.every]
    events = load_as_asked(EventCoreferencePipeline, arguments)
    events("A first call sets things up.")
    time = seconds(lambda: events([each.text for each in documents], cross_document=True))
    words = sum(len(each.words) for each in documents)
    print(f"{len(documents)} documents, {words:,} words: {time:.1f} s, {words / time:,.0f} words/s")
    print(describe_peak_memory())


if __name__ == "__main__":
    main()
