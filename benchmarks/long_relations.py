"""Relations in Re-DocRED's articles, read one by one and joined into long texts.

python benchmarks/long_relations.py --data-dir corpora

An article's entities are its own, unless --merge-names is given. --raw-text implies that, as a name is one node.
"""

from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from common import add_model_options, describe_peak_memory, load_as_asked, timed

from anaphor import Document, RelationExtractionPipeline
from anaphor.checkpoints import DEFAULT_MODELS
from anaphor.training.corpora.relation_records import RelationDocument, with_facts
from anaphor.training.corpora.relations import read_relations
from anaphor.training.grouping import in_groups
from anaphor.training.metrics.relations import graph_scores

SEPARATORS = {"blank lines": "\n\n", "spaces": " "}


def joined(articles: Sequence[RelationDocument], separator: str, merges_names: bool) -> RelationDocument:
    entities: list[list[tuple[int, int]]] = []
    facts = []
    by_name: dict[str, int] = {}  # of the articles before
    offset = 0
    for article in articles:
        names = [article.names(entity)[0] for entity in range(len(article.clusters))]
        numbers = []
        for name, spans in zip(names, article.clusters, strict=True):
            number = by_name.pop(name, len(entities)) if merges_names else len(entities)
            if number == len(entities):
                entities.append([])
            entities[number] += [(offset + start, offset + end) for start, end in spans]
            numbers.append(number)
        by_name.update(zip(names, numbers, strict=True))
        facts += [fact._replace(head=numbers[fact.head], tail=numbers[fact.tail]) for fact in article.facts]
        offset += len(article.text) + len(separator)
    document = Document.from_text(separator.join(article.text for article in articles))
    return with_facts(replace(document, clusters=entities), facts)


def report(title: str, documents: list[RelationDocument], extract: RelationExtractionPipeline, is_raw: bool) -> None:
    inputs = [each.text if is_raw else {"text": each.text, "entities": each.clusters} for each in documents]
    results, taken = timed(partial(extract, inputs))
    scores = graph_scores(documents, results)
    percentages = ", ".join(f"{name} {100 * value:.1f}" for name, value in scores.items())
    count = sum(len(result["relations"]) for result in results)
    print(f"{title}: {count:,} relations; {percentages}; {taken:.1f} s", flush=True)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODELS["relation-extraction"])
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--articles", type=int, nargs="+", default=[10], metavar="N", help="in each long text")
    parser.add_argument("--merge-names", action="store_true", help="make one entity of a name in several articles")
    parser.add_argument("--raw-text", action="store_true", help="give no entities")
    arguments = parser.parse_args()

    articles = read_relations("redocred", arguments.split, arguments.data_dir)[:: arguments.every]
    extract = load_as_asked(RelationExtractionPipeline, arguments)
    extract(articles[0].text if arguments.raw_text else articles[0])
    report(f"{len(articles)} articles, one by one", articles, extract, arguments.raw_text)
    merges_names = arguments.merge_names or arguments.raw_text
    for count in arguments.articles:
        for name, separator in SEPARATORS.items():
            documents = [joined(group, separator, merges_names) for group in in_groups(articles, count)]
            report(f"{count} joined by {name}", documents, extract, arguments.raw_text)
    print(describe_peak_memory())


if __name__ == "__main__":
    main()
