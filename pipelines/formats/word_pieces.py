"""Records of e2e-coref's successors, whose `sentences` are a transformer's segments of word pieces."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby
from typing import Any

from pydantic import BaseModel, StrictInt, StrictStr

from ...configuration.errors import AnaphorError

_SPECIAL_PIECES = frozenset({"[CLS]", "[SEP]", "[PAD]", "<s>", "</s>", "<pad>"})
_PIECE_MARK = re.compile(r"^(##|Ġ|▁)")  # WordPiece marks a later piece; BPE and SentencePiece mark a first


class PieceRecord(BaseModel):
    """Indices run over all pieces of the document, and ends are inclusive."""

    sentences: list[list[StrictStr]]
    subtoken_map: list[StrictInt] | None = None  # each piece's word
    sentence_map: list[StrictInt] | None = None  # each piece's sentence
    tokens: object = None  # some versions keep the words as they were
    speakers: list[list[object]] = []
    clusters: list[list[tuple[StrictInt, StrictInt]]] = []


def holds_pieces(fields: dict[str, Any]) -> bool:
    segments = fields["sentences"]
    first = segments[0] if isinstance(segments, list) and segments else None
    is_framed = isinstance(first, list) and first[:1] == ["[CLS]"] and first[-1:] == ["[SEP]"]
    return is_framed or "subtoken_map" in fields


def join_pieces(record: PieceRecord) -> dict[str, Any]:
    """The same document as an e2e-coref record of words."""
    pieces = [piece for segment in record.sentences for piece in segment]
    word_of = record.subtoken_map or list(_words_by_marks(pieces))
    sentence_of = record.sentence_map or [number for number, segment in enumerate(record.sentences) for _ in segment]
    speaker_of = [name for names in record.speakers for name in names] or [""] * len(pieces)
    for name, values in ("subtoken_map", word_of), ("sentence_map", sentence_of), ("speakers", speaker_of):
        if len(values) != len(pieces):
            raise AnaphorError(f"{name}: found {len(values)} values for {len(pieces)} word pieces")

    pieces_of: dict[int, list[int]] = {}
    for index, piece in enumerate(pieces):
        if piece not in _SPECIAL_PIECES:
            pieces_of.setdefault(word_of[index], []).append(index)
    if list(pieces_of) != sorted(pieces_of) or not all(0 <= word < 2 * len(pieces) for word in pieces_of):
        raise AnaphorError("subtoken_map: must give each piece's word, counting up from 0")

    forms: list[str] = []
    first_pieces: list[int] = []
    for word, indices in pieces_of.items():
        lost = word - len(forms)  # a word that gave no piece, such as a zero-width space, keeps its place
        forms += ["_"] * lost
        forms.append("".join(_PIECE_MARK.sub("", pieces[index]) for index in indices) or "_")
        first_pieces += [indices[0]] * (lost + 1)
    if isinstance(record.tokens, list) and len(record.tokens) == len(forms):
        forms = record.tokens

    sentences = [list(words) for _, words in groupby(range(len(forms)), lambda word: sentence_of[first_pieces[word]])]
    for first, last in (span for spans in record.clusters for span in spans):
        if not 0 <= first <= last < len(pieces):
            raise AnaphorError(f"mention {[first, last]} is not a range of the {len(pieces)} word pieces")
    return {
        "sentences": [[forms[word] for word in words] for words in sentences],
        "speakers": [speaker_of[first_pieces[words[0]]] for words in sentences],
        "clusters": [[(word_of[first], word_of[last]) for first, last in spans] for spans in record.clusters],
    }


def _words_by_marks(pieces: list[str]) -> Iterator[int]:
    """Each piece's word, where only WordPiece's `##` tells."""
    opens_word = (piece not in _SPECIAL_PIECES and not piece.startswith("##") for piece in pieces)
    return (max(count - 1, 0) for count in accumulate(map(int, opens_word)))
