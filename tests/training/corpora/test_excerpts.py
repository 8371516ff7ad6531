import json

import pytest

from anaphor import AnaphorError
from anaphor.training.corpora import excerpts
from anaphor.training.corpora.plain_sources import PLAIN_SOURCES
from anaphor.training.corpora.works import PlainSource

WORKS = [["Part one.", "It rained."], ["Preface.", "Part one.", "Ann left. She ran.", "The end."]]


@pytest.fixture
def label(monkeypatch, tmp_path):
    monkeypatch.setattr(excerpts, "_FOLDER", tmp_path)
    monkeypatch.setitem(PLAIN_SOURCES, "tales", PlainSource(None, lambda *_: WORKS))

    def write(text):
        record = {"opening": excerpts.fingerprint("Part one."), "paragraphs": 2, "digest": excerpts.fingerprint(text)}
        line = json.dumps(record | {"clusters": [[[11, 14], [21, 24]]]})
        (tmp_path / "excerpts").mkdir()
        (tmp_path / "excerpts" / "tales.jsonl").write_text(f"{line}\n" * 11, encoding="utf-8")

    return write


def test_labels_find_their_text_among_works_that_open_alike(label):
    label("Part one.\n\nAnn left. She ran.")
    (document,) = excerpts.read_excerpts("excerpts", "dev")
    assert [document.text[slice(*span)] for span in document.clusters[0]] == ["Ann", "She"]
    assert document.id not in [each.id for each in excerpts.read_excerpts("excerpts", "train")]


def test_labels_are_never_put_on_a_changed_text(label):
    label("Part one.\n\nAnne left. She ran.")
    with pytest.raises(AnaphorError, match="your copy of tales lacks the text that line 1 "):
        excerpts.read_excerpts("excerpts", "train")


@pytest.mark.parametrize("name", excerpts.EXCERPTS)
def test_every_label_finds_its_text_in_the_real_sources(name, corpora_dir):
    """A change to how a source is read, as of Markdown, would orphan some."""
    for archive in ("text_en", "text_zh", "squad", "masc", "litbank", "litbank_original", "ntrex"):
        folder = corpora_dir(archive)
    lines = sum(len(path.read_bytes().splitlines()) for path in (excerpts._FOLDER / name).iterdir())
    assert sum(len(excerpts.read_excerpts(name, split, data_dir=folder)) for split in ("train", "dev")) == lines
