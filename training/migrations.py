"""Lets a stopped run go on, though the shipped model that it started from has since changed."""

from typing import Any

from ..checkpoints import DEFAULT_MODEL, stored_folder
from .recipe import Recipe

# By the format of a run's state: what the default model of that time was.
_DEFAULT_MODEL_THEN: dict[int, dict[str, Any]] = {
    1: {
        "separates_paragraphs": False,
        "standardizes_tokens": False,
        "head_dropout": 0.2,
        "encoder_config": {"num_hidden_layers": 6, "hidden_dropout_prob": 0.1},
    },
}


def with_start_of_its_time(recipe: Recipe, state_format: int) -> Recipe:
    """The recipe that builds a model of the saved shape. Every weight then comes from the saved state."""
    then = _DEFAULT_MODEL_THEN.get(state_format)
    start = recipe.model or recipe.warm_start
    if then is None or start is None or stored_folder(start).resolve() != stored_folder(DEFAULT_MODEL).resolve():
        return recipe
    if recipe.warm_start:  # of its config, it gives only the depth
        then = {"encoder_config": {"num_hidden_layers": then["encoder_config"]["num_hidden_layers"]}}
    encoder_config = then["encoder_config"] | recipe.config.get("encoder_config", {})
    return recipe.model_copy(update={"config": then | recipe.config | {"encoder_config": encoder_config}})
