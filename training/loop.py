"""The training loop that every family shares."""

import math
import sys
import time
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from statistics import fmean
from typing import cast

import numpy as np
import torch
from accelerate import Accelerator
from torch import nn
from torch.optim import Optimizer
from torch.utils.data import DataLoader, Dataset
from tqdm import tqdm

from ..configuration.errors import AnaphorError
from ..model_cards.card import Score
from ..modeling.base import AnaphorModel
from .encoder_cache import cached_encoder
from .int8_products import int8_products
from .merged_products import merged_products
from .recipe import Recipe, Stage
from .run_folder import Progress, RunFolder
from .tasks.base import Task
from .trainable import build_optimizer, set_learning_rates
from .unfused_attention import unfused_attention


class Loop:
    """Every random choice follows from the seed and the position in the run, so a resumed run repeats them."""

    def __init__(
        self,
        accelerator: Accelerator,
        recipe: Recipe,
        task: Task,
        model: AnaphorModel,
        folder: RunFolder,
        progress: Progress,
        on_best: Callable[[Progress], None],
    ) -> None:
        self.accelerator = accelerator
        self.recipe = recipe
        self.task = task
        self.model = model
        self.folder = folder
        self.progress = progress
        self.on_best = on_best
        self.started = time.monotonic() - progress.seconds

    def run(self) -> None:
        """Leaves the model with the weights that scored best on dev. Each stage starts from those too."""
        if not self.folder.is_exported(self.progress):
            self.folder.load_best_weights(self.model, self.progress)
            self.on_best(self.progress)
        for stage in self.recipe.plan()[self.progress.stage :]:
            with cached_encoder(self.model) if stage.freeze == "encoder" else nullcontext():
                self._run_stage(stage)
            # Undo this stage's wrapping: the next may train other parameters.
            self.accelerator.unwrap_model(self.model, keep_fp32_wrapper=False)
            # Or `prepare` skips the model, and mixed precision is lost.
            self.model._is_accelerate_prepared = False  # type: ignore[assignment]
            self.accelerator.free_memory()
        self.folder.load_best_weights(self.model, self.progress)

    def _run_stage(self, stage: Stage) -> None:
        accelerator = self.accelerator
        progress = self.progress
        resuming = progress.epoch > 0 or progress.examples > 0
        if not resuming:
            self.folder.load_best_weights(self.model, progress)
            progress.stages.append(stage.model_dump(mode="json"))
        accelerator.gradient_accumulation_steps = stage.gradient_accumulation_steps
        self.model.to(accelerator.device)
        optimizer = build_optimizer(self.model, self.recipe, stage)
        wrapped, optimizer = accelerator.prepare(self.model, optimizer)
        if resuming:
            self.folder.restore(accelerator, progress)
        for _ in range(progress.epoch, stage.epochs):
            with self._arithmetic():
                loss = self._run_epoch(stage, wrapped, optimizer)
                # Accelerate wraps only `forward`, and a pipeline calls other methods too.
                with accelerator.autocast():
                    scores = self.task.validate(self.model, stage)
            self._end_epoch(stage, loss, scores)

    def _arithmetic(self) -> AbstractContextManager[None]:
        """The fastest that the precision allows."""
        if self.accelerator.device.type == "cuda":
            return merged_products(self.model.encoder)
        if self.accelerator.mixed_precision == "bf16" and self.accelerator.device.type == "cpu":
            return unfused_attention(self.model.encoder)
        in_int8 = self.recipe.int8_products and self.accelerator.mixed_precision == "no"
        return int8_products(self.model.encoder) if in_int8 else nullcontext()

    def _run_epoch(self, stage: Stage, wrapped: nn.Module, optimizer: Optimizer) -> float:
        accelerator = self.accelerator
        progress = self.progress
        position = [self.recipe.seed, progress.stage, progress.epoch]
        examples = self.task.examples(stage, np.random.default_rng(position))[: stage.max_examples]
        collate = partial(self.task.collate, stage)
        workers = self.recipe.loader_workers
        loader = DataLoader(cast(Dataset, examples), stage.batch_size, collate_fn=collate, num_workers=workers)
        loader = accelerator.prepare(loader)
        examples_per_batch = stage.batch_size * accelerator.num_processes
        total = len(loader)
        skipped = min(progress.examples // examples_per_batch, total - 1)
        bar = tqdm(
            accelerator.skip_first_batches(loader, skipped),
            desc=self._place(stage),
            initial=skipped,
            total=total,
            leave=False,
            disable=None if accelerator.is_main_process else True,  # None: only on a terminal
        )
        wrapped.train()
        losses = []
        for index, batch in enumerate(bar, skipped):
            seed = np.random.SeedSequence([*position, index, accelerator.process_index]).generate_state(1)
            torch.manual_seed(int(seed[0]))
            epochs_done = progress.epoch + (index + 0.5) / total
            set_learning_rates(optimizer, stage, epochs_done / stage.epochs)
            losses.append(self._step(stage, wrapped, optimizer, batch))
            bar.set_postfix(loss=f"{fmean(losses[-20:]):.3f}", refresh=False)
            progress.examples = (index + 1) * examples_per_batch
            if accelerator.sync_gradients:
                progress.steps += 1
                accelerator.log({"train/loss": losses[-1]}, step=progress.steps)
                if progress.steps % self.recipe.save_steps == 0 and index + 1 < total:
                    self._save()
        return fmean(losses)

    def _step(self, stage: Stage, wrapped: nn.Module, optimizer: Optimizer, batch: Mapping[str, object]) -> float:
        accelerator = self.accelerator
        with accelerator.accumulate(wrapped):
            loss = wrapped(**batch).loss
            accelerator.backward(loss)
            # Averaged, so that all processes stop together.
            mean_loss = accelerator.reduce(loss.detach(), "mean").item()
            self._require_finite("loss", mean_loss)
            if accelerator.sync_gradients:
                norm = accelerator.clip_grad_norm_(wrapped.parameters(), stage.max_grad_norm)
                if accelerator.scaler is None:  # in fp16, the scaler skips such a step by design
                    self._require_finite("gradient", float(norm))
            optimizer.step()
            optimizer.zero_grad()
        return mean_loss

    def _require_finite(self, name: str, value: float) -> None:
        if not math.isfinite(value):
            kept = (
                f"the last good checkpoint is in {self.folder.path}"
                if self.progress.best_state
                else "no epoch had ended"
            )
            raise AnaphorError(
                f"the {name} is not finite at step {self.progress.steps + 1}; {kept}. "
                "Try lower learning rates in another --output-dir, or no mixed precision"
            )

    def _end_epoch(self, stage: Stage, loss: float, scores: list[Score]) -> None:
        progress = self.progress
        mean_score = fmean(score.value for score in scores)
        figures = {"dev/mean": mean_score, **_mean_by_corpus(scores)}
        self.accelerator.log(figures, step=progress.steps)
        progress.history.append({"steps": progress.steps, **figures})

        measure = ", ".join(f"{score.metric} on {score.corpus}" for score in scores)
        is_best = measure != progress.measure or mean_score >= progress.best_score
        line = f"{self._place(stage)}: loss {loss:.3f}; {_summary(scores)}{' (best)' if is_best else ''}"

        progress.end_epoch(stage.epochs)
        if is_best:
            progress.measure = measure
            progress.best_score = mean_score
            progress.best_state = progress.name
        self._save()
        if is_best:
            self.on_best(progress)
        self.accelerator.print(line, file=sys.stderr, flush=True)

    def _save(self) -> None:
        self.progress.seconds = time.monotonic() - self.started
        self.folder.save(self.accelerator, self.progress)

    def _place(self, stage: Stage) -> str:
        stages = len(self.recipe.stages)
        prefix = f"stage {self.progress.stage + 1}/{stages}, " if stages > 1 else ""
        return f"{prefix}epoch {self.progress.epoch + 1}/{stage.epochs}"


def _mean_by_corpus(scores: list[Score]) -> dict[str, float]:
    """Under the names that a tracker shows. A corpus may have several scores."""
    corpora = dict.fromkeys(score.corpus for score in scores)
    return {f"dev/{name}": fmean(score.value for score in scores if score.corpus == name) for name in corpora}


def _summary(scores: list[Score]) -> str:
    metrics = " / ".join(dict.fromkeys(score.metric for score in scores))
    values = ", ".join(f"{score.corpus} {100 * score.value:.1f}" for score in scores)
    return f"dev {metrics}: {values}"
