import pytest

from anaphor.training.corpora import read_documents


@pytest.fixture
def save(tmp_path):
    """Writes text to a file with its newlines as they are."""

    def write(name, text, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode(encoding))
        return path

    return write


@pytest.fixture
def read(save):
    return lambda name, text: read_documents(save(name, text))


@pytest.fixture
def mentions():
    return lambda document: [[document.text[a:b] for a, b in spans] for spans in document.clusters]
