"""The one error that this package raises for a cause that the caller can fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class AnaphorError(ValueError):
    """Bad input, options or files. The message is one line, and says where and why."""


def unknown_name(kind: str, name: object, valid: Iterable[str]) -> AnaphorError:
    """Lists the valid names, and points out one that was probably meant."""
    names = list(valid)
    hint = "".join(f" (did you mean {close!r}?)" for close in get_close_matches(str(name), names, n=1))
    return AnaphorError(f"unknown {kind} {name!r}{hint}; the valid ones are: {', '.join(names)}")


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
