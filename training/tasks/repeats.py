"""A stage's `repeats`: how often an epoch reads each training corpus."""

from collections.abc import Sequence

from ...configuration.errors import AnaphorError, unknown_name
from ..recipe import Recipe


def check_repeats(recipe: Recipe, corpora: Sequence[str]) -> None:
    for stage in recipe.plan():
        for name in stage.repeats:
            if name not in corpora:
                raise unknown_name("corpus to repeat", name, corpora)


def require_text(epoch: Sequence[object]) -> None:
    if not epoch:
        raise AnaphorError("`repeats` leaves an epoch without any text")
