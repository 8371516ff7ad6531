"""Corpora of relations, by name or from a file."""

from functools import partial
from pathlib import Path
from typing import NamedTuple

from pydantic import RootModel

from ...configuration.errors import AnaphorError
from ...pipelines.formats.files import DEFAULT_ENCODING
from ...pipelines.formats.json_lines import read_records
from .named import Download, find_files
from .relation_records import RelationDocument, read_relation_record
from .semeval import read_semeval
from .splits import required_split


class _Named(NamedTuple):
    folder: str
    download: Download
    splits: dict[str, tuple[str, slice]]  # a file, and the part of it


_ALL = slice(None)
RELATION_CORPORA = {
    # These splits are for a small budget. Re-DocRED's own training file can be given by its path.
    "redocred": _Named(
        "redocred",
        Download("https://github.com/tonytan48/Re-DocRED", "MIT; texts from Wikipedia, CC BY-SA", "Tan et al. 2022"),
        {
            "train": ("dev_revised.json", slice(450)),
            "dev": ("dev_revised.json", slice(450, None)),
            "test": ("test_revised.json", _ALL),
        },
    ),
    "semeval": _Named(
        "semeval2010_task8",
        Download("https://aclanthology.org/S10-1006", "CC BY 3.0", "Hendrickx et al. 2010"),
        {
            "train": ("TRAIN_FILE.TXT", slice(-800)),
            "dev": ("TRAIN_FILE.TXT", slice(-800, None)),
            "test": ("TEST_FILE_FULL.TXT", _ALL),
        },
    ),
    "fewrel": _Named(
        "fewrel",
        Download("https://github.com/thunlp/FewRel", "MIT; texts from Wikipedia, CC BY-SA", "Han et al. 2018"),
        {"train": ("val_wiki.json", _ALL)},
    ),
}
_NAME_FILES = ("rel_info.json", "docred/rel_info.json", "pid2name.json")  # where DocRED and FewRel keep them


def read_relations(
    source: str, split: str, data_dir: str | Path | None = None, encoding: str = DEFAULT_ENCODING
) -> list[RelationDocument]:
    """A split of a named corpus, or a whole file: SemEval's if it ends in .txt, else JSON."""
    path = Path(source).expanduser()
    part = _ALL
    if named := RELATION_CORPORA.get(source):
        if required_split(split) not in named.splits:
            raise AnaphorError(f"{source} has no {split} split; it has {', '.join(named.splits)}")
        name, part = named.splits[required_split(split)]
        path = find_files(data_dir, named.folder, name, named.download.address)[0]
    elif not path.is_file():
        raise AnaphorError(f"{source}: no such file; the named corpora of relations are {', '.join(RELATION_CORPORA)}")
    if path.suffix.lower() == ".txt":
        return read_semeval(path, encoding)[part]
    read = partial(read_relation_record, names=_names_beside(path))
    return [document for documents in read_records(path, encoding, read) for document in documents][part]


def _names_beside(path: Path) -> dict[str, str]:
    """FewRel gives each a name and a description."""
    files = [path.parent / name for name in _NAME_FILES if (path.parent / name).is_file()]
    read = RootModel[dict[str, str | tuple[str, str]]].model_validate
    return {
        relation: name if isinstance(name, str) else name[0]
        for file in files
        for names in read_records(file, DEFAULT_ENCODING, read)
        for relation, name in names.root.items()
    }
