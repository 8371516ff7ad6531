"""Compares the words that fill two triggers' roles, so that a conflict looks different from a role left unsaid."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import ROLES, EventCorefConfig
from ..layers.blocks import projection, rows
from .encoders import FIRST_ROLE, TRIGGER, EventStructure, word_roles
from .scorers import SimilarityScorer
from .table import TopicTable
from .tabulation import folded, small_hashes, words_around

_REACH = 24  # words on each side of a trigger
_KEPT_WORDS = 16
_FILLER_SIZE = 96
_STEMS = 2**20  # a float holds each exactly
_LABELLED_LOGIT = 4.0  # what the labeller's choice adds to a word's logit for that role
_UNLABELLED_LOGIT = -2.5
_DISTANCE_GAIN = 16  # embeddings start far smaller than vectors


class FillerScorer(SimilarityScorer):
    """`SimilarityScorer`, and for each role whether both fill it, and with the same or like words.

    It learns where to look, starting from the labeller's roles, but never which words those are.
    """

    more_features = 5 * len(ROLES) + 1

    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__(config)
        size = config.head_size // 2
        self.words = projection(config.encoder_config.hidden_size, size, config.head_dropout)
        self.trigger = nn.Linear(config.head_size, size)
        self.distances = nn.Embedding(2 * _REACH, size)
        self.roles = nn.Linear(size, len(ROLES))

    def look_around(self, table: TopicTable, found: EventStructure, embeddings: Tensor) -> Tensor:
        """[triggers, any]: the stems of the words that matter most, their weight in each role, and each role's sum."""
        around = words_around(found.triggers, found.batch, _REACH)  # [triggers, window]
        places = around.clamp(min=0)
        labelled = word_roles(found, around)
        is_labelled = labelled[:, :, None] == FIRST_ROLE + torch.arange(len(ROLES), device=around.device)
        seen = rows(self.words(found.words), places) + _DISTANCE_GAIN * self.distances.weight
        learned = self.roles(functional.gelu(seen + self.trigger(table.vectors)[:, None])).float()
        logits = learned + _LABELLED_LOGIT * is_labelled + _UNLABELLED_LOGIT  # [triggers, window, roles]
        importance = found.batch.weights[places] * (around >= 0) * (labelled != TRIGGER)
        weights = logits.sigmoid() * importance[:, :, None]

        kept = weights.detach().sum(2).topk(_KEPT_WORDS).indices  # [triggers, kept]
        weights = weights.gather(1, kept[:, :, None].expand(-1, -1, len(ROLES)))
        places = places.gather(1, kept)
        stems = (1 + small_hashes(found.batch.stems, _STEMS)[places]) * (importance.gather(1, kept) > 0)
        sums = weights.transpose(1, 2) @ rows(folded(embeddings, _FILLER_SIZE), places)  # [triggers, roles, size]
        fillers = functional.normalize(sums.float(), dim=2, eps=1e-4)
        return torch.cat([stems.float(), weights.flatten(1), fillers.flatten(1)], dim=1)

    def _more_features(self, later: TopicTable, earlier: TopicTable) -> Tensor:
        own_stems, own_shares, own_presence, own_fillers = _parts(later)
        other_stems, other_shares, other_presence, other_fillers = _parts(earlier)
        is_same = own_stems[:, None, :, None] == other_stems[None, :, None]  # [later, earlier, kept, kept]
        is_same = (is_same & (own_stems > 0)[:, None, :, None]).float()
        # How much of one's filler the other has in any role, and in each: [later, earlier, roles] and [..., roles].
        own_known = is_same.amax(3) @ own_shares
        other_known = (is_same.amax(2).transpose(0, 1) @ other_shares).transpose(0, 1)
        by_roles = own_shares.transpose(1, 2)[:, None] @ is_same @ other_shares
        in_same_role = torch.stack([by_roles[:, :, role, role] for role in range(len(ROLES))], dim=2)
        reversed_roles = by_roles[:, :, 0, 1] + by_roles[:, :, 1, 0]

        both_fill = own_presence[:, None] * other_presence
        cosines = torch.einsum("ars,brs->abr", own_fillers, other_fillers)
        by_role = [torch.ones_like(cosines), cosines, in_same_role, own_known + other_known, own_known * other_known]
        reversal = reversed_roles * both_fill[:, :, 0] * both_fill[:, :, 1]
        return torch.cat([*(both_fill * each for each in by_role), reversal[:, :, None]], dim=2).float()


def _parts(table: TopicTable) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Stems [mentions, kept], their shares of each role [..., roles], how surely each role is filled, and with what."""
    sizes = [_KEPT_WORDS, _KEPT_WORDS * len(ROLES), len(ROLES) * _FILLER_SIZE]
    stems, weights, fillers = table.surroundings.split(sizes, 1)
    weights = weights.unflatten(1, (_KEPT_WORDS, len(ROLES)))
    totals = weights.sum(1)  # [mentions, roles]
    shares = weights / (totals[:, None] + 0.01)
    presence = 2 * (2 * totals).sigmoid() - 1
    return stems, shares, presence, fillers.unflatten(1, (len(ROLES), _FILLER_SIZE))
