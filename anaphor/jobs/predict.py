"""`anaphor predict`. The command's docstring is its help."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from hashlib import sha256
from itertools import islice, tee
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..checkpoints import DEFAULT_MODELS
from ..configuration.errors import AnaphorError, first_line
from ..loading import TASKS, load_pipeline
from ..pipelines.results import spans_of
from ..training.corpora import format_document, format_of, replacing
from ..views.page import format_page
from ..views.terminal import format_terminal
from .inputs import STANDARD_INPUT, Item, list_files, read_items
from .output import resumable

_FREE_TO_CHANGE = {"batch_size", "command", "device"}  # between a job's runs


def predict(arguments: Namespace) -> None:
    """Finds the clusters of texts."""
    if not arguments.files and not arguments.text and sys.stdin.isatty():
        raise AnaphorError("give a file, a folder, --text, or text on standard input")
    files, file_format = _files(arguments), _format(arguments)
    arguments.model = arguments.model or DEFAULT_MODELS[TASKS[arguments.task or "entities"]]
    names = ["singletons", "max_characters", "cross_document", "scheme", "resolve", "language", "min_score"]
    given = {name: getattr(arguments, name) for name in names}
    options = {name: value for name, value in given.items() if value is not None and value is not False}  # 0 is given
    run = load_pipeline(arguments, arguments.task)
    arguments.task = next(task for task, name in TASKS.items() if name == run.task_name)
    run([], **options)  # a bad option is refused before anything is written
    failures: list[int] = []
    with _output(arguments, files, file_format) as output:
        done = getattr(output, "done", 0)
        items, waiting = tee(islice(_reported(read_items(files, arguments), failures), done, None))
        results = zip(run((item.request for item in items), **options), waiting, strict=True)
        # None shows the bar only on a terminal; results that are printed there are their own progress.
        hidden = True if not arguments.output and sys.stdout.isatty() else None
        shown = tqdm(results, unit=" documents", initial=done, leave=False, disable=hidden)
        if file_format == "html":
            pairs = list(shown)
            titles = [str(item.fields.get("id", "")) for _, item in pairs]
            output.write(format_page([result for result, _ in pairs], titles, arguments.cross_document))
        else:
            for number, (result, item) in enumerate(shown, done + 1):
                output.write(_formatted(result, item, number, file_format))
    if failures:
        raise SystemExit(1)


def _files(arguments: Namespace) -> list[str]:
    files = list_files(arguments.files or ([] if arguments.text else [STANDARD_INPUT]))
    if arguments.output and Path(arguments.output).resolve() in {Path(file).resolve() for file in files}:
        raise AnaphorError(f"{arguments.output} is an input file; choose another --output")
    return files


def _format(arguments: Namespace) -> str:
    output = arguments.output or ""
    by_suffix = "html" if output.lower().endswith((".html", ".htm")) else format_of(output)
    chosen = arguments.format or by_suffix or ("text" if not output and sys.stdout.isatty() else "json")
    if chosen in ("conll", "conllu") and (arguments.cross_document or arguments.resolve):
        option = "--cross-document" if arguments.cross_document else "--resolve"
        raise AnaphorError(f"{option} needs --format json: {chosen} has no place for it")
    return chosen


def _reported(items: Iterable[Item | AnaphorError], failures: list[int]) -> Iterator[Item]:
    count = 0
    for count, item in enumerate(items, 1):
        if isinstance(item, AnaphorError):
            tqdm.write(f"anaphor: error: {first_line(item)}", file=sys.stderr)
            failures.append(count)
        else:
            yield item
    if failures and len(failures) == count:  # an empty output must not replace an earlier one
        raise SystemExit(1)


@contextmanager
def _output(arguments: Namespace, files: list[str], file_format: str) -> Iterator[Any]:
    if not arguments.output:
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
        yield sys.stdout
        return
    target = Path(arguments.output)
    is_whole = arguments.cross_document or file_format == "html"
    # A pipe cannot be read again, or written to anew.
    if is_whole or not all(Path(file).is_file() for file in files) or (target.exists() and not target.is_file()):
        with replacing(target, errors="backslashreplace") as output:
            yield output
        return
    settings = sorted((name, value) for name, value in vars(arguments).items() if name not in _FREE_TO_CHANGE)
    states = [(file, (state := Path(file).stat()).st_size, state.st_mtime_ns) for file in files]
    with resumable(arguments.output, sha256(ascii([settings, states]).encode()).hexdigest()) as resumed:
        if resumed.done:
            print(f"resuming after document {resumed.done:,}", file=sys.stderr)
        yield resumed


def _formatted(result: dict[str, Any], item: Item, number: int, file_format: str) -> str:
    document = item.request.document
    if file_format in ("json", "jsonl"):
        return json.dumps(item.fields | result, ensure_ascii=False) + "\n"
    if file_format == "text":
        return "\n" * (number > 1) + format_terminal(result, str(item.fields.get("id", "")))
    predicted = replace(document, clusters=spans_of(result), id=document.id or f"document-{number}")
    return format_document(predicted, file_format)
