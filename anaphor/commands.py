"""What each `anaphor` command does. The docstrings are its help."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm
from transformers import AutoTokenizer, pipeline

from .checkpoints import checkpoint, locate, shipped_names
from .configuration.base import AnaphorConfig
from .configuration.erica import EricaConfig
from .configuration.errors import AnaphorError, first_line
from .configuration.hub import push_folder
from .erica_commands import evaluate_task
from .pipelines.document import Document
from .pipelines.inputs import Request, check_length, request_for
from .pipelines.results import spans_of
from .training.corpora import format_document, format_of, read_located, read_text, replacing
from .training.corpora.files import decode, error_at
from .training.evaluation import read_labelled
from .training.metrics import format_scores, score_files
from .training.metrics.calibration import calibration_error
from .training.metrics.errors import analyse_errors, format_errors


def predict(arguments: Namespace) -> None:
    """Finds the clusters of texts."""
    requests = [Request(Document.from_text(text)) for text in arguments.text]
    if not arguments.files and not requests and sys.stdin.isatty():
        raise AnaphorError("give a file, --text, or text on standard input")
    for file in arguments.files or ([] if requests else ["-"]):
        requests += _read_input(file, arguments.encoding, arguments.max_characters)
    if arguments.output and any(Path(file).resolve() == Path(arguments.output).resolve() for file in arguments.files):
        raise AnaphorError(f"{arguments.output} is an input file; choose another --output")
    file_format = arguments.format or format_of(arguments.output or "") or "json"
    with replacing(arguments.output) if arguments.output else nullcontext(sys.stdout) as output:
        if output is sys.stdout:
            sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        options = {name: getattr(arguments, name) for name in ("scheme", "singletons", "max_characters")}
        results = _load_pipeline(arguments)(iter(requests), **options)
        # None shows the bar only on a terminal; printed results are their own progress.
        shown = tqdm(requests, unit="document", leave=False, disable=True if output.isatty() else None)
        for number, (request, result) in enumerate(zip(shown, results, strict=True), 1):
            document = request.document
            if file_format in ("json", "jsonl"):
                record = {"id": document.id, **result} if document.id else result
                output.write(json.dumps(record, ensure_ascii=False) + "\n")
            else:
                predicted = replace(document, clusters=spans_of(result), id=document.id or f"document-{number}")
                output.write(format_document(predicted, file_format))


def score(arguments: Namespace) -> None:
    """Scores a response file against a key."""
    singletons = not arguments.no_singletons
    scores = score_files(arguments.key, arguments.response, singletons=singletons, encoding=arguments.encoding)
    print(json.dumps(scores) if arguments.json else format_scores(scores))


def evaluate(arguments: Namespace) -> None:
    """Runs a model on a labelled corpus and scores it."""
    if isinstance(config := AnaphorConfig.of_checkpoint(locate(arguments.model)), EricaConfig):
        from .training.tasks.registry import TASKS, tasks_for  # training is slow to import

        if arguments.errors or arguments.gold_mentions:
            raise AnaphorError("--errors and --gold-mentions are for coreference models")
        return evaluate_task(TASKS[tasks_for(config)[0]], arguments, partial(_load_model, arguments))
    corpus = read_labelled(arguments.corpus, arguments.split, arguments.data_dir, arguments.encoding)
    if (arguments.errors or arguments.gold_mentions) and not corpus.marks_all_mentions:
        raise AnaphorError(f"{corpus.name} marks only some mentions, so --errors and --gold-mentions do not apply")
    coref = _load_pipeline(arguments)
    corpus = replace(
        corpus,
        scheme=arguments.scheme or corpus.scheme or coref.model.config.schemes[0],
        singletons=corpus.singletons and not arguments.no_singletons,
        gold_mentions=corpus.gold_mentions or arguments.gold_mentions,
    )
    results = corpus.results(coref, tqdm(corpus.documents, unit="document", leave=False, disable=None))
    predictions = list(map(spans_of, results))
    scores = corpus.score(predictions)
    blocks = [corpus.table(scores)]
    if arguments.errors:
        scores |= analyse_errors(corpus.documents, predictions, corpus.singletons)
        scores["calibration_error"] = calibration_error(corpus.documents, results)
        blocks += [format_errors(scores), f"Calibration error: {100 * scores['calibration_error']:.2f}"]
    print(f"{corpus.name}, {len(corpus.documents)} documents: {corpus.conditions}", file=sys.stderr)
    print(json.dumps(scores) if arguments.json else "\n\n".join(blocks))


def push(arguments: Namespace) -> None:
    """Uploads a checkpoint to the Hugging Face Hub."""
    is_shipped = arguments.folder in shipped_names()
    if not is_shipped and not Path(arguments.folder).is_dir():
        raise AnaphorError(f"{arguments.folder}: no such folder")
    folder = checkpoint(arguments.folder) if is_shipped else locate(arguments.folder)
    AnaphorConfig.of_checkpoint(folder)
    options = {name: getattr(arguments, name) for name in ("private", "revision", "commit_message")}
    print(push_folder(folder, arguments.repo_id, **options))


def _read_input(file: str, encoding: str, max_characters: int) -> list[Request]:
    if not format_of(file):
        name = "standard input" if file == "-" else file
        text = decode(sys.stdin.buffer.read(), name, encoding) if file == "-" else read_text(file, encoding)
        try:
            check_length(text, max_characters)
        except AnaphorError as error:
            raise AnaphorError(f"{name}: {error}") from None
        return [Request(replace(Document.from_text(text), id="" if file == "-" else file))]
    requests = []
    for found in read_located(file, encoding=encoding, annotated=False):
        try:
            check_length(found.document.text, max_characters)
            requests.append(request_for(found.document, found.has_words, found.record or {}))
        except AnaphorError as error:
            raise error_at(found.path, found.line, error) from None
    return requests


def _load_pipeline(arguments: Namespace) -> Any:
    model = locate(arguments.model)
    AnaphorConfig.of_checkpoint(model)
    options = {name: getattr(arguments, name) for name in ("batch_size", "device", "dtype")}
    with _loading(arguments):
        return pipeline("coreference", model=model, **options)  # type: ignore[call-overload]


def _load_model(arguments: Namespace, model_class: Any) -> tuple[Any, Any]:
    folder = locate(arguments.model)
    with _loading(arguments):
        device = arguments.device or torch.accelerator.current_accelerator(check_available=True) or "cpu"
        model = model_class.from_pretrained(folder, dtype=arguments.dtype).to(device)
        return model, AutoTokenizer.from_pretrained(folder)


@contextmanager
def _loading(arguments: Namespace) -> Iterator[None]:
    try:
        yield
    except (AssertionError, RuntimeError, ValueError) as error:  # torch asserts that it was built for the device
        raise AnaphorError(f"{arguments.model}: cannot load the model: {first_line(error)}") from None
