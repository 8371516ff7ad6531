"""Decides whether a model may read a text, by the text's language."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import regex

from ...configuration.errors import AnaphorError
from .guess import UNNAMED, foreign_language, guess_language

_LANGUAGE_TAG = regex.compile(r"(?P<code>[A-Za-z]{2,3})(?:[-_]\w+)*")


@dataclass(frozen=True)
class TextLanguage:
    code: str | None  # None where it cannot be told
    is_readable: bool = True
    is_given: bool = False  # by the caller


def language_code(given: object) -> str | None:
    """Checks the option `language`. Of "en-GB", only "en" counts."""
    if given is None:
        return None
    if not isinstance(given, str) or not (found := _LANGUAGE_TAG.fullmatch(given)):
        raise AnaphorError(f'language must be a code such as "en", not {given!r}')
    return found["code"].lower()


def check_language(
    text: str, readable: Sequence[str], given: str | None, model_for: Callable[[str], str | None] = lambda code: None
) -> TextLanguage:
    """Warns of a text that is in none of the `readable` languages. A model that names none reads any.

    `model_for` names another model, which reads a language.
    """
    if given:
        if readable and given not in readable and (other := model_for(given)):
            warnings.warn(
                f'this model was not trained on the language "{given}"; {_advice(other, given)}', stacklevel=1
            )
        return TextLanguage(given, is_given=True)
    code = guess_language(text)
    foreign = None if code in readable else foreign_language(text, readable)
    if foreign is None:
        return TextLanguage(code)
    # The message names no document, so that Python shows it once however many there are.
    found = "another language" if foreign == UNNAMED else f'the language "{foreign}"'
    advice = f"{_advice(other, foreign)}; " if (other := model_for(foreign)) else ""
    warnings.warn(
        f"text in {found} is left as it is, with nothing found: this model reads only {', '.join(readable)}; "
        f'{advice}if the guess is wrong, give language="{readable[0]}" (--language {readable[0]})',
        stacklevel=1,
    )
    return TextLanguage(foreign, is_readable=False)


def _advice(model: str, code: str) -> str:
    return f'{model} reads it: give model=anaphor.checkpoint("{model}") (--language {code}, with no --model)'
