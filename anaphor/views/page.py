"""Results as one page that needs nothing else."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from importlib.resources import files
from typing import Any

from jinja2 import Environment, StrictUndefined

from .marks import marked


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
        results: one result of a coreference or event pipeline, or several. An `"id"` in one is its title.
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
    phrases: dict[tuple[int, int], list[str]] = {}
    documents = []
    for index, (result, name) in enumerate(zip(results, names, strict=True)):
        scope = 0 if cross_document else index
        for cluster in result["clusters"]:
            phrases.setdefault((scope, cluster["id"]), []).extend(each["text"] for each in cluster["mentions"])
        name = name or (f"Document {index + 1}" if len(results) > 1 else "")
        documents.append({"name": name, "scope": scope, "pieces": marked(result)})
    numbers = {key: number for number, key in enumerate(phrases, 1)}
    called = {
        (index * (not cross_document), each["id"]): each["representative"]
        for index, result in enumerate(results)
        for each in result["clusters"]
    }
    listed = [(numbers[key], called[key], len(own)) for key, own in phrases.items()]
    has_events = any("type" in cluster["mentions"][0] for result in results for cluster in result["clusters"])
    environment = Environment(undefined=StrictUndefined, autoescape=True)
    page = environment.from_string(files(__package__).joinpath("page.jinja").read_text(encoding="utf-8")).render(
        documents=documents,
        numbers=numbers,
        listed=sorted(listed, key=lambda each: -each[2]),
        kind="Events" if has_events else "Entities",
    )
    return page.encode(errors="replace").decode() + "\n"  # a lone surrogate cannot be written
