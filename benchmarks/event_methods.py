"""Trains each event recipe, and prints a table of them on ECB+ dev, beside the same-lemma baseline.

python benchmarks/event_methods.py --data-dir corpora --output-dir event-methods
python benchmarks/event_methods.py event-small-en --split test --data-dir corpora    # no training

Finished runs are kept in the output folder, so the command resumes. It needs spaCy.
"""

from argparse import ArgumentParser
from pathlib import Path

from common import load_pipeline, trained

from anaphor import EventCoreferencePipeline
from anaphor.checkpoints import shipped_names
from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.pipelines.entities.topics import DocumentSpace, terms_of
from anaphor.training.encoder_cache import cached_encoder, sharing_cache
from anaphor.training.recipe import Source
from anaphor.training.tasks.events.arguments import head_of, with_parse
from anaphor.training.tasks.events.scoring import ClusterByMention, EventCorpus, within

BASELINE_MODEL = "event-small-en"  # gives the baseline its topics and triggers, and the recipes their encoder
RECIPES = """ecbplus-heads event-pipeline lu-2021-joint lu-2021-constraint lu-2021-features lu-2021-consistency lai-2021
    huang-2019 zeng-2020 kenyon-dean-2018 kriman-2021 cosent tran-2021 barhom-2019"""


@sharing_cache()
def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("recipes", nargs="*", default=RECIPES.split(), help="or shipped models")
    parser.add_argument("--output-dir", type=Path, default=Path("event-methods"))
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--raw", action="store_true", help="find the triggers, in place of taking the gold ones")
    add_data_dir_option(parser)
    arguments = parser.parse_args()

    corpus = EventCorpus.read(Source(corpus="ecbplus"), arguments.split, arguments.data_dir, "utf-8")
    inputs = [each.text for each in corpus.documents] if arguments.raw else corpus.with_gold_mentions("events")

    def print_row(name: str, across: ClusterByMention, inside: ClusterByMention) -> None:
        gold = corpus.gold("events")
        scores = [*corpus.conll("", "", gold, across), *corpus.conll("", "", within(gold), within(inside))]
        print(f"| {name} | {' | '.join(f'{100 * each.value:.1f}' for each in scores)} |", flush=True)

    print("| method | across documents | without singletons | within a document | without singletons |")
    print("| --- | ---: | ---: | ---: | ---: |")
    shipped = load_pipeline(EventCoreferencePipeline, BASELINE_MODEL)
    triggers = corpus.found(shipped(inputs, singletons=True)) if arguments.raw else corpus.gold("events")
    baseline = same_lemma(corpus, triggers, shipped)
    print_row("same lemma", baseline, baseline)
    for recipe in arguments.recipes:
        model = recipe if recipe in shipped_names() else trained(recipe, arguments)
        events = load_pipeline(EventCoreferencePipeline, model)
        with cached_encoder(events.model):
            across = corpus.found(events(inputs, cross_document=True, singletons=True))
            inside = corpus.found(events(inputs, cross_document=False, singletons=True))
        print_row(f"`{recipe}`", across, inside)


def same_lemma(corpus: EventCorpus, triggers: ClusterByMention, events: EventCoreferencePipeline) -> ClusterByMention:
    """Triggers corefer if their heads have one lemma, and the model puts their documents in one topic."""
    documents = [with_parse(each, "the same-lemma baseline") for each in corpus.documents]
    topics = DocumentSpace([terms_of(each.document) for each in documents]).topics(events.model.config.topic_threshold)
    topic_of = {index: number for number, topic in enumerate(topics) for index in topic}
    found: ClusterByMention = {}
    for index, span in triggers:
        document = documents[index].document
        parse = documents[index].parse
        assert parse
        found[index, span] = topic_of[index], parse.lemmas[head_of(span, document, parse)]
    return found


if __name__ == "__main__":
    main()
