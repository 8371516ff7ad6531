"""Writes CoNLL-U with CorefUD's `Entity` brackets."""

import re
import zlib
from dataclasses import replace

from ..text.document import Document
from ..text.spans import WordRange
from .alignment import align_words, check_alignment, one_line, sentence_speakers, unwritable
from .brackets import write_brackets
from .conllu_reader import ENTITY_FIELDS_KEY, NEW_DOCUMENT_KEYS, ConlluRows, escape, parse_comment, split_row
from .mention_heads import find_head, read_trees

_DECLARATION = f"# {ENTITY_FIELDS_KEY} = eid-etype-head-other"
_COREFERENCE_ATTRIBUTES = ("Entity", "Bridge", "SplitAnte", "Split")  # all name entities by their ids
_UNPARSED = ("_", "_", "_", "_", "0", "_", "_")  # LEMMA to DEPS; Udapi warns at each word without a HEAD


def format_conllu(document: Document, source: object = None, is_first: bool = True) -> str:
    """The source's rows with the document's mentions; without a source, words, spacing and speakers."""
    if not isinstance(source, ConlluRows):
        document = _join_crossed_sentences(align_words(document))
        source = _new_rows(document)
    brackets = iter(_brackets(document, source))
    lines: list[str] = []
    for line in _with_declaration(document, source.lines, is_first):
        if _is_row(line):
            *columns, misc = split_row(line)
            entity = "".join(next(brackets)) if columns[0].isdigit() else ""
            lines.append("\t".join([*columns, _with_entity(misc, entity)]))
        elif line or (lines and _is_row(lines[-1])):  # one blank line ends a sentence, and there are no others
            lines.append(line)
    ending = "\n\n" if _is_row(lines[-1]) else "\n"
    return "\n".join(lines) + ending


def _is_row(line: str) -> bool:
    return bool(line) and not line.startswith("#")


def _with_declaration(document: Document, lines: list[str], is_first: bool) -> list[str]:
    """Puts our fields of `Entity` in the place of the source's."""
    keys = [parse_comment(line)[0] if line.startswith("#") else "" for line in lines]
    declared = []
    for key, line in zip(keys, lines, strict=True):
        if key != ENTITY_FIELDS_KEY:
            declared.append(line)
        if key in NEW_DOCUMENT_KEYS:
            declared.append(_DECLARATION)
    if any(key in NEW_DOCUMENT_KEYS for key in keys):
        return declared
    # The CorefUD scorer refuses a `# newdoc` that the key lacks, but a later document must be set apart.
    opening = [] if is_first else [_new_document(document)]
    return [*opening, _DECLARATION, *declared]


def _brackets(document: Document, source: ConlluRows) -> list[list[str]]:
    sentences = read_trees(split_row(line) for line in source.lines if _is_row(line))
    # For each word: its sentence, and its place among that sentence's words and empty nodes.
    places = [(tree, index) for tree in sentences for index, node in enumerate(tree) if node.id.isdigit()]
    check_alignment(document, len(places))

    def attributes_of(words: WordRange) -> str:
        tree, first = places[words[0]]
        last_tree, last = places[words[1] - 1]
        if last_tree is not tree:
            cause = f"mention {list(document.character_span(words))} leaves its sentence, which CorefUD forbids"
            raise unwritable(document, f"{cause}; use jsonl")
        mention = tree[first : last + 1]
        return f"--{mention.index(find_head(mention, tree)) + 1}"

    return write_brackets(document, f"e{_tag(document)}", attributes_of)


def _with_entity(misc: str, entity: str) -> str:
    attributes = [each for each in misc.split("|") if each.partition("=")[0] not in ("_", *_COREFERENCE_ATTRIBUTES)]
    if entity:
        place = sum(each.lower() < "entity" for each in attributes)  # they are usually sorted
        attributes.insert(place, f"Entity={entity}")
    return "|".join(attributes) or "_"


def _tag(document: Document) -> str:
    """CorefUD wants ids that are unique in the file, and each document is formatted without the others."""
    return f"{zlib.crc32(ascii((one_line(document.id), document.text)).encode()):010d}"


def _new_document(document: Document) -> str:
    name = one_line(document.id)
    return f"# newdoc id = {name}" if name else "# newdoc"


def _new_rows(document: Document) -> ConlluRows:
    forms = document.forms
    prefix = re.sub("[ /]", "_", one_line(document.id)) or _tag(document)
    lines = [_new_document(document)]
    sentences = zip(document.sentence_ranges, sentence_speakers(document), strict=True)
    for number, ((start, end), speaker) in enumerate(sentences, start=1):
        lines.append(f"# sent_id = {prefix}-{number}")
        lines += [f"# speaker = {speaker}"] if speaker else []
        rows = []
        text = ""
        for index in range(start, end):
            misc = _spacing(document, index)
            rows.append("\t".join([str(index - start + 1), forms[index], *_UNPARSED, "|".join(misc) or "_"]))
            text += forms[index] + ("" if "SpaceAfter=No" in misc else " ")
        lines += [f"# text = {text.rstrip()}", *rows, ""]
    return ConlluRows(lines)


def _join_crossed_sentences(document: Document) -> Document:
    """CorefUD lets no mention leave its sentence."""
    ranges = (document.word_range(span) for spans in document.clusters for span in spans)
    inside = {index for start, end in ranges for index in range(start + 1, end)}
    kept = [number for number, start in enumerate(document.sentence_starts) if start not in inside]
    return replace(
        document,
        sentence_starts=[document.sentence_starts[number] for number in kept],
        speakers=[document.speakers[number] for number in kept if document.speakers],
    )


def _spacing(document: Document, index: int) -> list[str]:
    """The attributes that record what surrounds a word, where that is not the default."""
    text = document.text
    start, end = document.words[index]
    is_last = index == len(document.words) - 1
    after = text[end:] if is_last else text[end : document.words[index + 1][0]]
    attributes = []
    # Where words have no spaces between them, a reader takes none for granted.
    if after != ("" if is_last else " ") or (after and not document.language.word_separator):
        attributes.append(f"SpacesAfter={escape(after)}" if after else "SpaceAfter=No")
    if index == 0 and start:
        attributes.append(f"SpacesBefore={escape(text[:start])}")
    return attributes
