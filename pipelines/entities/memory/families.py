"""The surnames that several people of a text bear. It reads the whole text, so it knows of those yet to come."""

from collections import defaultdict
from functools import cached_property
from itertools import pairwise

from ...languages.base import ProperName
from ...text.document import Document
from .entity import Entity


class Families:
    def __init__(self, document: Document) -> None:
        self.document = document

    def leave_in_doubt(self, name: ProperName | None, entity: Entity) -> bool:
        """Whether *Miss Lind* and *Ana Lind* are about to be joined, in a text that has an *Eva Lind* too."""
        if name is None or name in entity.names:
            return False
        is_at_stake = any(may_stand_for(name, own) or may_stand_for(own, name) for own in entity.names)
        return is_at_stake and len(self._first_names[name.words[-1]]) > 1

    @cached_property
    def _first_names(self) -> dict[str, set[str]]:
        """By surname."""
        wording = self.document.wording
        first_names = defaultdict(set)
        for first, forms in enumerate(pairwise(wording.forms)):
            if all(map(str.istitle, forms)) and wording.form_after(first) and forms[0] in wording.within_clauses:
                name = self.document.language.traits_of(wording, first, first + 2).name
                if name and len(name.words) > 1:
                    first_names[name.words[-1]].add(name.words[0])
        return first_names


def may_stand_for(titled: ProperName, full: ProperName) -> bool:
    """As *Miss Lind* may for *Ana Lind*."""
    return titled.needs_title and len(full.words) > 1 and titled.words == full.words[-1:]
