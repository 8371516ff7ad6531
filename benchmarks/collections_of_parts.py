"""What it costs to read a story as a collection: LitBank's third-person texts, whole and each cut into documents.

python benchmarks/collections_of_parts.py --split dev --data-dir corpora
"""

from argparse import ArgumentParser
from collections import defaultdict
from itertools import pairwise

from common import add_model_options, load_coreference

from anaphor import CoreferencePipeline, Document
from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.pipelines.entities.results import spans_of
from anaphor.pipelines.text.spans import Span
from anaphor.training.evaluation import read_labelled
from anaphor.training.metrics import score_clusters
from anaphor.training.recipe import SPLITS

_MOST_NARRATED_I = 15  # a third-person text may have its author's asides, or quotation marks that do not pair up


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODEL)
    parser.add_argument("--split", choices=SPLITS, default="dev")
    parser.add_argument("--documents", type=int, default=8, help="that each text is cut into")
    arguments = parser.parse_args()
    coref = load_coreference(arguments)
    texts = list(
        filter(is_third_person, read_labelled("litbank", arguments.split, arguments.data_dir, "utf-8").documents)
    )
    print(f"{len(texts)} third-person texts")
    keys = [text.clusters for text in texts]
    whole = [spans_of(result) for result in coref(texts, scheme="litbank", singletons=True)]
    print(f"whole: CoNLL F1 {100 * score_clusters(keys, whole)['conll']:.1f}")
    as_collections = [clusters_as_collection(coref, text, arguments.documents) for text in texts]
    print(f"in {arguments.documents} documents: CoNLL F1 {100 * score_clusters(keys, as_collections)['conll']:.1f}")


def is_third_person(text: Document) -> bool:
    """The narrators of two documents are two people, so a first-person text cannot be put together again."""
    words = zip(text.forms, text.quotation_numbers, strict=True)
    return sum(form == "I" and not quotation for form, quotation in words) <= _MOST_NARRATED_I


def clusters_as_collection(coref: CoreferencePipeline, text: Document, documents: int) -> list[list[Span]]:
    """In the characters of the whole text."""
    forms = text.forms
    sentences = [forms[first:end] for first, end in text.sentence_ranges]
    cuts = [number * len(sentences) // documents for number in range(documents + 1)]
    parts = [{"sentences": sentences[first:end]} for first, end in pairwise(cuts)]
    results = coref(parts, scheme="litbank", singletons=True, cross_document=True)
    clusters: dict[int, list[Span]] = defaultdict(list)
    for first_sentence, result in zip(cuts, results, strict=False):
        offset, _ = text.words[text.sentence_starts[first_sentence]]
        for cluster in result["clusters"]:
            clusters[cluster["id"]] += [(offset + each["start"], offset + each["end"]) for each in cluster["mentions"]]
    return list(clusters.values())


if __name__ == "__main__":
    main()
