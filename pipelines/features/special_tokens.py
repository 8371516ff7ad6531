"""Where a tokenizer puts its special tokens."""

from itertools import groupby
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase


def special_runs(tokenizer: "PreTrainedTokenizerBase", texts: int) -> list[list[int]]:
    """The ids before, between and after one or two texts. Any of the runs may be empty."""
    probe = tokenizer(*["a"] * texts, return_special_tokens_mask=True)
    runs: list[list[int]] = [[]]
    pairs = zip(probe["input_ids"], probe["special_tokens_mask"], strict=True)
    for is_special, run in groupby(pairs, key=lambda pair: pair[1]):
        if is_special:
            runs[-1] += [token for token, _ in run]
        else:
            runs.append([])
    return [*runs, []][: texts + 1]
