"""The names that splits go by, and which files of a folder belong to one."""

import re
from pathlib import Path

from ...configuration.errors import AnaphorError

_SPLITS = {"train": "train", "test": "test"} | dict.fromkeys(["dev", "development", "valid", "validation"], "dev")


def split_named(name: str) -> str | None:
    """`train`, `dev` or `test`, if the name is one of theirs."""
    return _SPLITS.get(name.lower())


def required_split(name: str) -> str:
    if (split := split_named(name)) is None:
        raise AnaphorError(f"unknown split {name!r}; the splits are train, dev (or validation) and test")
    return split


def split_without_test(source: str, name: str) -> str:
    """For a corpus that has no test split."""
    if (split := required_split(name)) == "test":
        raise AnaphorError(f"{source} has no test split; use its train or dev split")
    return split


def files_of_split(folder: Path, files: list[Path], split: str) -> list[Path]:
    """The files whose path names the split (`dev/a.conll`, `en-dev.conllu`); all, if the folder has none."""
    splits = {file: _split_in_path(file.relative_to(folder)) for file in files}
    named = {name for name in splits.values() if name}
    if unnamed := [file for file in files if not splits[file]]:
        if len(named) > 1:
            raise AnaphorError(f"{unnamed[0]}: names no split, as other files here do; give a file or subfolder")
        return files
    if split not in named:
        raise AnaphorError(f"{folder}: no {split} split; it has {', '.join(sorted(named))}")
    return [file for file in files if splits[file] == split]


def _split_in_path(path: Path) -> str | None:
    return next(filter(None, map(split_named, re.findall("[A-Za-z]+", str(path)))), None)
