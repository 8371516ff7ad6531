"""`anaphor evaluate`: runs a model on a labelled corpus and scores it."""

import json
import sys
from argparse import Namespace
from dataclasses import replace
from functools import partial
from typing import cast

from tqdm import tqdm

from ..configuration.erica import EricaConfig
from ..configuration.errors import AnaphorError
from ..configuration.events import EventCorefConfig
from ..pipelines.command_line import printable
from ..pipelines.coreference import CoreferencePipeline
from ..pipelines.entities.results import spans_of
from ..pipelines.events import EventCoreferencePipeline
from ..pipelines.relations import RelationExtractionPipeline
from ..training.corpora.events import EVENT_CORPORA
from ..training.corpora.relations import RELATION_CORPORA
from ..training.evaluation import CORPUS_NAMES, Result, read_labelled, read_with_heads
from ..training.metrics.calibration import calibration_error
from ..training.metrics.errors import analyse_errors, format_errors
from ..training.metrics.files import check_key
from ..training.metrics.relations import graph_scores
from ..training.metrics.replacements import format_replacement_scores, score_replacements
from ..training.metrics.same_string import same_string_clusters
from ..training.metrics.table import format_named_scores
from ..training.recipe import Source
from ..views.terminal import harmless
from .loading import load_config, load_model, load_pipeline, refuse_runtime
from .starting import chosen_model

CORPUS_TASKS = {
    **dict.fromkeys(CORPUS_NAMES, "coreference"),
    **dict.fromkeys(EVENT_CORPORA, "event-coreference"),
    **dict.fromkeys(RELATION_CORPORA, "relation-extraction"),
}


def evaluate(arguments: Namespace) -> None:
    arguments.model = chosen_model(arguments, CORPUS_TASKS.get(arguments.corpus, "coreference"))
    config = load_config(arguments)
    if arguments.coreference_model and not arguments.raw_text:
        raise AnaphorError("--coreference-model goes with --raw-text")
    if arguments.raw_text:
        _evaluate_graphs(arguments)
    elif isinstance(config, EventCorefConfig):
        _evaluate_events(arguments)
    elif isinstance(config, EricaConfig):
        _evaluate_erica(config, arguments)
    else:
        _evaluate_entities(arguments)


def _evaluate_entities(arguments: Namespace) -> None:
    read = read_with_heads if arguments.match == "head" else read_labelled
    corpus = read(arguments.corpus, arguments.split, arguments.data_dir, arguments.encoding)
    if (arguments.errors or arguments.gold_mentions) and not corpus.marks_all_mentions:
        raise AnaphorError(f"{corpus.name} marks only some mentions, so --errors and --gold-mentions do not apply")
    if corpus.marks_all_mentions:
        check_key([document.clusters for document in corpus.documents], arguments.corpus, not arguments.no_singletons)
    coref = cast(CoreferencePipeline, load_pipeline(arguments))
    corpus = replace(
        corpus,
        scheme=arguments.scheme or corpus.scheme or coref.model.config.schemes[0],
        singletons=corpus.singletons and not arguments.no_singletons,
        gold_mentions=corpus.gold_mentions or arguments.gold_mentions,
    )
    documents = tqdm(corpus.documents, unit="document", leave=False, disable=None)
    # The baseline also links the mentions that the model leaves alone.
    asked = replace(corpus, singletons=corpus.singletons or arguments.baseline)
    found = asked.results(coref, documents, resolve=corpus.marks_all_mentions, min_score=arguments.min_score)
    results = found if asked.singletons == corpus.singletons else list(map(_without_singletons, found))
    predictions = list(map(spans_of, results))
    scores = corpus.score(predictions)
    blocks = [corpus.table(scores)]
    if arguments.baseline:
        scores["same_string"] = corpus.score([same_string_clusters(each["text"], spans_of(each)) for each in found])
        blocks.append(f"Same-string baseline, {corpus.metric}: {100 * corpus.headline(scores['same_string']):.2f}")
    if corpus.marks_all_mentions:
        scores["replacements"] = score_replacements(corpus.documents, results)
        blocks.append(format_replacement_scores(scores["replacements"]))
    if arguments.errors:
        scores |= analyse_errors(corpus.documents, predictions, corpus.singletons)
        scores["calibration_error"] = calibration_error(corpus.documents, results)
        blocks += [format_errors(scores), f"Calibration error: {100 * scores['calibration_error']:.2f}"]
    print(f"{printable(corpus.name)}, {len(corpus.documents)} documents: {corpus.conditions}", file=sys.stderr)
    print(json.dumps(scores) if arguments.json else harmless("\n\n".join(blocks)))


def _without_singletons(result: Result) -> Result:
    return result | {"clusters": [cluster for cluster in result["clusters"] if len(cluster["mentions"]) > 1]}


def _refuse_entity_options(arguments: Namespace) -> None:
    for option in ("scheme", "errors", "gold_mentions", "no_singletons", "min_score", "baseline", "match"):
        value = getattr(arguments, option)
        if value is not None and value is not False:
            raise AnaphorError(f"--{option.replace('_', '-')} is for models of entity coreference")


def _evaluate_events(arguments: Namespace) -> None:
    from ..training.tasks.events.task import EventCorpus, all_scores  # training is slow to import

    _refuse_entity_options(arguments)
    corpus = EventCorpus.read(Source(corpus=arguments.corpus), arguments.split, arguments.data_dir, arguments.encoding)
    events = cast(EventCoreferencePipeline, load_pipeline(arguments))
    scores = {f"{each.metric} ({each.conditions})": each.value for each in all_scores(corpus, events)}
    print(f"{printable(corpus.name)}, {len(corpus.documents)} documents", file=sys.stderr)
    print(json.dumps(scores) if arguments.json else format_named_scores(scores))


def _evaluate_graphs(arguments: Namespace) -> None:
    from ..training.tasks.erica.relations import DocumentRelationTask  # training is slow to import

    _refuse_entity_options(arguments)
    extract = cast(RelationExtractionPipeline, load_pipeline(arguments, "relations"))
    source = Source(corpus=arguments.corpus)
    corpus = DocumentRelationTask.corpus(source, arguments.split, arguments.data_dir, arguments.encoding)
    DocumentRelationTask.check_fit(extract.model.config, corpus)
    texts = (document.text for document in tqdm(corpus.documents, unit="document", leave=False, disable=None))
    scores = graph_scores(corpus.documents, list(extract(texts, coreference_model=arguments.coreference_model)))
    print(f"{printable(corpus.name)}, {len(corpus.documents):,} records: raw text", file=sys.stderr)
    print(json.dumps(scores) if arguments.json else format_named_scores(scores))


def _evaluate_erica(config: EricaConfig, arguments: Namespace) -> None:
    from ..training.tasks.erica.base import EricaTask  # training is slow to import
    from ..training.tasks.registry import TASKS, tasks_for

    _refuse_entity_options(arguments)
    refuse_runtime(arguments)
    if arguments.batch_size is not None:
        raise AnaphorError("--batch-size is for coreference models")
    task = cast(type[EricaTask], TASKS[tasks_for(config)[0]])
    read = partial(task.corpus, data_dir=arguments.data_dir, encoding=arguments.encoding)
    corpus = read(Source(corpus=arguments.corpus), arguments.split)
    seen = arguments.train_corpus or (arguments.corpus if arguments.corpus in RELATION_CORPORA else None)
    train = read(Source(corpus=seen), "train").documents if seen else []
    model, tokenizer = load_model(arguments, task.model_class)
    task.check_fit(model.config, corpus)
    predictions = task.predict(model, tokenizer, corpus.documents)
    scores = task.score(model.config, corpus.documents, predictions, train)
    print(f"{corpus.name}, {len(corpus.documents):,} records: {task.conditions}", file=sys.stderr)
    print(json.dumps(scores) if arguments.json else format_named_scores(scores))
