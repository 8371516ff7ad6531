"""What goes into CorefQA. Features use this module too, so it does not import torch."""

from dataclasses import dataclass, field

from ..batch import TOKEN_MARKS, Array, DocumentBatch

TEXT_MARKS = TOKEN_MARKS + 2  # also: comes before, and after, a speaker's name


@dataclass(frozen=True)
class QueryBatch(DocumentBatch[Array]):
    """For a model that cuts its own windows: here each is a whole document, without special tokens.

    Speakers' names stand between the words, and `token_marks` is [tokens, TEXT_MARKS]. A reserved token is a bracket
    with a mark of its own, which no text can set. For a first pass, windows and marks are a span model's.
    """

    prefix: Array  # the special tokens before, between and after a pair of texts
    separator: Array
    suffix: Array
    brackets: Array  # [2]
    queries: Array | None = field(default=None, kw_only=True)  # [queries, 2] the caller's, for a first pass
