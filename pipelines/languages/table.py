"""The languages that have a file. To add one, add its line here."""

from .base import Language
from .de import German
from .en import English
from .es import Spanish
from .fr import French
from .guess import guess_language
from .nl import Dutch
from .no import Norwegian
from .zh import Chinese

LANGUAGES: dict[str, Language] = {
    "en": English(),
    "de": German(),
    "es": Spanish(),
    "fr": French(),
    "nl": Dutch(),
    **dict.fromkeys(["no", "nb", "nn"], Norwegian()),  # Bokmål and Nynorsk have codes of their own too
    "zh": Chinese(),
}
DEFAULT_LANGUAGE = LANGUAGES["en"]  # also cuts the words of any language that has no file


def language_named(code: str | None) -> Language:
    return LANGUAGES.get(code or "", DEFAULT_LANGUAGE)


def language_of(text: str) -> Language:
    """The rules that suit a text best."""
    return language_named(guess_language(text)) if len(LANGUAGES) > 1 else DEFAULT_LANGUAGE
