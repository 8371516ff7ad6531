"""Fills a `TopicTable`. Only its `vectors` are learned: the rest needs no training, and so holds for any topic."""

from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from ..batch import CAPITALISED, WORD_CLASSES
from ..layers.blocks import ranges, rows
from ..layers.mentions import Mentions
from ..layers.pair_features import head_words
from ..layers.pooling import group_means, span_means
from .batch import EventBatch
from .encoders import PooledEncoder
from .table import TopicTable, partner_sums

_BAG_SIZE = 509
_NEAR_WORDS = 4  # on each side
_LEAST_WEIGHT = 0.1  # within a mention, a function word counts too


@dataclass(frozen=True)
class WordVectors:
    states: Tensor  # [words, hidden] in context
    embeddings: Tensor  # [words, hidden] of the word alone

    @classmethod
    def of(cls, states: Tensor, embeddings: Tensor, batch: EventBatch) -> "WordVectors":
        """From two [tokens, hidden], by the mean of each word's tokens."""
        return cls(
            states=span_means(states.float(), batch.first_tokens, batch.last_tokens),
            embeddings=span_means(embeddings.float(), batch.first_tokens, batch.last_tokens),
        )


def tabulate(
    mentions: Mentions,
    others: Mentions,
    partners: Tensor,
    encoder: PooledEncoder,
    words: WordVectors,
    batch: EventBatch,
    view_size: int | None,
) -> TopicTable:
    """A table without attributes or surroundings. `partners` [mentions, roles, partners] index the `others`."""
    heads = head_words(mentions, batch)
    viewed = WordVectors(folded(words.states, view_size), folded(words.embeddings, view_size))
    by_role = partner_sums(span_means(viewed.embeddings, others.starts, others.ends), partners)
    contexts = span_means(words.states, mentions.starts, mentions.ends)
    views = [
        folded(contexts, view_size),
        *_vector_views(mentions, heads, viewed, batch),
        *_bag_views(mentions, batch),
        *by_role.unbind(1),
    ]
    return TopicTable(
        views=[functional.normalize(view, dim=1) for view in views],
        vectors=encoder.pool(words.states, mentions),
        contexts=contexts,
        keys=_keys(mentions, heads, batch),
        traits=_traits(mentions, heads, batch),
        partners=partners,
        surroundings=contexts.new_zeros(len(contexts), 0),
        attributes=[],
    )


def folded(vectors: Tensor, size: int | None) -> Tensor:
    """[rows, size] the sum of each row's pieces, which about keeps their cosines. `None` keeps the size."""
    if size is None:
        return vectors
    return functional.pad(vectors, (0, -vectors.shape[1] % size)).unflatten(1, (-1, size)).sum(1)


def small_hashes(hashes: Tensor, limit: int) -> Tensor:
    """MPS divides in float32, which would round a hash, so NumPy does it."""
    return torch.from_numpy(hashes.cpu().numpy() % limit).to(hashes.device)


def words_around(mentions: Mentions, batch: EventBatch, reach: int) -> Tensor:
    """[mentions, 2 * reach] the indices of the words on both sides; -1 outside its sentence."""
    steps = torch.arange(1, reach + 1, device=mentions.starts.device)
    before = mentions.starts[:, None] - steps.flip(0)
    after = mentions.ends[:, None] + steps
    around = torch.cat([before, after], dim=1)
    in_batch = around.clamp(0, len(batch.sentences) - 1)
    in_other_sentence = batch.sentences[in_batch] != batch.sentences[mentions.starts, None]
    return around.masked_fill((around != in_batch) | in_other_sentence, -1)


def _vector_views(mentions: Mentions, heads: Tensor, words: WordVectors, batch: EventBatch) -> list[Tensor]:
    """Each [mentions, hidden]: of a mention's head, its words, its sentence and the words near it."""
    sentences = batch.sentences - 1  # [words] from 0
    own_sentences = sentences[mentions.starts]
    weights = batch.weights[:, None]
    weighted_embeddings = words.embeddings * weights
    near = words_around(mentions, batch, _NEAR_WORDS)[:, None]
    return [
        rows(words.states, heads),
        span_means(words.embeddings * (weights + _LEAST_WEIGHT), mentions.starts, mentions.ends),
        rows(words.embeddings, heads),
        rows(group_means(words.states, sentences), own_sentences),
        rows(group_means(weighted_embeddings, sentences), own_sentences),
        partner_sums(weighted_embeddings, near)[:, 0],
    ]


def _bag_views(mentions: Mentions, batch: EventBatch) -> list[Tensor]:
    """Each [mentions, any]: bags of a mention's letters, and of the stems in it, its sentence and its document."""
    starts = mentions.starts
    owners, places = ranges(starts, mentions.ends - starts + 1)  # [words in mentions]
    letters = batch.trigrams[places]
    sentences = batch.sentences - 1
    sentence_bags = _bags(sentences, batch.stems, batch.weights, int(batch.sentences[-1]))
    return [
        _bags(owners[:, None].expand_as(letters), letters, (letters > 0).float(), len(starts)),
        _bags(owners, batch.stems[places], batch.weights[places] + _LEAST_WEIGHT, len(starts)),
        sentence_bags[sentences[starts]],
        batch.document_bags[batch.documents[starts]],
    ]


def _keys(mentions: Mentions, heads: Tensor, batch: EventBatch) -> Tensor:
    starts = mentions.starts
    stem_sums = functional.pad(batch.stems.cumsum(0), (1, 0))
    strings = stem_sums[mentions.ends + 1] - stem_sums[starts]  # equal for mentions of the same stems
    keys = [batch.documents[starts], batch.sentences[starts], strings, batch.stems[heads], batch.stems[starts]]
    return torch.stack(keys, dim=1)


def _traits(mentions: Mentions, heads: Tensor, batch: EventBatch) -> Tensor:
    widths = mentions.ends - mentions.starts
    # How often its head is used in the topic tells a story's main event from a passing one.
    _, head_stems, uses = batch.stems[heads].unique(return_inverse=True, return_counts=True)
    numbers = [
        batch.token_marks[batch.first_tokens[heads], CAPITALISED],
        batch.weights[heads],
        widths.clamp(max=3) / 3,
        uses[head_stems] > 1,
    ]
    pronouns = functional.one_hot(batch.classes[mentions.starts] * (widths == 0), WORD_CLASSES)
    return torch.cat([pronouns, torch.stack([each.float() for each in numbers], dim=1)], dim=1)


def _bags(owners: Tensor, hashes: Tensor, weights: Tensor, count: int) -> Tensor:
    """[count, _BAG_SIZE]. Signs make collisions cancel out."""
    hashes = small_hashes(hashes, 2 * _BAG_SIZE)
    signs = 1 - 2 * (hashes // _BAG_SIZE)
    bags = weights.new_zeros(count, _BAG_SIZE)
    return bags.index_put((owners, hashes % _BAG_SIZE), signs * weights, accumulate=True)
