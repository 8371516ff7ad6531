"""`anaphor predict`: finds the clusters of texts."""

import shutil
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from itertools import islice, tee
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from tqdm import tqdm

from .. import __version__
from ..checkpoints import shipped_names
from ..configuration.errors import AnaphorError
from ..jobs.annotation import write_for_tool
from ..jobs.folders import STANDARD_INPUT, list_files, with_companions
from ..jobs.formatting import check_format_fits, formatted_results, is_on_terminal, output_format
from ..jobs.inputs import Item, read_items
from ..jobs.keys import format_of_response, options_for_key
from ..jobs.kinds import TABLES, TOOLS, WHOLE_FILES, suffix_of
from ..jobs.names import read_names
from ..jobs.output import Output, destination, scratch_file
from ..jobs.ray_options import check_ray_options
from ..jobs.resuming import job_digest, resumable
from ..jobs.units import Assignment, Resolve
from ..pipelines.command_line import report
from ..pipelines.flows.documents import DocumentFlow
from ..pipelines.formats.compression import is_compressed
from ..pipelines.formats.files import is_stream
from .starting import TASKS, chosen_model, load_in_torch, start_pipeline

if TYPE_CHECKING:
    from ..jobs.tables import Table

_OPTIONS = [
    "singletons",
    "max_characters",
    "cross_document",
    "scheme",
    "resolve",
    "language",
    "min_score",
    "names",
    "speech",
    "chunks",
    "threshold",
    "coreference_model",
]


def predict(arguments: Namespace) -> None:
    if not arguments.files and not arguments.text and sys.stdin.isatty():
        raise AnaphorError("give a file, a folder, --text, or text on standard input")
    check_ray_options(arguments)
    files = _files(arguments)
    file_format = output_format(arguments)
    if not arguments.format and suffix_of(arguments.output or "") in (".key", ".response"):
        file_format = format_of_response(files, arguments)
    arguments.model = chosen_model(arguments, TASKS[arguments.task or "entities"])
    # In the place of the file's name, so that a job with other names is another job.
    arguments.names = read_names(arguments.names, arguments.encoding) if arguments.names else None
    given = {name: getattr(arguments, name) for name in _OPTIONS}
    options = {name: value for name, value in given.items() if value is not None and value is not False}  # 0 is given
    # With Ray, this machine only checks the model, and may have no GPU.
    run = load_in_torch(_changed(arguments, device="cpu")) if arguments.ray else start_pipeline(arguments)
    arguments.task = next(task for task, name in TASKS.items() if name == run.task_name)
    check_format_fits(file_format, arguments.task)
    run([], **options)  # a bad option is refused before anything is written
    if arguments.task == "entities":
        options |= options_for_key(files, arguments, run.model_config.schemes)
        if file_format == "html":  # a page shows who says what
            options["speech"] = True
    failures: list[AnaphorError] = []
    items = _good_items(read_items(files, arguments), failures, arguments.output)
    with ExitStack() as stack:
        table = None
        if file_format in TABLES:
            from ..jobs.tables import Table  # it imports Arrow

            table = Table(file_format, stack.enter_context(scratch_file(arguments.output)), arguments.task == "events")
            items = table.noting(items)
        job = job_digest(arguments, files, run) if _can_resume(arguments, files, file_format) else None
        output = stack.enter_context(_output(arguments.output, job, table, file_format))
        resolve = stack.enter_context(_resolver(arguments, run, options))
        results = _results(resolve, items, output.done, is_on_terminal(arguments))
        for text in formatted_results(results, output.done, file_format, arguments):
            output.write(text)
    if failures:
        raise SystemExit(1)


def _files(arguments: Namespace) -> list[str]:
    files = list_files(arguments.files or ([] if arguments.text else [STANDARD_INPUT]))
    read = with_companions(files) + ([arguments.names] if arguments.names else [])
    if arguments.output and Path(arguments.output).resolve() in {Path(file).resolve() for file in read}:
        raise AnaphorError(f"{arguments.output} is an input file; choose another --output")
    return files


def _good_items(items: Iterable[Item | AnaphorError], failures: list[AnaphorError], path: str | None) -> Iterator[Item]:
    """Reports the bad ones, and keeps the last in `failures`. A job without any text must not replace an output."""
    has_items = False
    is_guarding = bool(path and Path(path).is_file() and not is_stream(path) and Path(path).stat().st_size)
    waiting: list[Item] = []  # blank ones at the start
    for item in items:
        if isinstance(item, AnaphorError):
            report("error", item)
            failures[:] = [item]
            continue
        has_items = True
        waiting.append(item)
        if not is_guarding or item.request.document.text.strip():
            is_guarding = False
            yield from waiting
            waiting.clear()
    if failures and not has_items:
        raise SystemExit(1)
    if is_guarding:
        raise AnaphorError(f"the input holds no text, so {path} is left as it was")
    if not has_items:
        warnings.warn("the input holds no documents", stacklevel=1)


def _can_resume(arguments: Namespace, files: list[str], file_format: str) -> bool:
    if not arguments.output or arguments.cross_document or file_format in WHOLE_FILES:
        return False
    return STANDARD_INPUT not in files and not any(map(is_stream, [*files, arguments.output]))


@contextmanager
def _output(path: str | None, job: str | None, table: "Table | None", file_format: str) -> Iterator[Output]:
    """A table, or a compressed file, cannot be added to after a kill. So it is made from the results at the end."""
    is_converted = table is not None or file_format in TOOLS

    def finish(results: IO[bytes]) -> None:
        results.seek(0)
        if file_format in TOOLS:
            write_for_tool(file_format, results, path)
            return
        with destination(path) as file:
            (table.write if table else shutil.copyfileobj)(results, file)

    if path and job:
        with resumable(path, job, finish if is_converted or is_compressed(path) else None) as output:
            if output.done:
                print(f"resuming after document {output.done:,}", file=sys.stderr)
            yield output
    elif is_converted:
        with scratch_file(path) as results:
            yield Output(results)
            finish(results)
    else:
        with destination(path) as file:
            yield Output(file)


def _resolver(arguments: Namespace, run: DocumentFlow, options: dict[str, Any]) -> AbstractContextManager[Resolve]:
    if not arguments.ray:
        return nullcontext(lambda items: run((item.request for item in items), **options))
    from ..jobs.cluster import on_cluster  # Ray is an extra

    if arguments.model not in shipped_names() and Path(arguments.model).is_dir():  # a worker starts in another folder
        arguments = _changed(arguments, model=str(Path(arguments.model).absolute()))
    load = partial(load_in_torch, arguments)
    return on_cluster(arguments, Assignment(load, options, __version__, run.model_digest()), run.batch_size_for())


def _changed(arguments: Namespace, **changes: str) -> Namespace:
    return Namespace(**vars(arguments) | changes)


def _results(
    resolve: Resolve, items: Iterable[Item], done: int, are_shown: bool
) -> Iterable[tuple[dict[str, Any], Item]]:
    remaining, waiting = tee(islice(items, done, None))
    results = zip(resolve(remaining), waiting, strict=True)
    # None shows the bar only on a terminal; results that are printed there are their own progress.
    return tqdm(results, unit=" documents", initial=done, leave=False, disable=are_shown or None)
