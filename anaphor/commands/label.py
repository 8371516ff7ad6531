"""`anaphor label`: labels plain texts with the facts of a knowledge graph, for ERICA's pre-training."""

import json
import sys
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path

from tqdm import tqdm

from ..configuration.errors import AnaphorError
from ..pipelines.formats.replacing import replacing
from ..training.corpora.relation_records import RelationDocument, relation_record
from ..training.corpora.relations import RELATION_CORPORA, read_relations
from ..training.distant.graph import KnowledgeGraph, read_aliases, read_triples
from ..training.distant.stream import label_files
from ..training.tasks.overlap import ScoredPairs


def label(arguments: Namespace) -> None:
    encoding = arguments.encoding
    if arguments.workers < 1:
        raise AnaphorError(f"--workers must be 1 or more, not {arguments.workers}")
    inputs = [*arguments.texts, arguments.triples, *arguments.aliases, *arguments.drop_pairs_of]
    if any(Path(file).resolve() == Path(arguments.output).resolve() for file in inputs):
        raise AnaphorError(f"{arguments.output} is an input file; choose another --output")
    scored = [
        document
        for source in arguments.drop_pairs_of
        for split in (_scored_splits(source) if source in RELATION_CORPORA else ["test"])
        for document in read_relations(source, split, arguments.data_dir, encoding)
    ]
    aliases = (alias for file in arguments.aliases for alias in read_aliases(file, encoding))
    labeller = partial(_label, KnowledgeGraph(read_triples(arguments.triples, encoding), aliases), ScoredPairs(scored))
    counts: Counter[str] = Counter()
    with replacing(arguments.output) as output:
        documents = label_files(arguments.texts, labeller, arguments.workers, encoding)
        for document in tqdm(documents, unit="paragraph", leave=False, disable=None):
            counts.update(texts=1, kept=bool(document.facts), facts=len(document.facts))
            counts.update(within=sum(map(document.in_one_sentence, document.facts)))
            if document.facts:
                output.write(json.dumps(relation_record(document)) + "\n")
    summary = (
        "{kept:,} of {texts:,} paragraphs have a fact, and were written: {facts:,} facts, {within:,} within a sentence"
    )
    print(summary.format_map(counts), file=sys.stderr)


def _scored_splits(name: str) -> list[str]:
    return [split for split in RELATION_CORPORA[name].splits if split != "train"] or ["train"]


def _label(graph: KnowledgeGraph, scored: ScoredPairs, text: str) -> RelationDocument:
    return scored.unlabelled_in(graph.label(text))
