"""One split of a corpus, of any kind of document."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import Generic, Self, TypeVar

from ...configuration.errors import AnaphorError
from .holding_out import HoldOutRule
from .named import NO_TERMS, Download, Terms

ADAPTER_FOLDER = "adapter"  # within the folder of a run
HELD_OUT = "held-out"  # the split of what was taken out of the training data
Record = TypeVar("Record")  # a text with its labels, or a question about one


@dataclass(frozen=True)
class Corpus(Generic[Record]):
    name: str
    split: str
    documents: list[Record]
    _: KW_ONLY
    terms: Terms = NO_TERMS
    labels: str = "given"  # for the card: where they come from
    text_of: Callable[[Record], str] = attrgetter("text")

    @property
    def is_public(self) -> bool:
        return self.terms != NO_TERMS

    @property
    def texts(self) -> list[str]:
        """That of each document."""
        return list(map(self.text_of, self.documents))

    def with_documents(self, documents: Iterable[Record]) -> Self:
        return replace(self, documents=list(documents))

    def without_texts(self, is_unwanted: Callable[[str], bool]) -> Self:
        unwanted = set(filter(is_unwanted, set(self.texts)))
        return self.with_documents(each for each in self.documents if self.text_of(each) not in unwanted)

    def hold_out(self, rule: HoldOutRule) -> tuple[Self, Self]:
        """The part to train on, and the part to tune on."""
        held_out = {position: self.documents[position] for position in rule(self.texts)}
        kept = [document for position, document in enumerate(self.documents) if position not in held_out]
        if not kept:
            unit = "text" if len(self.documents) > 1 else "document"
            raise AnaphorError(f"{self.name} has one {unit}, so none can be held out; give --dev-file")
        return self.with_documents(kept), replace(self.with_documents(held_out.values()), split=HELD_OUT)


def name_and_terms(source: str, downloads: Mapping[str, Download]) -> tuple[str, Terms]:
    """What a card says of a source. A folder that has a public corpus's name is taken for that corpus."""
    name = source if source in downloads else public_name(source)
    return name, downloads[name].terms if name in downloads else NO_TERMS


def public_name(source: str) -> str:
    """A Hub id is public; of a path, only the last part may reach a model card. A run's adapter has the run's name."""
    path = Path(source).expanduser()
    if not path.exists():
        return source
    path = path.resolve()
    return path.parent.name if path.name == ADAPTER_FOLDER else path.name
