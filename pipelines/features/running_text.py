"""Tokenises words as running text, which is what an encoder was pre-trained on. Neighbours may then share a token."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import regex

from ..languages.base import Language

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

# No vocabulary has a character for private use, so no token runs across one. Its own tokens are dropped.
_BREAK = "\ue000"
_SPACE_TOKENS = ("▁", "Ġ")
_CHARACTERS = regex.compile(r"\p{Han}+")  # a mention may start or end at any of these
# The columns that running text adds to `EncodedWords`.
_OWN_COLUMNS = ("spaced", "shares_token", "opens_with_space", "edges")


class _Tokens(NamedTuple):
    ids: list[int]
    starts: np.ndarray  # [tokens] in characters, without a leading space
    ends: np.ndarray


class RunningTokenizer:
    def __init__(self, tokenizer: "PreTrainedTokenizerBase") -> None:
        self.tokenizer = tokenizer
        known = [tokenizer.convert_tokens_to_ids(token) for token in _SPACE_TOKENS]
        self.space_ids = [each for each in known if each not in (None, tokenizer.unk_token_id)]

    def tokenize(
        self, spellings: list[str], columns: Mapping[str, np.ndarray], language: Language
    ) -> tuple[list[list[int]], dict[str, np.ndarray]]:
        """All the tokens that each word touches, which may be none, and three more columns.

        `shares_token` tells that a word's first token is the last of the word before, and `opens_with_space` that it is
        a mere space. `edges` [words, 2, 3] has, for a word's first and last character, how many others its token has
        before it and after it, and its own id. Both counts are 0 where the token's state will do for the character.
        """
        gaps = _gaps(spellings, columns, language)
        text = "".join(gap + spelling for gap, spelling in zip(gaps, spellings, strict=True))
        lengths = np.array(list(map(len, spellings)), dtype=np.int64)
        ends = np.cumsum(lengths + list(map(len, gaps)), dtype=np.int64)
        starts = ends - lengths
        tokens = self._tokens(text)

        firsts = np.searchsorted(tokens.ends, starts - columns["spaced"], "right")  # [words]
        stops = np.searchsorted(tokens.starts, ends, "left")
        firsts[1:] = np.maximum(firsts[1:], stops[:-1] - 1)
        has_tokens = firsts < stops
        shares_token = np.zeros(len(spellings), dtype=bool)
        shares_token[1:] = (firsts[1:] < stops[:-1]) & has_tokens[1:] & has_tokens[:-1]
        opens_with_space = (stops - firsts > 1) & ~shares_token
        opens_with_space &= np.isin(np.append(tokens.ids, -1)[firsts], self.space_ids)

        edges = np.zeros((len(spellings), 2, 3), dtype=np.int64)
        edge_tokens = np.column_stack([firsts + opens_with_space, stops - 1])[has_tokens]
        edge_characters = np.column_stack([starts, ends - 1])[has_tokens]
        edges[has_tokens] = self._edges(text, tokens, edge_tokens, edge_characters, firsts[shares_token])
        own_tokens = [tokens.ids[first:stop] for first, stop in zip(firsts.tolist(), stops.tolist(), strict=True)]
        return own_tokens, {"shares_token": shares_token, "opens_with_space": opens_with_space, "edges": edges}

    def _tokens(self, text: str) -> _Tokens:
        # A user's "[SEP]" stays text.
        encoded = self.tokenizer(
            text, add_special_tokens=False, split_special_tokens=True, return_offsets_mapping=True, verbose=False
        )
        offsets = np.array(encoded["offset_mapping"], dtype=np.int64).reshape(-1, 2)
        starts = offsets[:, 0] + np.array([text[start : start + 1] == " " for start in offsets[:, 0].tolist()], bool)
        return _Tokens(encoded["input_ids"], starts, np.maximum(offsets[:, 1], starts + 1))

    def _edges(
        self, text: str, tokens: _Tokens, holders: np.ndarray, characters: np.ndarray, shared: np.ndarray
    ) -> np.ndarray:
        """[words, 2, 3], from the index of each edge's token and of its character, both [words, 2]."""
        is_chinese = np.zeros(len(text), dtype=bool)
        for run in _CHARACTERS.finditer(text):
            is_chinese[slice(*run.span())] = True
        # So a word that was given whole has the same edges as a mention of its characters in raw text.
        is_part = np.isin(holders, shared) | is_chinese[characters]
        before = (characters - tokens.starts[holders]).clip(min=0) * is_part
        after = (tokens.ends[holders] - characters - 1).clip(min=0) * is_part
        is_part = before + after > 0
        ids = np.zeros_like(characters)
        ids[is_part] = self._character_ids([text[at] for at in characters[is_part].tolist()])
        return np.stack([before, after, ids], axis=-1)

    def _character_ids(self, characters: list[str]) -> list[int]:
        """Each one's last token, where it stands alone and follows no space."""
        if not (distinct := list(dict.fromkeys(characters))):
            return []
        alone = [_BREAK + each for each in distinct]
        # As in `_tokens`: the tokenizer keeps that setting, and another thread may be using it.
        encoded = self.tokenizer(alone, add_special_tokens=False, split_special_tokens=True)["input_ids"]
        ids = {character: own[-1] if own else 0 for character, own in zip(distinct, encoded, strict=True)}
        return [ids[character] for character in characters]


def _gaps(spellings: list[str], columns: Mapping[str, np.ndarray], language: Language) -> list[str]:
    """What the tokenizer reads before each word. A window may start with any sentence, so no token runs into one."""
    stands_apart = np.array(language.stand_apart(spellings), dtype=bool)
    is_break = stands_apart | (np.diff(columns["sentences"], prepend=-1) != 0)
    is_break[1:] |= stands_apart[:-1]
    return np.where(columns["spaced"], " ", np.where(is_break, _BREAK, "")).tolist()


def with_token_parts(fields: dict[str, Any]) -> dict[str, Any]:
    """A batch's fields, in which the edges of words that lie within a token point to `token_parts`."""
    holders = np.column_stack([fields["first_tokens"], fields["last_tokens"]])  # [words, 2]
    edges = fields["edges"]
    is_part = edges[..., :2].any(-1)
    parts, numbers = np.unique(np.column_stack([holders[is_part], edges[is_part]]), axis=0, return_inverse=True)
    holders[is_part] = len(fields["input_ids"]) + numbers.ravel()
    kept = {name: value for name, value in fields.items() if name not in _OWN_COLUMNS}
    return kept | {"first_tokens": holders[:, 0].copy(), "last_tokens": holders[:, 1].copy(), "token_parts": parts}
