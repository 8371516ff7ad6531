"""What a client is told of a failure, and what the log is."""

from collections.abc import Mapping, Sequence
from http import HTTPStatus
from traceback import extract_tb
from typing import Any

from ..pipelines.command_line import report


class Refusal(Exception):
    """Its message may quote the request, so it goes to the client alone, and never to the log."""

    def __init__(self, status: HTTPStatus, message: str) -> None:
        super().__init__(message)
        self.status = status


def unforeseen(error: BaseException) -> Refusal:
    """Logs the error's type and places, but not its message, as a `KeyError` would quote a user's word."""
    places = " < ".join(f"{frame.filename}:{frame.lineno}" for frame in reversed(extract_tb(error.__traceback__)))
    report("error", f"a request failed with {type(error).__name__} at {places}")
    return Refusal(HTTPStatus.INTERNAL_SERVER_ERROR, f"the server failed with {type(error).__name__}")


def invalid(problems: Sequence[Mapping[str, Any]], options: Sequence[str]) -> Refusal:
    """The first of pydantic's problems with a body, as one line."""
    problem = problems[0]
    _, *place = problem["loc"]
    if problem["type"] == "json_invalid":
        message = f"the body is not JSON: {problem['ctx']['error']} (character {place[0]})"
    elif place[:1] != ["parameters"]:
        message = 'a request is {"inputs": one document or a list, "parameters": {option: value}}'
    elif problem["type"] == "extra_forbidden":
        message = f"a request cannot set {place[1]!r}, but only: {', '.join(options)}"
    else:
        message = f"{'.'.join(map(str, place))}: {problem['msg']}"
    return Refusal(HTTPStatus.UNPROCESSABLE_ENTITY, message)
