"""Turns a mention's links to other mentions into a choice among entities."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ...runtimes.steps.links import LinkScores
from .entity import Entity
from .offers import Offer

_LEAST_SHARE = 1e-6  # of a link that is looked at
_MOST_GAIN = 10  # times its own probability, that a pronoun's link takes over from contradicted ones
_DOUBT_OF_A_VETO = 0.5  # the chance that the next candidate is wrong too, where the model was sure of another
_DOUBT_IF_GENDERS_AGREE = 0.25


class Choice(NamedTuple):
    entity: Entity | None
    score: float
    certainty: float = 1.0  # that it is this entity and no other, if it is any
    weights: Mapping[Entity, float] = {}  # the shares of each entity's links, after the vetoes
    vetoed: Mapping[Entity, float] = {}  # what each lost by those


class PartLinks:
    """The links of a part's mentions, with the `entities` of the rows, which are None until they are placed."""

    def __init__(self, links: LinkScores, entities: Sequence[Entity | None]) -> None:
        self.links = links
        self.entities = entities
        self.shares = links.probabilities()

    def is_linked(self, offer: Offer) -> bool:
        return bool(self.shares[offer.row, 0] <= 0.5)

    def choose(self, offer: Offer, fit: Callable[[Entity], float]) -> Choice:
        """The most probable entity. Each link is multiplied by its entity's `fit`, in the links' scores too."""
        if not self.is_linked(offer) and offer.traits.name is None:
            return Choice(None, offer.probability)
        unlinked, *shares = self.shares[offer.row].tolist()
        fits: dict[Entity, float] = {}
        weights: dict[Entity, float] = defaultdict(float)
        vetoed: dict[Entity, float] = defaultdict(float)
        for slot, (row, share) in enumerate(zip(self.links.candidates[offer.row].tolist(), shares, strict=True)):
            if share < _LEAST_SHARE:
                continue
            factor = 0.0
            if entity := self.entities[row]:
                if entity not in fits:
                    fits[entity] = fit(entity)
                factor = fits[entity]
                if factor:
                    weights[entity] += share * factor
                if factor < 1:
                    vetoed[entity] += share * (1 - factor)
            if factor != 1:
                self.links.scores[offer.row, slot] += math.log(factor) if factor else -math.inf
        linked = sum(weights.values())
        # A pronoun still needs an antecedent, so what one candidate loses goes to the next.
        gain = min(_MOST_GAIN, (1 - unlinked) / linked) if offer.traits.pronoun and linked else 1.0
        best = max(weights, key=weights.__getitem__, default=None)
        if best is None or gain * weights[best] <= unlinked:
            return Choice(None, offer.probability, weights=weights, vetoed=vetoed)
        score = gain * weights[best] / (gain * linked + unlinked)
        is_confirmed = best.gender is not None and best.gender == offer.traits.gender
        doubt = sum(vetoed.values()) * (_DOUBT_IF_GENDERS_AGREE if is_confirmed else _DOUBT_OF_A_VETO)
        certainty = weights[best] / linked * (1 - doubt)
        return Choice(best, score, certainty, weights, vetoed)
