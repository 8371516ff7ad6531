"""Takes markup and layout out of a text, and remembers where each character that is left came from."""

import html
from collections.abc import Iterable
from typing import Literal, NamedTuple

import numpy as np

from .spans import Span

# "hide" removes characters, "space" leaves a space for them, "break" a paragraph break, and "stop" a full stop
# before one. "colon" leaves the colon of a turn, and "unescape" the character that HTML spells so.
# "code" makes them one word, which is no mention and is never copied. "lock" only says that they must not change,
# and "heading" that they are a heading too.
Action = Literal["hide", "space", "break", "stop", "colon", "unescape", "code", "lock", "heading"]
_LEFT_FOR = {"hide": "", "space": " ", "break": "\n\n", "stop": ".\n\n", "colon": ": "}
_CODE_LETTER = "X"  # a capital, so that code may open a sentence


class Edit(NamedTuple):
    start: int
    end: int
    action: Action


class EditedText:
    """In `text`, code reads as a run of one letter. All spans that it keeps count in the source."""

    def __init__(self, source: str, protected: Iterable[Span] = ()) -> None:
        """No edit removes the whole of a `protected` span."""
        self.text = source
        self.origins = np.arange(len(source) + 1, dtype=np.int32)  # for each character of `text`, and its end
        self.widths = np.ones(len(source) + 1, dtype=np.uint8)  # of what starts at each origin: 5 for `&amp;`
        self.removed: list[Span] = []
        self.unescaped: dict[Span, str] = {}  # each character, with spaces to the width of its reference
        self.code: list[Span] = []
        self.locked: list[Span] = []
        self.headings: list[Span] = []
        self.added: dict[Span, str] = {}  # the characters in whose place a full stop or a colon was added
        self._protected = np.array(sorted(protected), dtype=np.int32).reshape(-1, 2)

    def apply(self, edits: Iterable[Edit]) -> None:
        """Edits count in `text`. One that starts within an earlier one is passed over, unless it only locks."""
        pieces: list[str] = []
        origins: list[np.ndarray] = []
        done = 0
        for start, end, action in sorted(edits):
            source = self.source_span(start, end)
            if action == "heading":
                self.headings.append(source)
            if action in ("lock", "heading"):
                self.locked.append(source)
                continue
            if start < done:
                continue
            if self._harms_protected(source, action):
                self.locked.append(source)
                continue
            pieces.append(self.text[done:start])
            origins.append(self.origins[done:start])
            if action == "code":
                self.code.append(source)
                pieces.append(_CODE_LETTER * (end - start))
                origins.append(self.origins[start:end])
            elif action == "unescape":
                pieces.append(self._unescape(start, end))
                origins.append(self.origins[start : start + 1])
            else:
                self.removed.append(source)
                if action in ("stop", "colon"):
                    self.added[source[0], source[0] + 1] = _LEFT_FOR[action][0]
                pieces.append(_LEFT_FOR[action])
                origins.append(np.repeat(self.origins[start], len(_LEFT_FOR[action])))
            done = end
        if pieces:
            self.text = "".join(pieces) + self.text[done:]
            self.origins = np.concatenate([*origins, self.origins[done:]])

    def source_span(self, start: int, end: int) -> Span:
        first = int(self.origins[start])
        last = int(self.origins[end - 1])
        return first, last + int(self.widths[last]) if start < end else first

    def _unescape(self, start: int, end: int) -> str:
        character = html.unescape(self.text[start:end])
        first, source_end = self.source_span(start, end)
        self.widths[first] = end - start
        # A quotation mark must still lean on its word.
        opens_word = not self.text[start - 1 : start].strip()
        self.unescaped[first, source_end] = (character.rjust if opens_word else character.ljust)(source_end - first)
        return character

    def _harms_protected(self, span: Span, action: Action) -> bool:
        if action == "code" or not len(self._protected):
            return False
        if action == "unescape":  # one character cannot be cut
            return bool(((span[0] < self._protected) & (self._protected < span[1])).any())
        low, high = np.searchsorted(self._protected[:, 0], span)
        return bool((self._protected[low:high, 1] <= span[1]).any())
