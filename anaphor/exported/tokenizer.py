"""A tokenizer of `tokenizers`, with as much of the interface of transformers as `features/` uses."""

from pathlib import Path
from typing import Any

from tokenizers import Tokenizer


class BareTokenizer:
    def __init__(self, file: Path, unk_token_id: int | None) -> None:
        self.backend = Tokenizer.from_file(str(file))
        self.backend.no_padding()
        self.backend.no_truncation()
        self.backend.encode_special_tokens = True  # a user's "[SEP]" stays text
        self.unk_token_id = unk_token_id

    def __call__(self, texts: str | list[str], add_special_tokens: bool = True, **_: bool) -> dict[str, Any]:
        """One text gives all that is known of its tokens, and several give their ids."""
        if isinstance(texts, list):
            encodings = self.backend.encode_batch(texts, add_special_tokens=add_special_tokens)
            return {"input_ids": [each.ids for each in encodings]}
        one = self.backend.encode(texts, add_special_tokens=add_special_tokens)
        return {"input_ids": one.ids, "offset_mapping": one.offsets, "special_tokens_mask": one.special_tokens_mask}

    def convert_tokens_to_ids(self, token: str) -> int | None:
        return self.backend.token_to_id(token)
