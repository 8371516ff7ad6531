"""The commands, and parts of commands, that are ERICA's own. The docstrings are their help."""

import json
import sys
from argparse import Namespace
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

from tqdm import tqdm

from .configuration.errors import AnaphorError
from .training.corpora import replacing
from .training.corpora.relation_records import RelationDocument, relation_record
from .training.corpora.relations import RELATION_CORPORA, read_relations
from .training.distant.graph import KnowledgeGraph, read_aliases, read_triples
from .training.distant.stream import label_files
from .training.metrics.table import format_named_scores
from .training.recipe import Source
from .training.tasks.overlap import ScoredPairs


def label(arguments: Namespace) -> None:
    """Labels plain texts with the facts of a knowledge graph, as data for ERICA's pre-training."""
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


def evaluate_task(task: Any, arguments: Namespace, load: Any) -> None:
    """`load` takes a model class, and gives the model and its tokenizer."""
    read = partial(task.corpus, data_dir=arguments.data_dir, encoding=arguments.encoding)
    corpus = read(Source(corpus=arguments.corpus), arguments.split)
    seen = arguments.train_corpus or (arguments.corpus if arguments.corpus in RELATION_CORPORA else None)
    train = read(Source(corpus=seen), "train").items if seen else []
    model, tokenizer = load(task.model_class)
    task.check_fit(model.config, corpus)
    scores = task.score(model.config, corpus.items, task.predict(model, tokenizer, corpus.items), train)
    print(f"{corpus.name}, {len(corpus.items):,} records: {task.conditions}", file=sys.stderr)
    print(json.dumps(scores) if arguments.json else format_named_scores(scores))
