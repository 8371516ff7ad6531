"""`anaphor push`: uploads a checkpoint to the Hub."""

from argparse import Namespace
from pathlib import Path

from ..checkpoints import checkpoint, locate, shipped_names
from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError
from ..pipelines.saving.hub import push_folder


def push(arguments: Namespace) -> None:
    is_shipped = arguments.folder in shipped_names()
    if not is_shipped and not Path(arguments.folder).is_dir():
        raise AnaphorError(f"{arguments.folder}: no such folder")
    folder = checkpoint(arguments.folder) if is_shipped else locate(arguments.folder)
    AnaphorConfig.of_checkpoint(folder)
    options = {name: getattr(arguments, name) for name in ("private", "revision", "commit_message")}
    print(push_folder(folder, arguments.repo_id, **options))
