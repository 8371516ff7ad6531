"""The training command's arguments: where things are, and any field of the recipe."""

import os
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Sequence
from typing import Any, NoReturn

from ..configuration.errors import AnaphorError
from ..pipelines.command_line import add_data_dir_option, add_encoding_option, add_hub_options
from .recipe import SPLITS, Recipe, shipped_recipes
from .yaml_values import parse_yaml


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """The stock one buries the cause under a screen of usage."""
        raise AnaphorError(f"{message}; see --help")


def parse_arguments(argv: Sequence[str] | None) -> tuple[Namespace, dict[str, Any]]:
    """The arguments, and the changes that they make to the recipe."""
    parser = _Parser(
        prog="accelerate launch -m anaphor.training.train",
        description="Trains a model. The same command resumes a run that was stopped.",
        allow_abbrev=False,
    )
    recipes = ", ".join(shipped_recipes())
    parser.add_argument("--recipe", default="fine-tune", help=f"a YAML file, or one of: {recipes} (default: fine-tune)")
    parser.add_argument("--output-dir", required=True, help="gets the best checkpoint and the training state")
    add_data_dir_option(parser)
    add_encoding_option(parser)
    for split in SPLITS:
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
        options: dict[str, Any] = {"nargs": "?", "const": "true"} if field.annotation is bool else {}
        spellings = dict.fromkeys([f"--{name.replace('_', '-')}", f"--{name}"])
        fields.add_argument(*spellings, dest=name, default=SUPPRESS, metavar="VALUE", **options)
    fields.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="a nested field, such as config.window_size=512 or stages.0.epochs=3",
    )
    arguments = parser.parse_args(argv)

    # The recipe's dev and test data belong with its own training data.
    overrides: dict[str, Any] = {"dev": [], "test": []} if arguments.train_file else {}
    overrides |= {split: files for split in SPLITS if (files := getattr(arguments, f"{split}_file"))}
    for name, field in Recipe.model_fields.items():
        if (text := getattr(arguments, name, None)) is not None:
            overrides[name] = text if field.annotation in (str, str | None) else _parse_value(name, text)
    for assignment in arguments.set:
        key, equals, text = assignment.partition("=")
        if not equals:
            parser.error(f"--set takes KEY=VALUE, not {assignment!r}")
        overrides[key] = _parse_value(key, text)
    if overrides.get("encoder") and overrides.get("model"):
        parser.error("give --encoder or --model, not both")
    return arguments, overrides


def _parse_value(key: str, text: str) -> object:
    return parse_yaml(os.fsencode(text), f"the value of {key}")
