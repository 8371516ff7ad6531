"""Every link between our pages leads to a file, and to a heading if it names one."""

import re
from collections import Counter
from functools import cache
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from tests.conftest import ROOT

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def targets(page):
    inline = [token for block in blocks(page) for token in block.children or []]
    return [token.attrs.get("href", token.attrs.get("src")) for token in inline if token.type in ("link_open", "image")]


def anchors(page):
    """As GitHub makes them: a repeated heading gets a number."""
    tokens = blocks(page)
    headings = [tokens[index + 1] for index, token in enumerate(tokens) if token.type == "heading_open"]
    titles = ["".join(piece.content for piece in heading.children) for heading in headings]
    uses = Counter(re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles)
    return {f"{slug}-{repeat}" if repeat else slug for slug, count in uses.items() for repeat in range(count)}


def resolve(page, target):
    """The file and the anchor. An address on the web counts as the page itself."""
    address = urlsplit(target)
    if address.scheme:
        return page, ""
    file = (page.parent / unquote(address.path)).resolve() if address.path else page
    return file, unquote(address.fragment)


def broken_links(page):
    broken = []
    for target in targets(page):
        file, anchor = resolve(page, target)
        if not file.exists() or (anchor and anchor not in anchors(file)):
            broken.append(target)
    return broken


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_broken_links_are_noticed(tmp_path):
    (tmp_path / "other.md").write_text("# The `run` command?\n\n```sh\n# comment\n```\n", encoding="utf-8")
    good = ["other.md#the-run-command", "#top", "https://example.org/#far"]
    bad = ["gone.md", "other.md#comment", "other.md#top", "#top-1"]
    rows = "".join(f"| [link]({target}) |\n" for target in good + bad)
    (tmp_path / "page.md").write_text(f"# Top\n\n| links |\n| --- |\n{rows}\n![picture](gone.png)\n", encoding="utf-8")
    assert broken_links(tmp_path / "page.md") == [*bad, "gone.png"]


def test_the_readme_lists_every_page():
    readme = ROOT / "README.md"
    linked = {resolve(readme, target)[0] for target in targets(readme)}
    assert [page.name for page in ROOT.glob("docs/*.md") if page.resolve() not in linked] == []
