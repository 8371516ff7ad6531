"""Turns documents into arrays, the same way for training and for inference."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from ...modeling.batch import TOKEN_MARKS, DocumentBatch
from ..languages.base import Language, WordFacts
from ..text.document import Document
from ..text.segmentation import paragraph_numbers
from ..text.spans import WordRange
from ..text.turns import speakers_of
from .running_text import RunningTokenizer, with_token_parts
from .spacing import spaces_before
from .special_tokens import special_runs

if TYPE_CHECKING:
    from transformers import PreTrainedTokenizerBase

    from ...configuration.entities import EntityCorefConfig

_MAX_TOKENS_PER_WORD = 12  # the middle of a longer one, such as a URL, tells the encoder nothing
_KNOWN_WORDS = 2**15


@dataclass(frozen=True)
class EncodedWords:
    """A run of one document's words."""

    spellings: list[str]
    tokens: list[list[int]]  # for each word; in running text, its first may also be the last of the word before
    marks: np.ndarray  # [words, TOKEN_MARKS]
    columns: dict[str, np.ndarray]  # [words] each, named as in DocumentBatch, "paragraphs", and those of running text
    language: Language
    speaker_names: list[str] = field(default_factory=list)  # by the numbers in the speakers column

    def __len__(self) -> int:
        return len(self.tokens)

    def __getitem__(self, words: slice) -> "EncodedWords":
        columns = {name: column[words] for name, column in self.columns.items()}
        return replace(
            self, spellings=self.spellings[words], tokens=self.tokens[words], marks=self.marks[words], columns=columns
        )

    @property
    def opens_paragraph(self) -> np.ndarray:
        """[words] whether a separator comes before each."""
        paragraphs = self.columns["paragraphs"]
        return np.diff(paragraphs, prepend=paragraphs[:1]) != 0

    @property
    def shares_token(self) -> np.ndarray:
        """[words] whether each one's first token is the last of the word before."""
        return self.flags("shares_token") & (np.arange(len(self)) > 0)

    @property
    def token_count(self) -> int:
        return sum(map(len, self.tokens)) - int(self.shares_token.sum())

    def flags(self, name: str) -> np.ndarray:
        """[words] a column that only running text has."""
        return self.columns[name] if name in self.columns else np.zeros(len(self), dtype=bool)

    def masked(self, is_hidden: np.ndarray, mask_id: int) -> "EncodedWords":
        """A copy without the tokens of some words. Words that share a token go with the first of them."""
        opens_group = ~self.shares_token
        is_hidden = is_hidden[opens_group][np.cumsum(opens_group) - 1]
        tokens = list(self.tokens)
        for index in np.flatnonzero(is_hidden):
            tokens[index] = [mask_id] * len(tokens[index])
        columns = dict(self.columns)
        if "edges" in columns:
            columns["edges"] = columns["edges"].copy()
            columns["edges"][is_hidden, :, -1] = mask_id
        return replace(self, tokens=tokens, columns=columns)

    def take(self, indices: np.ndarray) -> "EncodedWords":
        spellings = [self.spellings[at] for at in indices]
        tokens = [self.tokens[at] for at in indices]
        columns = {name: column[indices] for name, column in self.columns.items()}
        return replace(self, spellings=spellings, tokens=tokens, marks=self.marks[indices], columns=columns)

    def cut(self, capacity: int, count_words: bool = False) -> list[WordRange]:
        """Word ranges of about equal size and at most `capacity` tokens, or words, ending with sentences if any."""
        sizes = np.ones(len(self), np.int64) if count_words else self.opens_paragraph + list(map(len, self.tokens))
        shared = self.shares_token * (not count_words)  # a range that opens with such a word has that token again
        offsets = np.append(0, np.cumsum(sizes - shared))  # [words + 1]
        sentence_ends = np.flatnonzero(np.diff(self.columns["sentences"], append=-1)) + 1
        cuts = [0]
        while (start := cuts[-1]) < len(self):
            remaining = offsets[-1] - offsets[start] + shared[start]
            even_share = remaining / np.ceil(remaining / capacity)
            ideal = int(np.searchsorted(offsets, int(offsets[start] + even_share)))
            limit = offsets[start] + capacity - shared[start]
            furthest = max(start + 1, int(np.searchsorted(offsets, limit, "right")) - 1)
            low, high = np.searchsorted(sentence_ends, [start, furthest], "right")
            ends = sentence_ends[low:high].tolist()
            cuts.append(next((end for end in ends if end >= ideal), ends[-1] if ends else min(ideal, furthest)))
        return list(pairwise(cuts))


class Featurizer:
    """Each word is tokenised alone, so `didn’t` and a corpus's `did n't` give the encoder the same input.

    For a model that `reads_running_text`, words are tokenised together, with the spaces that a person would type.
    """

    def __init__(
        self,
        tokenizer: "PreTrainedTokenizerBase",
        window_size: int,
        separates_paragraphs: bool = False,
        reads_running_text: bool = False,
    ) -> None:
        self.tokenizer = tokenizer
        self.prefix, self.suffix = special_runs(tokenizer, texts=1)
        self.capacity = window_size - len(self.prefix) - len(self.suffix)
        self.separator = self.suffix[-1:] if separates_paragraphs else []
        # Stands in for a word that the tokenizer drops whole, such as a lone accent.
        self.placeholder = self._tokenize(["?"])[0]
        self.running = RunningTokenizer(tokenizer) if reads_running_text else None
        self._known: dict[str, list[int]] = {}

    @classmethod
    def of_model(cls, tokenizer: "PreTrainedTokenizerBase", config: "EntityCorefConfig") -> Self:
        return cls(tokenizer, config.window_size, config.separates_paragraphs, config.reads_running_text)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_known": {}}  # `datasets` hashes a pipeline, which use must not change

    def encode(self, document: Document) -> EncodedWords:
        words = self._spelled(document.wording.forms, document.language)
        lengths = [end - start for start, end in document.sentence_ranges]
        names = speakers_of(document)
        speaker_ids = {"": 0}
        speakers = [speaker_ids.setdefault(name, len(speaker_ids)) for name in names]
        columns = words.columns | {
            "sentences": np.repeat(np.arange(len(lengths)), lengths),
            "paragraphs": np.repeat(np.array(self._paragraphs(document), dtype=np.int64), lengths),
            "speakers": np.repeat(np.array(speakers or [0] * len(lengths), dtype=np.int64), lengths),
            "quotes": np.array(document.quotation_numbers, dtype=np.int64),
        }
        marks = np.column_stack([words.marks, columns["quotes"] > 0, np.diff(columns["speakers"], prepend=0) != 0])
        if self.running:
            columns["spaced"] = spaces_before(document, words.spellings)
        return self._run_together(replace(words, marks=marks, columns=columns, speaker_names=list(speaker_ids)))

    def _run_together(self, words: EncodedWords) -> EncodedWords:
        """With the tokens of running text, if the model reads that."""
        if self.running is None:
            return words
        tokens, columns = self.running.tokenize(words.spellings, words.columns, words.language)
        tokens = [_shortened(ids) or self.placeholder for ids in tokens]
        return replace(words, tokens=tokens, columns=words.columns | columns)

    def _paragraphs(self, document: Document) -> list[int]:
        """That of each sentence. To a model that reads no separators, all are in one."""
        if not self.separator:
            return [0] * len(document.sentence_starts)
        return paragraph_numbers(document.text, document.words, document.sentence_starts)

    def respell(self, words: EncodedWords, changes: Mapping[int, str]) -> EncodedWords:
        """A copy with other words in some places."""
        if not changes:
            return words
        new = self._spelled(list(changes.values()), words.language)
        places = list(changes)
        spellings = list(words.spellings)
        tokens = list(words.tokens)
        marks = words.marks.copy()
        for place, spelling, ids in zip(places, new.spellings, new.tokens, strict=True):
            spellings[place] = spelling
            tokens[place] = ids
        marks[places, : new.marks.shape[1]] = new.marks
        columns = {name: column.copy() for name, column in words.columns.items()}
        for name, column in new.columns.items():
            columns[name][places] = column
        return self._run_together(replace(words, spellings=spellings, tokens=tokens, marks=marks, columns=columns))

    def _spelled(self, forms: list[str], language: Language) -> EncodedWords:
        """With only the marks and columns that follow from each word alone."""
        numbers: dict[str, int] = {}
        rows = [numbers.setdefault(form, len(numbers)) for form in forms]
        entries = list(map(language.facts, numbers))
        tokens = self._word_tokens([each.spelling for each in entries])
        table = np.array([entry[1:] for entry in entries], dtype=np.int64).reshape(-1, len(WordFacts._fields) - 1)[rows]
        facts = dict(zip(WordFacts._fields[1:], table.T, strict=True))
        columns = {"forms": facts["form"], "content_forms": facts["content_form"], "classes": facts["word_class"]}
        columns["phrase_breaks"] = facts["breaks_phrase"] > 0
        marks = np.column_stack([facts["capitalised"], facts["all_capitals"]]) > 0
        return EncodedWords(
            [entries[row].spelling for row in rows], [tokens[row] for row in rows], marks, columns, language
        )

    def _word_tokens(self, spellings: list[str]) -> list[list[int]]:
        known = self._known
        new = [spelling for spelling in spellings if spelling not in known]
        known.update(zip(new, [_shortened(ids) or self.placeholder for ids in self._tokenize(new)], strict=True))
        if len(known) > _KNOWN_WORDS:
            self._known = {}  # not cleared, as another thread may be reading it
        return [known[spelling] for spelling in spellings]

    def collate(self, documents: Sequence[EncodedWords]) -> DocumentBatch[np.ndarray]:
        """Packs documents, of which at least one has words, into sentence-aligned windows."""
        input_ids: list[int] = []
        window_lengths = []
        first_tokens = []
        last_tokens = []
        for document in documents:
            opens_paragraph = document.opens_paragraph.tolist()
            shares_token = document.shares_token.tolist()
            opens_with_space = document.flags("opens_with_space").tolist()
            for start, end in document.cut(self.capacity):
                window_start = len(input_ids)
                input_ids += self.prefix
                opens_paragraph[start] = False
                shares_token[start] = False
                for word in range(start, end):
                    if opens_paragraph[word]:
                        input_ids += self.separator
                    first_tokens.append(len(input_ids) - shares_token[word] + opens_with_space[word])
                    input_ids += document.tokens[word][shares_token[word] :]
                    last_tokens.append(len(input_ids) - 1)
                input_ids += self.suffix
                window_lengths.append(len(input_ids) - window_start)
        fields = self._fields(documents, input_ids, window_lengths, first_tokens, last_tokens)
        return DocumentBatch(**(with_token_parts(fields) if self.running else fields))

    def _fields(
        self,
        documents: Sequence[EncodedWords],
        input_ids: list[int],
        window_lengths: list[int],
        first_tokens: list[int],
        last_tokens: list[int],
    ) -> dict[str, Any]:
        columns = {name: np.concatenate([each.columns[name] for each in documents]) for name in documents[0].columns}
        del columns["paragraphs"]  # the separators show them
        columns["documents"] = np.repeat(np.arange(len(documents)), [len(document) for document in documents])
        opens_sentence = np.diff(columns["sentences"], prepend=-1) | np.diff(columns["documents"], prepend=-1)
        columns["sentences"] = np.cumsum(opens_sentence != 0)
        token_marks = np.zeros((len(input_ids), TOKEN_MARKS), dtype=bool)
        marked_words, marks = np.concatenate([document.marks for document in documents]).nonzero()
        token_marks[np.array(first_tokens, dtype=np.int64)[marked_words], marks] = True
        return {
            "input_ids": np.array(input_ids, dtype=np.int64),
            "token_marks": token_marks,
            "window_lengths": window_lengths,
            "first_tokens": np.array(first_tokens, dtype=np.int64),
            "last_tokens": np.array(last_tokens, dtype=np.int64),
            **columns,
        }

    def _tokenize(self, words: list[str]) -> list[list[int]]:
        if not words:
            return []
        # The space makes each a whole word to byte-level tokenizers. A user's "[SEP]" stays text.
        return self.tokenizer(
            [f" {word}" for word in words],
            add_special_tokens=False,
            split_special_tokens=True,
            return_attention_mask=False,
            return_token_type_ids=False,
            verbose=False,
        )["input_ids"]


def _shortened(tokens: list[int]) -> list[int]:
    return tokens if len(tokens) <= _MAX_TOKENS_PER_WORD else [*tokens[: _MAX_TOKENS_PER_WORD - 1], tokens[-1]]
