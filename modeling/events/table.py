"""All that a scorer knows of a topic's triggers, or of its entity mentions."""

from dataclasses import dataclass, fields
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...configuration.events import ROLES
from ..batch import CAPITALISED, WORD_CLASSES
from ..layers.blocks import ranges, rows
from ..layers.mentions import Mentions
from ..layers.pair_features import head_words
from .batch import EventBatch

NO_PARTNER = -1
CONTEXT_WORDS = 8  # on each side
VIEWS, KEYS, TRAITS = 11 + len(ROLES), 5, WORD_CLASSES + 4
_BUCKETS = 509


@dataclass(frozen=True)
class Table:
    """In text order. A partner is an entity that fills a trigger's role, or a trigger whose role an entity fills."""

    vectors: Tensor  # [mentions, size] learned
    contexts: Tensor  # [mentions, hidden] the mean of its words
    views: list[Tensor]  # VIEWS of [mentions, any], of unit length or zero: two mentions are compared in each
    keys: Tensor  # [mentions, KEYS] that two mentions may share
    traits: Tensor  # [mentions, TRAITS]
    partners: Tensor  # [mentions, roles, partners] indices, then NO_PARTNER
    around: Tensor  # [mentions, 2 * CONTEXT_WORDS] the indices of the words beside it; -1 outside its sentence
    attributes: list[Tensor]  # logits [mentions, values] for each; none for entities
    slots: Tensor | None = None  # [mentions, roles * size] the mean vector of each role's clusters
    partner_clusters: Tensor | None = None  # as `partners`

    def __len__(self) -> int:
        return len(self.vectors)

    def __getitem__(self, part: slice) -> "Table":
        def cut(column: Any) -> Any:
            return [*map(cut, column)] if isinstance(column, list) else None if column is None else column[part]

        return Table(*(cut(getattr(self, field.name)) for field in fields(self)))


@dataclass(frozen=True)
class Words:
    """Each is [words, hidden]."""

    states: Tensor
    embeddings: Tensor  # of the word alone, whatever its context

    @classmethod
    def of(cls, tokens: Tensor, embeddings: Tensor, batch: EventBatch) -> "Words":
        """From [tokens, hidden], by the mean of each word's tokens."""
        return cls(*(span_means(each.float(), batch.first_tokens, batch.last_tokens) for each in (tokens, embeddings)))


def group_means(values: Tensor, groups: Tensor, count: int) -> Tensor:
    """[count, size], with zeros for an empty group."""
    sums = values.new_zeros(count, values.shape[1]).index_add(0, groups, values)
    return sums / groups.bincount(minlength=count).clamp(min=1)[:, None]


def span_means(values: Tensor, starts: Tensor, ends: Tensor) -> Tensor:
    owners, places = ranges(starts, ends - starts + 1)
    return group_means(rows(values, places), owners, len(starts))


def partner_sums(values: Tensor, partners: Tensor) -> Tensor:
    """[mentions, roles, size], from the other side's [mentions, size]."""
    return rows(functional.pad(values, (0, 0, 1, 0)), partners - NO_PARTNER).sum(2)


def compare_by(words: Words, mentions: Mentions, role_embeddings: Tensor, batch: EventBatch) -> dict[str, Any]:
    """The fields of a `Table` that need no training. `role_embeddings` [mentions, roles, hidden] are its partners'."""
    starts, ends, heads = mentions.starts, mentions.ends, head_words(mentions, batch)
    owners, places = ranges(starts, ends - starts + 1)
    sentences, sentence_count = batch.sentences - 1, int(batch.sentences[-1])
    own_sentences, says = sentences[starts], batch.weights[:, None]
    steps = torch.arange(1, CONTEXT_WORDS + 1, device=starts.device)
    around = torch.cat([starts[:, None] - steps.flip(0), ends[:, None] + steps], dim=1)
    inside = around.clamp(0, len(sentences) - 1)
    around = around.masked_fill((around != inside) | (sentences[inside] != own_sentences[:, None]), -1)
    contexts = span_means(words.states, starts, ends)
    letters = batch.trigrams[places]
    views = [
        contexts,
        rows(words.states, heads),
        span_means(words.embeddings * (says + 0.1), starts, ends),
        rows(words.embeddings, heads),
        rows(group_means(words.states, sentences, sentence_count), own_sentences),
        rows(group_means(words.embeddings * says, sentences, sentence_count), own_sentences),
        partner_sums(words.embeddings * says, around[:, None, CONTEXT_WORDS - 4 : CONTEXT_WORDS + 4])[:, 0],
        _bags(owners[:, None].expand_as(letters), letters, (letters > 0).float(), len(starts)),
        _bags(owners, batch.stems[places], batch.weights[places] + 0.1, len(starts)),
        _bags(sentences, batch.stems, batch.weights, sentence_count)[own_sentences],
        batch.document_bags[batch.documents[starts]],
        *role_embeddings.unbind(1),
    ]
    stem_sums = functional.pad(batch.stems.cumsum(0), (1, 0))
    strings = stem_sums[ends + 1] - stem_sums[starts]
    keys = [batch.documents[starts], own_sentences, strings, batch.stems[heads], batch.stems[starts]]
    # How often its head is used in the topic tells a story's main event from a passing one.
    _, inverse, counts = batch.stems[heads].unique(return_inverse=True, return_counts=True)
    traits = [
        batch.token_marks[batch.first_tokens[heads], CAPITALISED],
        batch.weights[heads],
        (ends - starts).clamp(max=3) / 3,
        (counts[inverse] > 1),
    ]
    pronouns = functional.one_hot(batch.classes[starts] * (starts == ends), WORD_CLASSES)
    return {
        "contexts": contexts,
        "views": [functional.normalize(view, dim=1) for view in views],
        "keys": torch.stack(keys, dim=1),
        "traits": torch.cat([pronouns, torch.stack([each.float() for each in traits], dim=1)], dim=1),
        "around": around,
    }


def _bags(owners: Tensor, hashes: Tensor, weights: Tensor, count: int) -> Tensor:
    """[count, _BUCKETS]. Signs make collisions cancel out."""
    # MPS divides in float32, which would round a hash. NumPy makes it small first.
    hashes = torch.from_numpy(hashes.cpu().numpy() % (2 * _BUCKETS)).to(hashes.device)
    signs = 1 - 2 * (hashes // _BUCKETS)
    return weights.new_zeros(count, _BUCKETS).index_put((owners, hashes % _BUCKETS), signs * weights, accumulate=True)
