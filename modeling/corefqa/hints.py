"""Compares a mention with each word directly, which a small encoder is slow to learn from the query alone."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import DocumentBatch
from ..layers.blocks import bucket, projection, rows
from ..layers.pair_features import VOICE_FLAGS, MentionFacts, voice_flags

_SIMILARITIES = 8
_SIMILARITY_SIZE = 32
_NEARBY = (-1, 0, 1, 2, 3)  # an answer is tagged at its first word, and the word that matches often comes later
# The last buckets, 64 words and more: training sees no long distances.
_FAR_WORDS = 9
_FAR_SENTENCES = 4
_FEATURES = (2 * _FAR_WORDS + 1) + (2 * _FAR_SENTENCES + 1) + 2 * len(_NEARBY) + 1 + VOICE_FLAGS


class Hints(nn.Module):
    def __init__(self, input_size: int, size: int, dropout: float) -> None:
        super().__init__()
        self.mention = projection(3 * input_size, size, dropout)
        self.asking = nn.Linear(size, _SIMILARITIES * _SIMILARITY_SIZE)
        self.answering = projection(input_size, _SIMILARITIES * _SIMILARITY_SIZE, dropout)
        self.similarity_weights = nn.Linear(_SIMILARITIES, size, bias=False)
        self.feature_weights = nn.Parameter(torch.zeros(_FEATURES, size))
        self.mention_weights = nn.Linear(size, size, bias=False)

    def describe(self, tokens: Tensor, facts: MentionFacts, asked: Tensor, batch: DocumentBatch) -> Tensor:
        """[asked, size], from the reading of the text without a query."""
        first = batch.first_tokens
        last = batch.last_tokens
        places = [first[facts.starts[asked]], first[facts.heads[asked]], last[facts.ends[asked]]]
        return self.mention(rows(tokens, torch.stack(places, dim=1)).flatten(1))

    def forward(self, mentions: Tensor, states: Tensor, features: Tensor) -> Tensor:
        """[mentions, words, size], for the tagger's hidden layer."""
        parts = (_SIMILARITIES, _SIMILARITY_SIZE)
        asking = self.asking(mentions).unflatten(1, parts)
        answering = self.answering(states).unflatten(1, parts)
        similarities = self.similarity_weights(torch.einsum("mhd,whd->mwh", asking, answering))
        known = features.to(self.feature_weights.dtype) @ self.feature_weights
        return similarities + known + self.mention_weights(mentions)[:, None]


def hint_features(facts: MentionFacts, asked: Tensor, words: Tensor, batch: DocumentBatch) -> Tensor:
    """[asked, words, _FEATURES] booleans."""
    mentions = asked[:, None]
    wanted = words[:, None] + words.new_tensor(_NEARBY)
    nearby = wanted.clamp(0, len(batch.forms) - 1)
    in_sentence = (nearby == wanted) & (batch.sentences[nearby] == batch.sentences[words, None])
    content = torch.where(in_sentence & (batch.content_forms[nearby] > 0), batch.content_forms[nearby], -1)
    flags = [
        (batch.classes[words] == facts.pronouns[mentions]) & (facts.pronouns[mentions] > 0),
        *voice_flags((facts.speakers[mentions], batch.speakers[words]), (facts.quotes[mentions], batch.quotes[words])),
    ]
    features = [
        _signed_buckets(words - words.clamp(facts.starts[mentions], facts.ends[mentions]), _FAR_WORDS),
        _signed_buckets(batch.sentences[words] - facts.sentences[mentions], _FAR_SENTENCES),
        content == facts.head_forms[mentions, None],
        (content[..., None] == facts.content[asked, None, None]).any(3),
        torch.stack(flags, dim=2),
    ]
    return torch.cat(features, dim=2)


def _signed_buckets(distances: Tensor, last: int) -> Tensor:
    return functional.one_hot(last + distances.sign() * bucket(distances.abs()).clamp(max=last), 2 * last + 1).bool()
