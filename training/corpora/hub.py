"""Documents to and from `datasets`, which is imported late as it is slow to load."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ...configuration.errors import AnaphorError
from ...pipelines.formats.records import document_from_record
from ...pipelines.text.document import Document
from .splits import split_named

if TYPE_CHECKING:
    from datasets import Dataset


def to_dataset(documents: Iterable[Document]) -> "Dataset":
    """One row for each document, whose fields are the columns."""
    from datasets import Dataset, Features, List, Value

    spans = List(List(Value("int32"), length=2))
    features = Features(
        id=Value("string"),
        text=Value("string"),
        words=spans,
        sentence_starts=List(Value("int32")),
        speakers=List(Value("string")),
        clusters=List(spans),
    )
    rows = list(documents)
    return Dataset.from_dict({name: [getattr(row, name) for row in rows] for name in features}, features)


def from_dataset(dataset: "Dataset") -> list[Document]:
    """The documents of a dataset, as `write_documents` takes them.

    Args:
        dataset: one split, whose rows have any of the forms that a JSON lines file may have.

    Example:
        >>> documents = from_dataset(load_corpus("litbank", "dev"))
        >>> write_documents(documents, "dev.conllu")
    """
    if isinstance(dataset, dict):
        raise AnaphorError(f"expected one split of the dataset; it has {', '.join(map(str, dataset))}")
    documents = []
    for number, row in enumerate(dataset.with_format(None)):
        try:
            documents.append(document_from_record(row))
        except AnaphorError as error:
            raise AnaphorError(f"row {number}: {error}") from None
    return documents


def is_saved_dataset(path: Path) -> bool:
    return (path / "dataset_dict.json").is_file() or (path / "state.json").is_file()


def read_dataset(source: str, split: str) -> list[Document]:
    """A split of a dataset on the Hub or on disk. What was saved without splits is read whole."""
    from datasets import Dataset, load_dataset, load_from_disk

    try:
        if is_saved_dataset(Path(source)):
            loaded = load_from_disk(source)
        else:
            loaded = Dataset.from_parquet(source) if Path(source).is_file() else load_dataset(source)
    except Exception as error:  # Arrow, the Hub client and `datasets` share no base class
        cause = " ".join(str(error).split())
        raise AnaphorError(f"{source}: neither a corpus file nor a dataset that loads: {cause}") from error
    if isinstance(loaded, dict):
        names = [name for name in loaded if split_named(str(name)) == split]
        if not names:
            raise AnaphorError(f"{source}: no {split} split; it has {', '.join(map(str, loaded))}")
        loaded = loaded[names[0]]
    try:
        return from_dataset(loaded)
    except AnaphorError as error:
        raise AnaphorError(f"{source}: {error}") from None
