"""What goes into a model. Documents are packed end to end, so only encoder windows need padding.

Features fill these classes with NumPy arrays, as in `DocumentBatch[np.ndarray]`, and models take them with tensors.
So that both can use this module, it does not import torch.
"""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Generic, NamedTuple, Self

from typing_extensions import TypeVar

if TYPE_CHECKING:
    import torch

Array = TypeVar("Array", default="torch.Tensor")

TOKEN_MARKS = 4  # capitalised, all capitals, inside quotes, opens a speaker's turn
CAPITALISED = 0
WORD_CLASSES = 24


class WordBounds(NamedTuple):
    """A mention as models count it. Unlike a range, it includes its last word."""

    first: int
    last: int

    @classmethod
    def of_range(cls, words: tuple[int, int]) -> Self:
        return cls(words[0], words[1] - 1)

    def as_range(self) -> tuple[int, int]:
        return self.first, self.last + 1

    def shifted(self, words: int) -> "WordBounds":
        return WordBounds(self.first + words, self.last + words)


@dataclass(frozen=True)
class TensorGroup:
    """Tensors that move between devices together."""

    def to(self, device: "torch.device | str", non_blocking: bool = False) -> Self:
        movable = {name: value for name, value in vars(self).items() if hasattr(value, "to")}
        return replace(self, **{name: value.to(device, non_blocking=non_blocking) for name, value in movable.items()})


@dataclass(frozen=True)
class DocumentBatch(TensorGroup, Generic[Array]):
    """One or more documents. Token and word indices count over the whole batch."""

    input_ids: Array  # [tokens] all windows in a row, each with its special tokens
    token_marks: Array  # [tokens, TOKEN_MARKS] 0 or 1
    window_lengths: list[int]
    first_tokens: Array  # [words]
    last_tokens: Array  # [words]
    documents: Array  # [words] rising
    sentences: Array  # [words] rising
    speakers: Array  # [words] 0 if unknown
    quotes: Array  # [words] which quotation, 0 outside all
    forms: Array  # [words] a hash of the lower-case word
    content_forms: Array  # [words] the same, but 0 for function words
    classes: Array  # [words] below WORD_CLASSES; the forms of one pronoun share a class, other words have 0
    phrase_breaks: Array  # [words] true for words that end the core of a noun phrase, such as "of"
    # Of running text: [parts, 4] a token, its characters before and after one of them, and the id of that one.
    # `first_tokens` and `last_tokens` then count these on from the last token.
    token_parts: Array | None = field(default=None, kw_only=True)


@dataclass(frozen=True)
class GoldMentions(TensorGroup, Generic[Array]):
    """One scheme's labels for a batch."""

    spans: Array  # [mentions, 2] first and last word
    clusters: Array  # [mentions] from 1
    labelled: Array  # [documents] false where mentions are unmarked; only the links between marked ones are known
    omits_singletons: Array | None = None  # [documents] true where what is mentioned only once may be unmarked
