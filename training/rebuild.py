"""`python -m anaphor.training.rebuild`: trains a shipped model from the corpora, through all of its steps."""

import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from ..configuration.errors import AnaphorError, unknown_name
from ..pipelines.command_line import Parser, add_data_dir_option, run_command
from .corpora.named import data_root
from .recipe import load_recipe, shipped_recipes


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("recipe", help="a shipped model's name, or another shipped recipe")
    parser.add_argument("--output-dir", type=Path, required=True, help="gets a folder for each step")
    add_data_dir_option(parser)
    parser.add_argument("--list", action="store_true", help="only print the steps")
    arguments = parser.parse_args(argv)

    def command() -> None:
        for step in steps_of(arguments.recipe):
            print(step, flush=True)
            if not arguments.list:
                _train(step, arguments.output_dir.expanduser(), data_root(arguments.data_dir).resolve())

    return run_command(command)


def steps_of(name: str) -> list[str]:
    """The recipes to run, in order. One names an earlier step by its folder, as in `model: ./NAME/adapter`."""
    if name not in shipped_recipes():
        raise unknown_name("shipped recipe", name, shipped_recipes())
    recipe = load_recipe(name)
    needs = (recipe.encoder, recipe.model, recipe.warm_start, recipe.teacher)
    earlier = [Path(need).parts[0] for need in needs if need and need.startswith("./")]
    return list(dict.fromkeys([*(step for each in earlier for step in steps_of(each)), name]))


def _train(step: str, folder: Path, data_dir: Path) -> None:
    """In a process of its own, as Accelerate keeps one run's settings. A finished step returns at once."""
    folder.mkdir(parents=True, exist_ok=True)
    options = ["--recipe", step, "--output-dir", step, "--data-dir", str(data_dir)]
    if subprocess.run([sys.executable, "-m", "anaphor.training.train", *options], cwd=folder, check=False).returncode:
        raise AnaphorError(f"the step {step} failed; the same command goes on from there")


if __name__ == "__main__":
    sys.exit(main())
