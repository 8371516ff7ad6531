"""Results as one page that needs nothing else."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..pipelines.languages.table import LANGUAGES
from .cast import members_of
from .drawing import draw
from .facts import facts_of
from .marks import Mark, marked

_BLOCK_LENGTH = 3000  # characters; a block ends at the next line break
_LONGEST_BLOCK = 30_000  # without one, it ends between two mentions


@dataclass(frozen=True)
class Page:
    """A notebook shows it. `html` is the page itself."""

    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and keys apart from the notebook's.
        style = "width: 100%; height: 26em; border: 0; resize: vertical"
        return (
            f'<iframe title="Clusters" sandbox="allow-scripts" style="{style}" srcdoc="{escape(self.html)}"></iframe>'
        )


def show(results: Mapping[str, Any] | Iterable[Mapping[str, Any]], cross_document: bool = False) -> Page:
    """Draws clusters on their text, as a page that needs no other file.

    Args:
        results: one result of any of the pipelines, or several. An `"id"` in one is its title.
        cross_document: whether the results come from one call with `cross_document=True`, and so share their ids.

    Returns:
        A page that a notebook shows. Its `html` is the page as a string.

    Example:
        >>> page = anaphor.show(coref("Marta lost her key."))
        >>> Path("clusters.html").write_text(page.html, encoding="utf-8")
    """
    results = [results] if isinstance(results, Mapping) else list(results)
    return Page(format_page(results, [str(result.get("id", "")) for result in results], cross_document))


def format_page(results: Sequence[Mapping[str, Any]], names: Sequence[str], cross_document: bool) -> str:
    all_facts = list(map(facts_of, results))
    members = members_of(results, cross_document)
    documents = []
    for index, (result, name, own, facts) in enumerate(zip(results, names, members, all_facts, strict=True)):
        name = name or (f"Document {index + 1}" if len(results) > 1 else "")
        graph = {"facts": facts, "drawing": draw(facts) if facts else None}
        documents.append(
            {"name": name, "members": own, "blocks": _blocks(result), "language": _language(result), **graph}
        )
    cast = {member.number: member for own in members for member in own.values()}
    has_events = any("type" in cluster["mentions"][0] for result in results for cluster in result["clusters"])
    environment = Environment(loader=PackageLoader(__package__, "."), undefined=StrictUndefined, autoescape=True)
    page = environment.get_template("page.jinja").render(
        documents=documents,
        cast_language=next((each["language"] for each in documents if each["language"]), ""),
        cast=sorted(cast.values(), key=lambda member: (-member.mentions, member.number)),
        kind="Events" if has_events else "Entities",
    )
    return page.encode(errors="replace").decode() + "\n"  # a lone surrogate cannot be written


def _language(result: Mapping[str, Any]) -> str:
    """It picks a browser's fonts and line breaks. Empty where it is not known."""
    code = result.get("language") or ""
    return LANGUAGES[code].tag_for(result["text"]) if code in LANGUAGES else code


def _blocks(result: Mapping[str, Any]) -> Iterator[list[str | Mark]]:
    """A browser lays out only the blocks in view, so a book opens as soon as a page."""
    speech = {"id": None, "mentions": result.get("speech") or []}  # first, so that it goes round the mentions
    block: list[str | Mark] = []
    length = 0
    depth = 0
    for piece in marked({"text": result["text"], "clusters": [speech, *result["clusters"]]}):
        if isinstance(piece, Mark):
            depth += 1 if piece.kind in ("open", "resume") else -1
        else:
            length += len(piece)
            cut = piece.rfind("\n") + 1 or (max(map(piece.rfind, " 。")) + 1 if length > _LONGEST_BLOCK else 0)
            if cut and not depth and length > _BLOCK_LENGTH:
                yield [*block, piece[:cut]]
                piece = piece[cut:]
                block = []
                length = len(piece)
        block.append(piece)
    yield block
