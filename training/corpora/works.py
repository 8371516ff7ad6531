"""What the readers of plain text share: a work is a list of paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ...pipelines.formats.files import LINE_BREAK, read_text
from ...pipelines.text.document import Document
from ...pipelines.text.prose import Prose
from ..grouping import in_groups
from .holding_out import in_fair_order
from .named import Download, find_files

Work = list[str]  # the paragraphs of a story or an article, or one passage of talk
_TALK_CHARACTERS = 6_000  # a passage ends with the turn that brings it to so many
_OPEN_CREDITS = re.compile(r"(?m)^\* License: \[(?:CC-BY|Public Domain)\]")


@dataclass(frozen=True)
class PlainSource:
    download: Download
    read: Callable[[str | Path | None, str], Iterable[Work]]  # from the data folder and the encoding

    def works(self, data_dir: str | Path | None, encoding: str) -> list[Work]:
        """In an order in which the first so many are a fair sample."""
        return in_fair_order([work for work in self.read(data_dir, encoding) if work])


@dataclass(frozen=True)
class Clones:
    """Repositories on GitHub that are cloned into one folder of the data."""

    folder: str

    def source(
        self,
        repository: str,
        licence: str,
        authors: str,
        pattern: str,
        read_file: Callable[[Path, str], Iterable[Work]],
    ) -> PlainSource:
        download = Download(f"https://github.com/{repository}", licence, authors)
        clone = f"{self.folder}/{repository.partition('/')[2]}"

        def read(data_dir: str | Path | None, encoding: str) -> Iterator[Work]:
            for path in find_files(data_dir, clone, pattern, download.address):
                yield from read_file(path, encoding)

        return PlainSource(download, read)


def paragraphs_of(text: str) -> Work:
    """Without indentation, which Markdown would take for code."""
    lines = "\n".join(line.strip() for line in LINE_BREAK.split(text))
    return [paragraph for paragraph in re.split(r"\n{2,}", lines.strip()) if paragraph]


def _prose(markdown: str) -> Work:
    return paragraphs_of(Prose.of(Document.from_text(markdown)).clean.text)


def talk(turns: Iterable[tuple[str, str]], colon: str = ": ") -> Iterator[Work]:
    lines = (f"{speaker}{colon}{' '.join(words.split())}" for speaker, words in turns if re.search(r"\w", words))
    return (["\n".join(passage)] for passage in in_groups(lines, _TALK_CHARACTERS, len))


def read_markdown(path: Path, encoding: str) -> Iterator[Work]:
    yield _prose(read_text(path, encoding))


def read_picture_book(path: Path, encoding: str) -> Iterator[Work]:
    """Each book ends with credits that give its own licence. A bare `##` turns the page."""
    text = read_text(path, encoding)
    if credits := _OPEN_CREDITS.search(text):
        yield _prose(re.sub(r"(?m)^##[ \t\r]*$", "", text[: credits.start()]))
