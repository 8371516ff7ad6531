"""Turns the weights in training into the checkpoint at the top of a run's folder."""

import json
import os
import platform
import shutil
from copy import deepcopy
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import torch
from accelerate import Accelerator
from peft import PeftModel

from ..checkpoints import stored_folder
from ..checkpoints.adapters import encoder_of, merge_adapter, save_adapter
from ..checkpoints.pins import PinnedEncoder
from ..model_cards.card import RunReport, Score, describe_duration, write_card
from ..modeling.base import AnaphorModel
from ..modeling.int8 import quantize
from ..pipelines.saving.code_files import remove_old_code
from ..pipelines.saving.tokenizer_and_card import CARD
from .corpora.corpus import ADAPTER_FOLDER, public_name
from .recipe import ADAPTERS, Recipe
from .run_folder import Progress, RunFolder
from .tasks.base import Task


class Exporter:
    """Files are made in a staging folder, then each replaces its older self in one step."""

    def __init__(
        self, accelerator: Accelerator, recipe: Recipe, task: Task, model: AnaphorModel, folder: RunFolder
    ) -> None:
        self.accelerator = accelerator
        self.recipe = recipe
        self.task = task
        self.model = model
        self.folder = folder
        self.staging = folder.states / "export"
        self.encoder = self._encoder_of_run() if recipe.stores_adapter and accelerator.is_main_process else None

    def best_so_far(self, progress: Progress) -> None:
        if self.accelerator.is_main_process:
            self._stage("float32")
            self._publish()
            self.folder.mark_exported(progress)

    def finish(self, progress: Progress) -> list[Score]:
        """Thresholds and scores come from the file that is kept, not from the weights before rounding."""
        if self.accelerator.is_main_process:
            self.task.complete(self.model)
            self._stage(self.recipe.weights)
        self.accelerator.wait_for_everyone()
        saved = type(self.model).from_pretrained(self.staging, dtype=self.recipe.scoring_dtype)
        saved.to("cpu" if self.recipe.scoring_runtime == "onnx" else self.accelerator.device)
        with self.task.while_scoring(saved):
            self.task.tune(saved)
            scores = self.task.evaluate(saved, "dev") + self.task.evaluate(saved, "test")
        if self.accelerator.is_main_process:
            card = write_card(self._report(saved, scores, progress))
            saved.config.dtype = saved.config.encoder_config.dtype = torch.float32  # as the file has it
            saved.config.save_pretrained(self.staging)
            for place in [self.staging, *self.staging.glob(ADAPTER_FOLDER)]:
                saved.config.to_json_file(place / "config.json")
                (place / CARD).write_text(card, encoding="utf-8")
            self._publish()
        self.accelerator.wait_for_everyone()
        return scores

    def _stage(self, weights: str) -> None:
        shutil.rmtree(self.staging, ignore_errors=True)
        model = self.model
        if self.encoder and weights in ADAPTERS:
            save_adapter(model, self.encoder, self.staging / ADAPTER_FOLDER, in_int8=weights == "int8-adapter")
            model = merge_adapter(self.staging / ADAPTER_FOLDER)
        state = model.state_dict()
        if isinstance(model.encoder, PeftModel):
            merged = deepcopy(model.encoder).merge_and_unload().state_dict(prefix="encoder.")
            state = {name: tensor for name, tensor in state.items() if not name.startswith("encoder.")} | merged
        model.save_pretrained(self.staging, state_dict=quantize(state) if weights == "int8" else state)

    def _encoder_of_run(self) -> PinnedEncoder:
        """Noted when the run starts, as the encoder may change before it is resumed or ends."""
        note = self.folder.states / "encoder.json"
        if not (note.is_file() and any(self.folder.states.glob("step-*"))):
            note.write_text(json.dumps(asdict(self._pin_encoder())), encoding="utf-8")
        return PinnedEncoder(**json.loads(note.read_bytes()))

    def _pin_encoder(self) -> PinnedEncoder:
        """What an adapter goes over."""
        if self.recipe.model:
            encoder = encoder_of(stored_folder(self.recipe.model))
            return encoder if encoder.revision else PinnedEncoder.as_loaded(encoder.name)
        folder = Path(str(self.recipe.encoder)).expanduser().resolve()
        return PinnedEncoder.as_loaded(self.model.config.encoder_name or str(folder))

    def _publish(self) -> None:
        shutil.rmtree(self.folder.path / ADAPTER_FOLDER, ignore_errors=True)  # it would be of older weights
        # The config comes last: it is what makes a folder look like a checkpoint.
        for path in sorted(self.staging.rglob("*"), key=lambda path: path.name == "config.json"):
            if path.is_file():
                target = self.folder.path / path.relative_to(self.staging)
                target.parent.mkdir(exist_ok=True)
                path.replace(target)
        remove_old_code(self.folder.path)
        shutil.rmtree(self.staging)

    def _report(self, model: AnaphorModel, scores: list[Score], progress: Progress) -> RunReport:
        recipe = self.recipe
        accelerator = self.accelerator
        if accelerator.device.type == "cuda":
            hardware = torch.cuda.get_device_name()
        else:
            hardware = f"{accelerator.device.type.upper()} ({platform.machine()}, {os.cpu_count()} cores)"
        precision = "fp32" if accelerator.mixed_precision == "no" else accelerator.mixed_precision
        settings = recipe.model_dump(include={"seed", "lora_rank", "weights"})
        settings |= recipe.model_dump(
            include={"lora_layers", "int8_products", "start_share", "scoring_dtype", "scoring_runtime"},
            exclude_defaults=True,
        )
        return RunReport(
            name=recipe.name or self.folder.path.resolve().name,
            description=recipe.description,
            language=recipe.language,
            license=recipe.license,
            encoder=model.config.encoder_name,
            started_from=public_name(recipe.model or recipe.warm_start or str(recipe.encoder)),
            scores=scores,
            settings=settings,
            compute=f"{describe_duration(progress.seconds)}, {progress.steps:,} steps, on {hardware}; "
            f"processes: {accelerator.num_processes}; {precision}",
            versions={name: version(name) for name in ("anaphor", "transformers", "torch")},
            **self.task.card_fields(model),
        )
