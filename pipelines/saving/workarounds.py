"""Where transformers leaves no other way. Each leans on how it works inside, and each has its reason and its test.

Nothing here changes transformers, or any object of it. tests/pipelines/saving/test_workarounds.py shows each at work,
and fails when transformers no longer needs it.
"""

from collections.abc import Callable, Iterator, Mapping
from traceback import walk_stack
from typing import Any, NoReturn

TASK_ALIASES = {"coreference-resolution": "coreference"}


class PipelinesNotToRun(dict[str, Any]):
    """An installed config's `custom_pipelines`, which denies that it holds a task.

    If `task in config.custom_pipelines`, `pipeline()` asks for trust and runs the checkpoint's pipeline, even though
    one is registered. The entries cannot just be dropped, as it also infers a task that was not given from them.
    """

    def __contains__(self, task: object) -> bool:
        return False


class PipelinesByAlias(dict[str, Any]):
    """The `custom_pipelines` of remote code, which also answers to a task's alias.

    An entry for the alias would be a second task, and `pipeline()` infers the task only where there is one.
    """

    def __contains__(self, task: object) -> bool:
        return super().__contains__(TASK_ALIASES.get(str(task), task))

    def __missing__(self, alias: str) -> Any:
        return self[TASK_ALIASES[alias]]


class LazyDefaultModel(Mapping[str, tuple[str, str]]):
    """A task's `default`, whose folder is found only when it is asked for.

    `register_pipeline` wants the folder at once. To get that of an adapter, its encoder must be downloaded and merged.
    """

    def __init__(self, find_folder: Callable[[], str]) -> None:
        self.find_folder = find_folder

    def __getitem__(self, key: str) -> tuple[str, str]:
        if key not in self:
            raise KeyError(key)
        return self.find_folder(), "main"

    def __contains__(self, key: object) -> bool:
        return key == "model"

    def __iter__(self) -> Iterator[str]:
        yield "model"

    def __len__(self) -> int:
        return 1


class Refusal:
    """Takes a model's place, and raises an error as soon as it is looked at.

    `pipeline()` catches what `from_pretrained` raises, loads again, and buries the cause in a page of tracebacks.
    """

    def __init__(self, error: Exception) -> None:
        self.error = error

    def __getattribute__(self, name: str) -> NoReturn:
        raise object.__getattribute__(self, "error") from None


def is_loading_for_pipeline() -> bool:
    """Whether `pipeline()` is among the callers. The Auto classes drop the argument that would say so."""
    callers = ((frame.f_globals.get("__name__"), frame.f_code.co_name) for frame, _ in walk_stack(None))
    return ("transformers.pipelines.base", "load_model") in callers
