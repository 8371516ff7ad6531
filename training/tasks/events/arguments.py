"""Links marked entities to marked events through a dependency parse. Such links are model-labelled."""

from collections import defaultdict
from dataclasses import replace

from ....pipelines.features.events import sentences_touching
from ....pipelines.features.parses import Parse, parse
from ....pipelines.text.document import Document
from ....pipelines.text.spans import Span
from ...corpora.event_records import Entity, EventDocument

_LONGEST_PATH = 3  # arcs
_AGENT_ARCS = {"nsubj", "csubj", "agent", "poss"}
_SAME_CLAUSE = {"xcomp", "conj", "nsubj", "nsubjpass", "dobj", "prep", "pobj"}
# Verbs that say what happens to their subject.
_UNDERGONE = {"die", "death", "collapse", "fall", "sink", "burn", "crash", "explode", "erupt", "occur", "happen"}


def with_parse(marked: EventDocument, purpose: str) -> EventDocument:
    if marked.parse:
        return marked
    return replace(marked, parse=parse(marked.document, sentences_touching(marked.document, marked.annotated), purpose))


def needs_arguments(marked: EventDocument) -> bool:
    return bool(marked.entities and marked.events) and all(event.arguments is None for event in marked.events)


def with_arguments(marked: EventDocument) -> EventDocument:
    """An entity serves an event that is a few arcs away, with no other mention between them."""
    marked = with_parse(marked, 'linking entities to events that have no "arguments"')
    assert marked.parse and marked.entities
    document = marked.document
    parsed = marked.parse
    triggers = [head_of(event.span, document, parsed) for event in marked.events]
    heads = [head_of(entity.span, document, parsed) for entity in marked.entities]
    by_root = defaultdict(list)
    for entity, head in zip(marked.entities, heads, strict=True):
        by_root[_ancestors(head, parsed)[-1]].append((entity, head))
    trigger_words = set(triggers)
    entity_words = set(heads)
    events = []
    for event, trigger in zip(marked.events, triggers, strict=True):
        near = by_root[_ancestors(trigger, parsed)[-1]]
        roles = [
            (_role(entity, head, trigger, parsed, trigger_words, entity_words), entity.span) for entity, head in near
        ]
        events.append(replace(event, arguments=[(role, span) for role, span in roles if role]))
    return replace(marked, events=events)


def head_of(span: Span, document: Document, parsed: Parse) -> int:
    """The word of a span that is nearest to its root."""
    return min(range(*document.word_range(span)), key=lambda word: len(_ancestors(word, parsed)))


def _ancestors(word: int, parsed: Parse) -> list[int]:
    """From the word itself up."""
    line = [word]
    while parsed.heads[line[-1]] not in line:
        line.append(parsed.heads[line[-1]])
    return line


def _role(entity: Entity, head: int, trigger: int, parsed: Parse, triggers: set[int], entities: set[int]) -> str | None:
    up = _ancestors(head, parsed)
    down = _ancestors(trigger, parsed)
    top = next((word for word in up if word in down), None)  # the lowest word above both
    if top is None or head == trigger:
        return None
    up = up[: up.index(top)]
    down = down[: down.index(top)]
    between = {*up, *down, top} - {head, trigger}
    # A list's members, and a name beside its description, have one role.
    arcs = [parsed.labels[word] for word in up if parsed.labels[word] not in ("conj", "appos")]
    if len(arcs) + len(down) > _LONGEST_PATH:
        return None
    if entity.kind != "participant":
        is_inherited = all(parsed.labels[word] in _SAME_CLAUSE for word in down) or top not in triggers
        return entity.kind if is_inherited and (between - {top}).isdisjoint(triggers) else None
    stepped_over = {parsed.heads[word] for word in up if parsed.labels[word] in ("conj", "appos")}
    if any(word in triggers or word in entities for word in between - {top} - stepped_over):
        return None
    if down:
        # The event's clause hangs from its subject, or shares the subject of the verb above it.
        is_shared = arcs[-1:] in (["nsubj"], ["nsubjpass"]) and len(down) < 3
        modifies = top == head and len(down) == 1
        has_own = any(at == trigger and parsed.labels[word].startswith("nsubj") for word, at in enumerate(parsed.heads))
        if has_own or not (modifies or is_shared):
            return None
        is_passive = arcs[-1:] == ["nsubjpass"] or (modifies and parsed.labels[trigger] in ("acl", "amod"))
        arcs = ["nsubjpass" if is_passive else "nsubj"]
    is_agent = not _AGENT_ARCS.isdisjoint(arcs[-1:]) or any(parsed.lemmas[word] == "by" for word in up)
    return "arg0" if is_agent and parsed.lemmas[trigger] not in _UNDERGONE else "arg1"
