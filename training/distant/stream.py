"""Labels any amount of text in constant memory, in several processes."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from torch.utils.data import DataLoader

from ...configuration.errors import AnaphorError, first_line
from ...pipelines.formats.files import LINE_BREAK, error_at, stream_lines
from ..corpora.relation_records import RelationDocument
from ..corpora.sources import is_hub_id

if TYPE_CHECKING:
    from datasets import IterableDataset

Labeller = Callable[[str], RelationDocument]


def label_files(sources: Sequence[str], label: Labeller, workers: int, encoding: str) -> Iterator[RelationDocument]:
    """Each paragraph of each source: a file, whose order is kept, or a Hub dataset as `owner/name[:config]`."""
    for source in sources:
        labelled = _stream(source, workers, encoding).map(partial(_labelled, label))
        processes = min(workers, labelled.num_shards) if workers > 1 else 0
        for row in DataLoader(labelled, batch_size=None, num_workers=processes, collate_fn=dict):
            if row.get("error"):
                raise AnaphorError(row["error"])
            yield from row["documents"]


def _labelled(label: Labeller, row: dict[str, Any]) -> dict[str, object]:
    """The columns to add to the row."""
    if row.get("error"):
        return {}
    if not isinstance(row.get("text"), str):
        return {"error": f'a row has no "text"; its columns are {", ".join(row)}'}
    paragraphs = _paragraphs(LINE_BREAK.split(row["text"]))
    return {"documents": list(map(label, paragraphs))}


def _stream(source: str, workers: int, encoding: str) -> "IterableDataset":
    from datasets import IterableDataset, load_dataset  # slow to import

    name, _, config = source.partition(":")
    if not Path(source).exists() and is_hub_id(name):
        try:
            return load_dataset(name, config or None, split="train", streaming=True)
        except (OSError, ValueError) as error:
            raise AnaphorError(f"{source}: cannot open the dataset: {first_line(error)}") from None
    workers = workers if Path(source).is_file() else 1  # each would get only a part of a pipe
    shares = {"path": source, "encoding": encoding, "workers": workers, "shares": list(range(workers))}
    return IterableDataset.from_generator(_share_of, gen_kwargs=shares)


def _share_of(path: str, encoding: str, workers: int, shares: list[int]) -> Iterator[dict[str, str]]:
    """Processes take a file's texts in turn. An error travels as a row, as a raised one would gain a traceback."""
    try:
        for share in shares:
            yield from ({"text": text} for text in islice(read_plain_texts(path, encoding), share, None, workers))
    except AnaphorError as error:
        yield {"error": str(error)}


def read_plain_texts(path: str, encoding: str) -> Iterator[str]:
    """The "text" of each JSON line, or each paragraph of any other file."""
    lines = stream_lines(path, encoding)
    if Path(path).suffix.lower() in (".json", ".jsonl"):
        yield from (_text_of(path, number, line) for number, line in lines if line.strip())
    else:
        yield from _paragraphs(line for _, line in lines)


def _paragraphs(lines: Iterable[str]) -> Iterator[str]:
    for has_text, run in groupby(lines, key=lambda line: bool(line.strip())):
        if has_text:
            yield "\n".join(line.rstrip() for line in run)


def _text_of(path: str, number: int, line: str) -> str:
    try:
        record = json.loads(line)
    except (ValueError, RecursionError) as error:
        raise error_at(path, number, f"expected one JSON object on each line: {error}") from None
    if not isinstance(record, dict) or not isinstance(record.get("text"), str):
        raise error_at(path, number, 'the record has no "text"')
    return record["text"]
