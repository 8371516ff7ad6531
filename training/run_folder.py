"""The saved states of a run. Each is written under a temporary name and renamed, so a kill loses none."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from accelerate import Accelerator
from accelerate.utils import SCALER_NAME
from filelock import FileLock, Timeout
from safetensors.torch import load_model
from torch import nn

from ..configuration.errors import AnaphorError
from .recipe import Recipe

STATE_FOLDER = "training-state"
LOG_FOLDER = "logs"
_STATE_FORMAT = 2
_SETUP_FIELDS = {
    "task",
    "encoder",
    "tokenizer",
    "model",
    "warm_start",
    "config",
    "lora_rank",
    "lora_layers",
    "lora_learning_rate",  # a stage field too, but stored states have it here
    "seed",
    "pretraining",
    "teacher",
    "rehearsal",
    "shared_rate",
}


@dataclass
class Progress:
    """How far a run is. Its position names what comes next."""

    setup: dict[str, Any]  # what must not change while the run lasts
    stages: list[dict[str, Any]] = field(default_factory=list)  # the settings of those begun
    stage: int = 0
    epoch: int = 0
    examples: int = 0  # done in this epoch
    steps: int = 0
    seconds: float = 0.0
    measure: str = ""  # what the dev score is of; a best score means nothing once it changes
    best_score: float = 0.0
    best_state: str | None = None
    history: list[dict[str, float]] = field(default_factory=list)  # one entry an epoch
    format_version: int = _STATE_FORMAT

    @property
    def name(self) -> str:
        return f"step-{self.steps:09d}"

    def end_epoch(self, epochs_in_stage: int) -> None:
        self.examples = 0
        self.epoch += 1
        if self.epoch == epochs_in_stage:
            self.stage += 1
            self.epoch = 0


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.states = path / STATE_FOLDER

    def as_begun(self, recipe: Recipe) -> Recipe:
        """A run that is older than a field goes on without it, though its shipped recipe may now set it."""
        progress = self._latest()
        newer = _SETUP_FIELDS - progress.setup.keys() if progress else set()
        return recipe.model_copy(update={name: Recipe.model_fields[name].default for name in newer})

    def state_format(self) -> int:
        """Of the release that began the run."""
        progress = self._latest()
        return progress.format_version if progress else _STATE_FORMAT

    def _latest(self) -> Progress | None:
        latest = max(self.states.glob("step-*"), default=None)
        if latest is None:
            return None
        saved = json.loads((latest / "progress.json").read_text(encoding="utf-8"))
        if saved["format_version"] > _STATE_FORMAT:
            raise AnaphorError(f"{self.path} was written by a newer anaphor: upgrade anaphor")
        return Progress(**saved)

    def progress(self, recipe: Recipe, data_digest: str, exclusion_digest: str) -> Progress:
        """Where this recipe's run stands. Stages that have not begun may still be changed or added."""
        setup = recipe.model_dump(mode="json", include=_SETUP_FIELDS)
        setup |= {"data": data_digest, "exclude": exclusion_digest}
        progress = self._latest()
        if progress is None:
            other_files = {each.name for each in self.path.glob("[!.]*")} - {STATE_FOLDER, LOG_FOLDER}
            if self.path.is_file() or other_files:
                raise AnaphorError(f"{self.path} is not empty and holds no run to resume; choose another --output-dir")
            return Progress(setup)
        plan = [stage.model_dump(mode="json") for stage in recipe.plan()]
        pairs = [(progress.setup, setup), *zip(progress.stages, plan, strict=False)]
        changed = [key for before, now in pairs for key in before if before[key] != now[key]]
        if len(plan) < len(progress.stages):
            changed.append("stages")
        if changed:
            raise AnaphorError(
                f"{self.path} holds another run, which differs in {', '.join(dict.fromkeys(changed))}; "
                "choose another --output-dir"
            )
        return progress

    @contextmanager
    def lock(self) -> Iterator[None]:
        """The system frees it if the process is killed."""
        self.states.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.states / "lock", blocking=False).acquire()
        except Timeout:
            raise AnaphorError(f"{self.path} is in use by a run that is still going") from None
        with held:
            yield

    def save(self, accelerator: Accelerator, progress: Progress) -> None:
        """Keeps this state and the best one."""
        unfinished = self.states / "unfinished"
        with accelerator.main_process_first():
            if accelerator.is_main_process:
                shutil.rmtree(unfinished, ignore_errors=True)
        accelerator.save_state(str(unfinished))
        accelerator.wait_for_everyone()
        if accelerator.is_main_process:
            (unfinished / "progress.json").write_text(json.dumps(asdict(progress), indent=1), encoding="utf-8")
            unfinished.rename(self.states / progress.name)
            for state in self.states.glob("step-*"):
                if state.name not in (progress.name, progress.best_state):
                    shutil.rmtree(state)
        accelerator.wait_for_everyone()

    def restore(self, accelerator: Accelerator, progress: Progress) -> None:
        state = self.states / progress.name
        scaler = accelerator.scaler
        if not (state / SCALER_NAME).is_file():  # only fp16 saves one, and the run may have changed precision
            accelerator.scaler = None
        accelerator.load_state(str(state))
        accelerator.scaler = scaler

    def load_best_weights(self, model: nn.Module, progress: Progress) -> None:
        if progress.best_state is not None:
            load_model(model, self.states / progress.best_state / "model.safetensors")

    def is_exported(self, progress: Progress) -> bool:
        """Whether the checkpoint holds the best state. A kill may have come between the save and the export."""
        return progress.best_state is None or (self.states / progress.best_state / "exported").exists()

    def mark_exported(self, progress: Progress) -> None:
        (self.states / str(progress.best_state) / "exported").touch()

    def is_finished(self, recipe: Recipe) -> bool:
        """Then nothing is written again, and edits to the card are safe."""
        mark = self.states / "finished.json"
        return mark.is_file() and mark.read_text(encoding="utf-8") == recipe.model_dump_json(exclude_defaults=True)

    def mark_unfinished(self) -> None:
        (self.states / "finished.json").unlink(missing_ok=True)

    def mark_finished(self, recipe: Recipe) -> None:
        (self.states / "finished.json").write_text(recipe.model_dump_json(exclude_defaults=True), encoding="utf-8")
