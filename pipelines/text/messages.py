"""Writes the messages of a chat as one text."""

from collections.abc import Mapping
from dataclasses import replace

from ...configuration.errors import AnaphorError
from ..languages.base import Language
from ..languages.table import language_of
from .document import Document, Turn

_ASSISTANT = "assistant"
_USER = "user"


def from_messages(messages: object, language: Language | None = None) -> Document:
    """A `Name: content` line for each. The assistant speaks to the latest user, and all others speak to it."""
    if not isinstance(messages, list | tuple):
        raise AnaphorError(f'"messages" must be a list of dicts, not {type(messages).__name__}')
    checked = [_checked(message, index) for index, message in enumerate(messages)]
    latest = {role: name for role, name, _ in reversed(checked)}  # before its first message, a role's first name
    if _ASSISTANT not in latest and len({name for role, name, _ in checked if role == _USER}) == 1:
        latest[_ASSISTANT] = _ASSISTANT  # it has yet to answer
    language = language or language_of("\n".join(f"{name}: {content}" for _, name, content in checked))
    lines = []
    turns = []
    start = 0
    for role, name, content in checked:
        latest[role] = name
        line = language.turn_form.format(name) + content
        end = start + len(line)
        listener = latest.get(_USER if role == _ASSISTANT else _ASSISTANT)
        turns.append(Turn(name, (start, start + len(name)), (end - len(content), end), listener))
        lines.append(line)
        start = end + 1
    return replace(Document.from_text("\n".join(lines), language), turns=turns)


def _checked(message: object, index: int) -> tuple[str, str, str]:
    """Its role, name and content."""
    if not isinstance(message, Mapping) or "content" not in message:
        raise AnaphorError(f'message {index} must be a dict with "role" and "content"')
    role = message.get("role")
    name = message.get("name") or role
    if not isinstance(role, str) or not isinstance(name, str) or not name.strip():
        raise AnaphorError(f'message {index} needs a "role", and that and any "name" must be a str')
    content = message["content"]
    if isinstance(content, list | tuple) and all(isinstance(part, Mapping) for part in content):
        content = "\n".join(part["text"] for part in content if isinstance(part.get("text"), str))  # not the images
    if not isinstance(content, str | None):  # a call of a tool has none
        raise AnaphorError(f'message {index} has {type(content).__name__} for its "content", which must be a str')
    return role, name, content or ""
