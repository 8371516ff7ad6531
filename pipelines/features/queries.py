"""Turns documents into arrays for a model that packs each window with a query."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np

from ...modeling.batch import TOKEN_MARKS
from ...modeling.corefqa.batch import TEXT_MARKS, QueryBatch
from .special_tokens import special_runs
from .words import EncodedWords, Featurizer

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from ...configuration.corefqa import CorefQAConfig
    from ...configuration.entities import EntityCorefConfig

_MAX_TOKENS_PER_NAME = 6


class QueryFeaturizer(Featurizer):
    def __init__(self, tokenizer: "PreTrainedTokenizerBase", window_size: int, *options: bool) -> None:
        super().__init__(tokenizer, window_size, *options)
        prefix, separator, suffix = special_runs(tokenizer, texts=2)
        self.brackets = [tokens[-1] for tokens in self._tokenize(["[", "]"])]
        template = {"prefix": prefix, "separator": separator, "suffix": suffix, "brackets": self.brackets}
        self.template: dict[str, Any] = {name: np.array(ids, dtype=np.int64) for name, ids in template.items()}
        self.for_first_pass = False

    @classmethod
    def of_model(cls, tokenizer: "PreTrainedTokenizerBase", config: "EntityCorefConfig") -> Self:
        featurizer = super().of_model(tokenizer, config)
        featurizer.for_first_pass = cast("CorefQAConfig", config).first_pass
        return featurizer

    def collate(self, documents: Sequence[EncodedWords]) -> QueryBatch[np.ndarray]:
        if self.for_first_pass:
            return QueryBatch(**vars(super().collate(documents)), **self.template)
        return self.collate_whole(documents)

    def collate_whole(self, documents: Sequence[EncodedWords]) -> QueryBatch[np.ndarray]:
        """Cuts no windows. Puts the speaker's name before each turn. It is encoded, but belongs to no word."""
        input_ids: list[int] = []
        lengths = []
        first_tokens = []
        last_tokens = []
        name_starts = []
        name_ends = []
        for document in documents:
            start = len(input_ids)
            speaking = 0
            names = self._tokenize(
                [document.language.facts(name).spelling.replace("_", " ") for name in document.speaker_names]
            )
            speakers = document.columns["speakers"].tolist()
            for tokens, speaker, is_opening in zip(document.tokens, speakers, document.opens_paragraph, strict=True):
                if is_opening:
                    input_ids += self.separator
                if speaker != speaking:
                    name_starts.append(len(input_ids))
                    input_ids += [self.brackets[0], *names[speaker][:_MAX_TOKENS_PER_NAME], self.brackets[1]]
                    name_ends.append(len(input_ids) - 1)
                    speaking = speaker
                first_tokens.append(len(input_ids))
                input_ids += tokens
                last_tokens.append(len(input_ids) - 1)
            lengths.append(len(input_ids) - start)
        fields = self._fields(documents, input_ids, lengths, first_tokens, last_tokens)
        marks = np.pad(fields["token_marks"], [(0, 0), (0, TEXT_MARKS - TOKEN_MARKS)])
        marks[name_starts, TOKEN_MARKS] = True
        marks[name_ends, TOKEN_MARKS + 1] = True
        fields["token_marks"] = marks
        return QueryBatch(**fields, **self.template)
