"""The tensors that go into a model. Documents are packed end to end, so only encoder windows need padding."""

from dataclasses import dataclass, fields, replace
from typing import Self

import torch
from torch import Tensor

TOKEN_MARKS = 4  # capitalised, all capitals, inside quotes, opens a speaker's turn
CAPITALISED = 0
TEXT_MARKS = TOKEN_MARKS + 2  # in a QueryBatch, also: comes before, and after, a speaker's name
WORD_CLASSES = 24


@dataclass(frozen=True)
class TensorGroup:
    """Tensors that move between devices together."""

    def to(self, device: torch.device | str, non_blocking: bool = False) -> Self:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        moved = {
            name: value.to(device, non_blocking=non_blocking)
            for name, value in values.items()
            if isinstance(value, Tensor | TensorGroup)
        }
        return replace(self, **moved)


@dataclass(frozen=True)
class DocumentBatch(TensorGroup):
    """One or more documents. Token and word indices count over the whole batch."""

    input_ids: Tensor  # [tokens] all windows in a row, each with its special tokens
    token_marks: Tensor  # [tokens, TOKEN_MARKS] 0 or 1
    window_lengths: list[int]
    first_tokens: Tensor  # [words]
    last_tokens: Tensor  # [words]
    documents: Tensor  # [words] rising
    sentences: Tensor  # [words] rising
    speakers: Tensor  # [words] 0 if unknown
    quotes: Tensor  # [words] which quotation, 0 outside all
    forms: Tensor  # [words] a hash of the lower-case word
    content_forms: Tensor  # [words] the same, but 0 for function words
    classes: Tensor  # [words] below WORD_CLASSES; the forms of one pronoun share a class, other words have 0
    phrase_breaks: Tensor  # [words] true for words that end the core of a noun phrase, such as "of"


@dataclass(frozen=True)
class QueryBatch(DocumentBatch):
    """For a model that cuts its own windows: here each is a whole document, without special tokens.

    Speakers' names stand between the words, and `token_marks` is [tokens, TEXT_MARKS]. A reserved token is a bracket
    with a mark of its own, which no text can set.
    """

    prefix: Tensor  # the special tokens before, between and after a pair of texts
    separator: Tensor
    suffix: Tensor
    brackets: Tensor  # [2]


@dataclass(frozen=True)
class GoldMentions(TensorGroup):
    """One scheme's labels for a batch."""

    spans: Tensor  # [mentions, 2] first and last word
    clusters: Tensor  # [mentions] from 1
    labelled: Tensor  # [documents] false where mentions are unmarked; only the links between marked ones are known
