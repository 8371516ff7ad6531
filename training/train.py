"""`accelerate launch -m anaphor.training.train`"""

import os
import sys
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

import torch
from accelerate import Accelerator, DistributedDataParallelKwargs

from ..checkpoints import locate, stored_folder
from ..checkpoints.adapters import attach_adapter
from ..configuration.base import AnaphorConfig
from ..configuration.errors import AnaphorError, first_line
from ..modeling.base import AnaphorModel
from ..pipelines.command_line import run_command
from ..pipelines.saving.hub import check_push, push_folder
from .arguments import parse_arguments
from .export import Exporter
from .loop import Loop
from .migrations import with_start_of_its_time
from .recipe import STACKED_ADAPTER, Recipe, load_recipe
from .run_folder import LOG_FOLDER, Progress, RunFolder
from .tasks.base import Task
from .tasks.languages import languages_of
from .tasks.registry import TASKS, tasks_for
from .trainable import add_lora, mixed_with_start
from .warm_start import warm_start


def main(argv: Sequence[str] | None = None) -> int:
    def command() -> None:
        # All that can be refused comes before the model loads.
        arguments, overrides = parse_arguments(argv)
        folder = RunFolder(Path(arguments.output_dir).expanduser())
        recipe = folder.as_begun(_with_task(load_recipe(arguments.recipe, overrides)))
        repo_id = folder.path.resolve().name if arguments.push_to_hub == "" else arguments.push_to_hub
        if repo_id:
            check_push(repo_id)
        accelerator = _accelerator(recipe, folder)
        migrated = with_start_of_its_time(recipe, folder.state_format())
        task = TASKS[str(recipe.task)](migrated, arguments.data_dir, arguments.encoding)
        data_digest = task.data_digest()
        task.drop_excluded()
        progress = folder.progress(recipe, data_digest, task.exclusion.digest())
        if folder.is_finished(recipe):
            accelerator.print(f"{folder.path} already holds this run's result", file=sys.stderr)
        else:
            with folder.lock() if accelerator.is_main_process else nullcontext():
                _train(accelerator, recipe, task, folder, progress)
        accelerator.end_training()
        if repo_id and accelerator.is_main_process:
            print(push_folder(folder.path, repo_id, private=arguments.private, revision=arguments.revision))

    return run_command(command)


def _with_task(recipe: Recipe) -> Recipe:
    """A trained model keeps its family."""
    task: str = recipe.task or "span"
    if recipe.model:
        tasks = tasks_for(AnaphorConfig.of_checkpoint(locate(recipe.model)))
        task = recipe.task or tasks[0]
        if task not in tasks:
            raise AnaphorError(f"{recipe.model} is a {tasks[0]} model, but the task is {recipe.task}")
        if recipe.stores_adapter and not recipe.continues_adapter:
            raise AnaphorError(STACKED_ADAPTER)
    if recipe.teacher and task not in ("span", "corefqa"):
        raise AnaphorError(f"only coreference models learn from a `teacher`, and the task is {task}")
    return recipe.model_copy(update={"task": task})


def _accelerator(recipe: Recipe, folder: RunFolder) -> Accelerator:
    try:
        accelerator = Accelerator(
            log_with=recipe.log_with,
            project_dir=str(folder.path / LOG_FOLDER),
            # A step leaves other schemes' heads unused, and the linker too if it finds no mention.
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
    except ValueError as error:
        raise AnaphorError(first_line(error)) from None
    if recipe.log_with and not accelerator.log_with:
        raise AnaphorError(f"the tracker {recipe.log_with} is not installed")
    launched = int(os.environ.get("WORLD_SIZE", accelerator.num_processes))
    if launched != accelerator.num_processes:
        raise AnaphorError(
            f"{launched} processes were launched, but Accelerate joined {accelerator.num_processes}, so each would "
            "train alone; on CPUs, set ACCELERATE_USE_CPU=1"
        )
    return accelerator


def _train(accelerator: Accelerator, recipe: Recipe, task: Task, folder: RunFolder, progress: Progress) -> None:
    torch.backends.cuda.enable_cudnn_sdp(False)  # it plans anew for each shape, and few steps share one
    model = _build_model(recipe, task, resumes=progress.steps > 0)
    if "languages" not in recipe.config:  # the data's, and then those that the starting model names
        model.config.languages = list(dict.fromkeys(languages_of(task.training_texts()) + model.config.languages))
    for note in task.notes():
        accelerator.print(note, file=sys.stderr)
    if progress.steps:
        accelerator.print(f"resuming after step {progress.steps}", file=sys.stderr)
    if accelerator.is_main_process:
        folder.mark_unfinished()
    settings = {key: value for key, value in recipe if isinstance(value, int | float | str)}
    accelerator.init_trackers("anaphor", config=settings)
    exporter = Exporter(accelerator, _with_card_language(recipe, model.config.languages), task, model, folder)
    with mixed_with_start(model, recipe.start_share):
        Loop(accelerator, recipe, task, model, folder, progress, on_best=exporter.best_so_far).run()
    for score in exporter.finish(progress):
        accelerator.print(f"{score.corpus} {score.split}: {score.metric} {100 * score.value:.1f} ({score.conditions})")
    if accelerator.is_main_process:
        folder.mark_finished(recipe)


def _with_card_language(recipe: Recipe, languages: list[str]) -> Recipe:
    if "language" in recipe.model_fields_set or not languages:
        return recipe
    return recipe.model_copy(update={"language": languages[0]})


def _build_model(recipe: Recipe, task: Task, resumes: bool) -> AnaphorModel:
    torch.manual_seed(recipe.seed)
    try:
        model = task.build_model()
        if recipe.gradient_checkpointing:
            # transformers renamed it, and warns of the old name.
            enable = getattr(
                model.encoder, "activation_checkpointing_enable", model.encoder.gradient_checkpointing_enable
            )
            enable()
        if recipe.continues_adapter:
            attach_adapter(model, stored_folder(str(recipe.model)))
        elif recipe.lora_rank:
            add_lora(model, recipe.lora_rank, recipe.lora_layers)
        if recipe.warm_start and not resumes:
            warm_start(model, recipe.warm_start)
    except AnaphorError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        raise AnaphorError(
            f"cannot start from {recipe.model or recipe.warm_start or recipe.encoder}: {first_line(error)}"
        ) from None
    return model


if __name__ == "__main__":
    sys.exit(main())
