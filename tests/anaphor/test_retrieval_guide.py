"""Runs docs/retrieval.md with the default model."""

import re

import pytest

from tests.conftest import ROOT

GUIDE = (ROOT / "docs" / "retrieval.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.DOTALL | re.MULTILINE)


def test_the_examples_print_what_the_page_shows(capsys):
    pytest.importorskip("langchain_text_splitters")
    pytest.importorskip("llama_index.core")
    names = {}
    for code in blocks("python"):
        exec(code, names)
    assert capsys.readouterr().out == "".join(blocks("text"))
    assert names["documents"][1].page_content.startswith("Marta Lind sold Norvik")
    assert "Norvik" in names["nodes"][0].metadata["entities"]
