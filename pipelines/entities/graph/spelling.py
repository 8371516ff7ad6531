"""Puts names in the place of pronouns and descriptions, as a model of relations was trained on names alone."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from ...features.relations import EntityMention
from ...text.prose import Prose
from ...text.spans import Span
from .nodes import Node


def spelled_mentions(prose: Prose, nodes: Sequence[Node]) -> Iterator[EntityMention]:
    """Each sentence that refers to an entity names it once."""
    document = prose.in_place

    def sentence_of(span: Span) -> int:
        return bisect_right(document.sentence_starts, document.word_range(span)[0])

    for entity, node in enumerate(nodes):
        yield from (EntityMention(span, entity, is_name=True) for span in node.names)
        named_in = set(map(sentence_of, node.names))
        for span in sorted(node.references):
            spelling = None if sentence_of(span) in named_in else _spelling(prose, node, span)
            if spelling:
                named_in.add(sentence_of(span))
            yield EntityMention(span, entity, is_name=False, spelling=spelling)


def _spelling(prose: Prose, node: Node, span: Span) -> str | None:
    """None for a pronoun that no name can replace, such as *I*."""
    first, end = prose.in_place.word_range(span)
    if end - first > 1:
        return node.naming.representative
    language = prose.clean.language
    slot = language.slot_at(prose.clean.wording, first)
    if slot is None:
        return None
    return node.naming.representative + language.possessive_ending * slot.is_possessive
