"""SemEval-2010 Task 8's text files: a numbered sentence with two tagged phrases, then its relation."""

import re
from dataclasses import replace
from pathlib import Path

from ...pipelines.formats.files import error_at, numbered_lines, read_text
from ...pipelines.text.document import Document
from .relation_records import Fact, RelationDocument, with_facts

_SENTENCE = re.compile(r'(\d+)\s+"(.*)"')
_TAG = re.compile(r"</?e[12]>")
_RELATION = re.compile(r"Other|[\w-]+\((e1,e2|e2,e1)\)")


def read_semeval(path: Path, encoding: str) -> list[RelationDocument]:
    """The head is e1 and the tail e2; the direction is part of the relation, as in `Cause-Effect(e2,e1)`."""
    stripped = ((number, line.strip()) for number, line in numbered_lines(read_text(path, encoding)))
    lines = ((number, line) for number, line in stripped if line and not line.startswith("Comment"))
    documents = []
    for number, line in lines:
        if not (sentence := _SENTENCE.fullmatch(line)):
            raise error_at(path, number, "expected a number and a sentence in quotation marks, as SemEval has them")
        offsets = {}  # of each tag, in the text without tags
        removed = 0
        for tag in _TAG.finditer(sentence[2]):
            offsets[tag[0]] = tag.start() - removed
            removed = removed + len(tag[0])
        spans = [(offsets.get(f"<{name}>", -1), offsets.get(f"</{name}>", -1)) for name in ("e1", "e2")]
        if len(_TAG.findall(sentence[2])) != 4 or not all(0 <= start < end for start, end in spans):
            raise error_at(path, number, "the sentence needs one <e1>phrase</e1> and one <e2>phrase</e2>")
        relation_line, relation = next(lines, (number, ""))
        if not _RELATION.fullmatch(relation):
            raise error_at(
                path, relation_line, f"sentence {sentence[1]} needs a relation, such as Other, on its next line"
            )
        text = Document.from_text(_TAG.sub("", sentence[2]))
        document = replace(text, clusters=[[span] for span in spans], id=sentence[1])
        documents.append(with_facts(document, [Fact(0, 1, relation, relation)]))
    return documents
