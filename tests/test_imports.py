"""Imports point up the table of folders only, those in functions and for type checkers included."""

import ast
from importlib.util import resolve_name

import pytest

from tests.conftest import ROOT

FOLDERS = ["configuration", "modeling", "pipelines", "model_cards", "training", "anaphor"]
EXCEPTIONS = {
    "training": "anaphor.checkpoints",  # a run may start from a shipped model, and may write an adapter
}


def imports_in(folder):
    """Each with its file, as the full name of what it imports."""
    for path in sorted((ROOT / folder).rglob("*.py")):
        parts = path.relative_to(ROOT).parent.parts
        package = ".".join(parts if folder == "anaphor" else ["anaphor", *parts])
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from ((path.relative_to(ROOT), f"{module}.{alias.name}") for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from ((path.relative_to(ROOT), alias.name) for alias in node.names)


def folder_of(name):
    second = f"{name}.".split(".")[1]
    return second if second in FOLDERS else "anaphor"


@pytest.mark.parametrize("folder", FOLDERS[:-1])
def test_no_import_points_down(folder):
    own = [(path, name) for path, name in imports_in(folder) if name.partition(".")[0] == "anaphor"]
    downward = [(path, name) for path, name in own if FOLDERS.index(folder_of(name)) > FOLDERS.index(folder)]
    assert own
    assert [f"{path}: {name}" for path, name in downward if not name.startswith(f"{EXCEPTIONS.get(folder)}.")] == []
    assert bool(downward) == (folder in EXCEPTIONS)


@pytest.mark.parametrize("folder", ["configuration", "modeling"])
def test_configs_and_models_handle_no_tokenizers_cards_or_uploads(folder):
    words = ("Tokenizer", "tokenizers", "ModelCard", "HfApi", "cached_file", "tempfile", "shutil")
    assert [f"{path}: {name}" for path, name in imports_in(folder) if any(word in name for word in words)] == []
