"""The training command's arguments: where things are, and any field of the recipe."""

from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from typing import Any

import yaml

from .command_line import add_data_dir_option, add_encoding_option, add_hub_options
from .recipe import Recipe, shipped_recipes

_SPLITS = ("train", "dev", "test")


def parse_arguments(argv: Sequence[str] | None) -> tuple[Namespace, dict[str, Any]]:
    """The arguments, and the changes that they make to the recipe."""
    parser = ArgumentParser(
        prog="accelerate launch -m anaphor.training.train",
        description="Trains a model. The same command resumes a run that was stopped.",
        allow_abbrev=False,
    )
    recipes = ", ".join(shipped_recipes())
    parser.add_argument("--recipe", default="fine-tune", help=f"a YAML file, or one of: {recipes} (default: fine-tune)")
    parser.add_argument("--output-dir", required=True, help="gets the best checkpoint and the training state")
    add_data_dir_option(parser)
    add_encoding_option(parser)
    for split in _SPLITS:
        parser.add_argument(
            f"--{split}-file",
            nargs="+",
            action="extend",
            metavar="FILE",
            help=f"{split} data: files, folders, dataset ids or named corpora",
        )
    parser.add_argument(
        "--push-to-hub",
        nargs="?",
        const="",
        metavar="REPO_ID",
        help="upload at the end (default: the folder's name)",
    )
    add_hub_options(parser)
    fields = parser.add_argument_group("recipe fields", "Each replaces the recipe's value, in every stage.")
    for name, field in Recipe.model_fields.items():
        options: dict[str, Any] = {"type": str if field.annotation in (str, str | None) else _yaml_value}
        if field.annotation is bool:
            options |= {"nargs": "?", "const": True}
        spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
        fields.add_argument(*spellings, dest=name, default=SUPPRESS, metavar="VALUE", **options)
    fields.add_argument(
        "--set",
        action="append",
        default=[],
        type=_assignment,
        metavar="KEY=VALUE",
        help="a nested field, such as config.window_size=512 or stages.0.epochs=3",
    )
    arguments = parser.parse_args(argv)

    # The recipe's dev and test data belong with its own training data.
    overrides: dict[str, Any] = {"dev": [], "test": []} if arguments.train_file else {}
    overrides |= {split: files for split in _SPLITS if (files := getattr(arguments, f"{split}_file"))}
    overrides |= {name: value for name, value in vars(arguments).items() if name in Recipe.model_fields}
    if "encoder" in overrides and "model" in overrides:
        parser.error("give --encoder or --model, not both")
    return arguments, overrides | dict(arguments.set)


def _yaml_value(text: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError:
        raise ArgumentTypeError(f"{text!r} is not a YAML value") from None


def _assignment(text: str) -> tuple[str, Any]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not KEY=VALUE")
    return key, _yaml_value(value)
