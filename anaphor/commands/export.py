"""`anaphor export`: writes a span model as a folder that runs without torch."""

from argparse import Namespace
from pathlib import Path

from ..configuration.errors import AnaphorError
from ..exported.folder import GRAPH_SUFFIX, is_exported
from ..exported.writing import write_export
from ..pipelines.runtimes.graph_runtime import LINKS
from .starting import TASKS, chosen_model, load_in_torch


def export(arguments: Namespace) -> None:
    folder = Path(arguments.folder)
    is_ours = is_exported(folder) or (folder / f"{LINKS}{GRAPH_SUFFIX}").is_file()  # a killed export has no index
    if folder.exists() and not is_ours and (folder.is_file() or any(folder.iterdir())):
        raise AnaphorError(f"{folder} exists, and is no exported model; name a new folder")
    arguments.model = chosen_model(arguments, TASKS[arguments.task])
    write_export(load_in_torch(arguments), folder)
