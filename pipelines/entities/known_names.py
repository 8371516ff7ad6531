"""The entities that a caller names: the option `names`, and where a text uses them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from ...configuration.errors import AnaphorError
from ..languages.base import Language, Traits
from ..languages.wording import Wording
from ..text.document import Document
from ..text.spans import WordRange

_EXAMPLE = '{"Ana Lind": ["Annie"]}'


class KnownNames:
    """Each entity goes by its key, which is one of its names."""

    def __init__(self, given: object) -> None:
        if not isinstance(given, Mapping):
            raise AnaphorError(f"names must be a dict such as {_EXAMPLE}, not {type(given).__name__}")
        self.traits: dict[str, list[Traits]] = {}  # of each name of a key
        self.by_full_name: dict[tuple[str, ...], set[str]] = defaultdict(set)  # without titles
        self._keys: dict[str, str] = {}  # by plain spelling
        self._forms: dict[str, list[list[str]]] = defaultdict(list)  # the words of the names, by their first
        for key, aliases in given.items():
            if not isinstance(aliases, list | tuple | set | frozenset):
                raise AnaphorError(f"names: {key!r} needs a list of its other names, as in {_EXAMPLE}")
            self.traits[key] = [self._add(name, key) for name in [key, *sorted(aliases, key=str)]]

    def _add(self, name: object, key: str) -> Traits:
        if not isinstance(name, str) or not any(map(str.isalnum, name)):
            raise AnaphorError(f"names: {name!r} is no name; each must be a str with a letter or a digit")
        document = Document.from_text(name)
        if document.language.is_pronoun(name.strip()):
            raise AnaphorError(f"names: {name!r} is a pronoun, and no name")
        if (bearer := self._keys.setdefault(_plain(name), key)) != key:
            raise AnaphorError(f"names: {name!r} is given for both {bearer!r} and {key!r}; leave a shared name out")
        self._forms[document.forms[0]].append(document.forms)
        traits = document.language.traits_of(document.wording.as_lone_name(), 0, len(document.words))
        if traits.name and len(traits.name.words) > 1:
            self.by_full_name[traits.name.words].add(key)
        return traits

    def bearer_of(self, name: str) -> str | None:
        return self._keys.get(_plain(name))

    def key_of(self, words: WordRange, traits: Traits, wording: Wording, language: Language) -> str | None:
        """Whom a mention names. *Poor Annie* does, but not *Annie's aunt*."""
        if traits.pronoun:
            return None
        for named_by in filter(None, [words, traits.name_words]):
            phrase = wording.phrase(*named_by)
            if key := self.bearer_of(phrase) or self.bearer_of(language.without_possessive(phrase)):
                return key
        return None

    def with_first_name(self, word: str) -> list[str]:
        """The keys with a name that a lower-case word opens, and that goes on."""
        return list({key for words, keys in self.by_full_name.items() if words[0] == word for key in keys})

    def found_in(self, wording: Wording, language: Language) -> Iterator[WordRange]:
        """Where a text has a name as it was given."""
        end = 0
        for first, form in enumerate(wording.forms):
            if first < end or form not in self._forms:
                continue
            lengths = [len(own) for own in self._forms[form] if wording.forms[first : first + len(own)] == own]
            if not lengths:
                continue
            end = first + max(lengths)
            if is_whole_name(wording, first, end, language):
                yield first, end


def is_whole_name(wording: Wording, first: int, end: int, language: Language) -> bool:
    """Whether the words of a name cannot be a common word here, or a part of another name."""
    if language.name_goes_on(wording, first, end):
        return False
    neighbours = [wording.form_before(first), wording.form_after(end - 1)]
    goes_on = any(each.istitle() and not _is_common(each, wording, language) for each in neighbours)
    has_only_a_capital = end - first == 1 and wording.opens_clause(first)
    return not goes_on and not (has_only_a_capital and _is_common(wording.form(first), wording, language))


def _plain(name: str) -> str:
    """The same for `Mr. O’Neil` and `MR O'NEIL`."""
    return "".join(character for character in name.casefold() if character not in ".'’" and not character.isspace())


def _is_common(form: str, wording: Wording, language: Language) -> bool:
    lower = form.lower()
    return lower in language.function_words or lower in language.common_words or lower in wording.vocabulary
