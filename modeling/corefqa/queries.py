"""Builds the query for a mention, and chooses the context that it reads."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, pairwise

import torch
from torch import Tensor
from torch.nn import functional

from ...configuration.corefqa import CorefQAConfig
from ..batch import WordBounds
from ..layers.mentions import Mentions
from ..layers.pair_features import head_words
from ..layers.sliding import sliding_windows
from .batch import TEXT_MARKS, QueryBatch

# A token's marks go on from those that the featuriser sets.
OPENS_MENTION, CLOSES_MENTION, IS_MENTION, SHARES_WORD, IS_CONTEXT = range(TEXT_MARKS, TEXT_MARKS + 5)
QUERY_MARKS = IS_CONTEXT + 1


@dataclass(frozen=True)
class Query:
    ids: Tensor  # [length]
    marks: Tensor  # [length, QUERY_MARKS]
    keys: Tensor  # of the words to point out in the context
    windows: list[range]  # of the batch's tokens, in text order
    mention: range = range(0)  # its tokens


class Context:
    """A batch, indexed for asking about it."""

    def __init__(self, batch: QueryBatch, config: CorefQAConfig) -> None:
        self.batch = batch
        self.config = config
        self.marks = _widened(batch.token_marks)
        self.word_keys = _keys(batch)
        self.token_keys = torch.zeros_like(batch.input_ids).index_put((batch.first_tokens,), self.word_keys)
        self.first_tokens = batch.first_tokens.tolist()
        self.last_tokens = batch.last_tokens.tolist()
        self.sentences = batch.sentences.tolist()
        self.documents = batch.documents.tolist()
        bounds = pairwise(accumulate(batch.window_lengths, initial=0))
        self.windows = [sliding_windows(range(*tokens), config.context_size) for tokens in bounds]  # by document
        self.keys = self.word_keys.tolist()
        self.uses: dict[tuple[int, int], list[int]] = defaultdict(list)  # the words of a document with a key
        for word, document_and_key in enumerate(zip(self.documents, self.keys, strict=True)):
            self.uses[document_and_key].append(word)

    def blank_queries(self) -> list[Query]:
        """One for each window, to read it with no question in mind."""
        nothing = self.batch.input_ids[:0]
        return [Query(nothing, self.marks[:0], nothing, [each]) for windows in self.windows for each in windows if each]

    def questions(self, questions: QueryBatch) -> list[Query]:
        """Queries in words, one for each document. Of a long one the end is kept, where the asking is."""
        cap = self.config.max_query_tokens
        keys = _keys(questions).clamp(min=0)
        ids = questions.input_ids.split(questions.window_lengths)
        marks = _widened(questions.token_marks).split(questions.window_lengths)
        return [
            Query(ids[index][-cap:], marks[index][-cap:], keys[questions.documents == index], windows)
            for index, windows in enumerate(self.windows)
        ]

    def about(self, start: int, end: int, windows: list[range]) -> Query:
        """The sentence of the mention from word `start` to word `end`, with markers around the mention."""
        mention = self._tokens(start, end)
        sentence = self._sentence_tokens(start, end)
        before, inside, after = crop(sentence, mention, self.config.max_query_tokens - 2)
        positions = torch.tensor([*before, mention.start, *inside, mention.start, *after], device=self.marks.device)
        ids = self.batch.input_ids[positions]
        marks = self.marks[positions]
        markers = [len(before), len(before) + len(inside) + 1]
        ids[markers] = self.batch.brackets
        marks[markers] = False
        marks[markers, [OPENS_MENTION, CLOSES_MENTION]] = True
        marks[markers[0] + 1 : markers[1], IS_MENTION] = True
        keys = self.word_keys[start : end + 1]
        # The pronoun in "her sister" says nothing of who is meant.
        return Query(ids, marks, keys if start == end else keys.clamp(min=0), windows, mention)

    def windows_for(self, mentions: Mentions, limit: int | None) -> list[list[range]]:
        """Under a limit, a mention reads the window that looks furthest back, and its head word's last uses."""
        chosen = []
        for end, head in zip(mentions.ends.tolist(), head_words(mentions, self.batch).tolist(), strict=True):
            windows = self.windows[self.documents[end]]
            if limit is not None:
                uses = self.uses[self.documents[end], self.keys[head]] if self.keys[head] else []
                place = bisect_left(uses, head)
                tokens = [self.first_tokens[word] for word in uses[max(0, place - limit + 1) : place]]
                windows = _windows_with([self.last_tokens[end], *reversed(tokens)], windows)
            chosen.append(windows)
        return chosen

    def window_between(self, asked: WordBounds, answer: WordBounds) -> range:
        """Where a backward query looks for `asked`: its sentence, and on to the answer's if that is near."""
        size = self.config.context_size
        both = self._sentence_tokens(min(asked.first, answer.first), max(asked.last, answer.last))
        if len(both) <= size:
            return both
        mention = self._tokens(*asked)[:size]
        before, _, after = crop(self._sentence_tokens(*asked), mention, size)
        return range(before.start, after.stop)

    def words_in(self, tokens: range) -> Tensor:
        first, last = (bisect_left(self.first_tokens, token) for token in (tokens.start, tokens.stop))
        return torch.arange(first, last, device=self.marks.device)

    def _tokens(self, start: int, end: int) -> range:
        return range(self.first_tokens[start], self.last_tokens[end] + 1)

    def _sentence_tokens(self, start: int, end: int) -> range:
        sentences = self.sentences
        return self._tokens(bisect_left(sentences, sentences[start]), bisect_right(sentences, sentences[end]) - 1)


def crop(sentence: range, mention: range, size: int) -> tuple[range, list[int], range]:
    """At most `size` tokens: before, in and after the mention. A longer mention loses its middle."""
    inside = [*mention] if len(mention) <= size else [*mention[: size - 1], mention[-1]]
    room = size - len(inside)
    before = min(mention.start - sentence.start, max(room - room // 2, room - (sentence.stop - mention.stop)))
    after = min(sentence.stop - mention.stop, room - before)
    return range(mention.start - before, mention.start), inside, range(mention.stop, mention.stop + after)


def _windows_with(tokens: list[int], windows: list[range]) -> list[range]:
    """The first token's earliest window; for each other that is not yet read, the one where it is most central."""
    chosen = [windows[bisect_right(windows, tokens[0], key=lambda window: window.stop)]]
    for token in tokens[1:]:
        if not any(token in window for window in chosen):
            place = bisect_right(windows, token + len(windows[0]) // 4, key=lambda window: window.stop)
            chosen.append(windows[min(place, len(windows) - 1)])
    return sorted(chosen, key=lambda window: window.start)


def _keys(batch: QueryBatch) -> Tensor:
    """[words] equal for the same content word (above 0) or forms of the same pronoun (below); 0 for others."""
    return batch.content_forms - batch.classes


def _widened(marks: Tensor) -> Tensor:
    return functional.pad(marks, (0, QUERY_MARKS - TEXT_MARKS))
