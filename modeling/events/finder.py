"""Finds the triggers and entities of sentences, with each trigger's type and arguments."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..batch import GoldMentions
from ..layers.blocks import projection
from ..layers.detectors import MENTION_DETECTORS
from ..layers.mentions import Mentions, gold_band, propose, within_sentences
from .arguments import RoleLabeller, chosen_arguments, role_loss
from .batch import UNKNOWN, EventBatch, EventLabels
from .table import span_means

NO_EVENT = 0  # the first label of each attribute
_DOUBTFUL = 0.2  # a false trigger that is this probable teaches what no event is


@dataclass(frozen=True)
class Found:
    triggers: Mentions
    entities: Mentions
    attributes: list[Tensor]  # logits [triggers, 1 + values] for each
    arguments: Tensor  # [arguments, 3] trigger, entity and role


class EventFinder(nn.Module):
    def __init__(self, config: Any) -> None:
        super().__init__()
        hidden, size, dropout = config.encoder_config.hidden_size, config.head_size, config.head_dropout
        self.max_width, self.mentions_per_word = config.max_mention_width, config.mentions_per_word
        detector = MENTION_DETECTORS[config.mention_detector]
        self.trigger_detector: Any = detector(hidden, size, self.max_width, dropout)
        self.entity_detector: Any = detector(hidden, size, self.max_width, dropout)
        self.value_counts = [1 + len(values) for values in config.trigger_labels.values()]
        self.attributes = nn.Sequential(projection(hidden, size, dropout), nn.Linear(size, sum(self.value_counts)))
        self.roles = RoleLabeller(hidden, size, dropout)

    def forward(
        self,
        tokens: Tensor,
        words: Tensor,
        batch: EventBatch,
        threshold: float,
        triggers: GoldMentions | None,
        entities: GoldMentions | None,
    ) -> Found:
        """A detector looks only at the documents for which no mentions are given."""
        found = self._choose(self._logits(self.trigger_detector, tokens, batch, triggers), batch, threshold)
        is_event = self._attributes(words, found)[0].argmax(1) != NO_EVENT
        found = _with_given(Mentions(*(column[is_event] for column in vars(found).values())), triggers)
        named = _with_given(self._choose(self._logits(self.entity_detector, tokens, batch, entities), batch), entities)
        return Found(
            found, named, self._attributes(words, found), chosen_arguments(*self.roles(words, found, named, batch))
        )

    def learn(
        self, tokens: Tensor, words: Tensor, batch: EventBatch, labels: EventLabels
    ) -> tuple[Found, dict[str, Tensor]]:
        """The marked mentions, with the arguments that the model gives them, and the loss of each task."""
        triggers, entities = Mentions.given(labels.triggers.spans), Mentions.given(labels.entities.spans)
        trigger_loss, wrong = self._detection_loss(self.trigger_detector, tokens, batch, labels.triggers)
        attributes, false = self._attributes(words, triggers), self._choose(wrong, batch, _DOUBTFUL)
        wanted = labels.attributes.where(labels.attributes == UNKNOWN, 1 + labels.attributes)
        attribute_losses = [
            functional.cross_entropy(logits, values, ignore_index=UNKNOWN, reduction="sum")
            for logits, values in zip(attributes, wanted.T, strict=True)
        ]
        pairs, role_logits = self.roles(words, triggers, entities, batch)
        is_known = labels.has_arguments[batch.documents[triggers.starts[pairs[:, 0]]]]
        return Found(triggers, entities, attributes, chosen_arguments(pairs, role_logits)), {
            "triggers": trigger_loss,
            "entities": self._detection_loss(self.entity_detector, tokens, batch, labels.entities)[0],
            "attributes": sum(attribute_losses, -self._attributes(words, false)[0].log_softmax(1)[:, NO_EVENT].sum()),
            "arguments": role_loss(pairs, role_logits, labels.arguments, is_known),
        }

    def _attributes(self, words: Tensor, triggers: Mentions) -> list[Tensor]:
        return list(
            self.attributes(span_means(words, triggers.starts, triggers.ends)).float().split(self.value_counts, 1)
        )

    def _logits(self, detector: Any, tokens: Tensor, batch: EventBatch, given: GoldMentions | None) -> Tensor:
        allowed = within_sentences(batch, self.max_width)
        if given is not None:
            allowed = allowed & ~given.labelled[batch.documents, None]
        return detector(tokens, batch).masked_fill(~allowed, -torch.inf)

    def _detection_loss(
        self, detector: Any, tokens: Tensor, batch: EventBatch, gold: GoldMentions
    ) -> tuple[Tensor, Tensor]:
        """Also the logits of the spans that are no mention."""
        logits = self._logits(detector, tokens, batch, None).masked_fill(
            ~gold.labelled[batch.documents, None], -torch.inf
        )
        marked = GoldMentions(gold.spans, torch.ones_like(gold.clusters), gold.labelled)
        is_mention = (gold_band(marked, *logits.shape) > 0) & (logits > -torch.inf)
        return detector.loss(tokens, batch, logits, is_mention), logits.detach().masked_fill(is_mention, -torch.inf)

    def _choose(self, logits: Tensor, batch: EventBatch, threshold: float = 0.5) -> Mentions:
        """Of two spans that overlap, only the more probable."""
        starts, widths = propose(logits, batch, threshold, self.mentions_per_word).nonzero(as_tuple=True)
        probabilities = logits[starts, widths].sigmoid()
        spans, taken, kept = torch.stack([starts, starts + widths + 1], dim=1).tolist(), set[int](), []
        for index in probabilities.argsort(descending=True, stable=True).tolist():
            if taken.isdisjoint(words := range(*spans[index])):
                taken.update(words)
                kept.append(index)
        chosen = starts.new_tensor(sorted(kept))
        return Mentions(starts[chosen], (starts + widths)[chosen], probabilities[chosen], 0 * probabilities[chosen])


def _with_given(found: Mentions, given: GoldMentions | None) -> Mentions:
    if given is None or not len(given.spans):
        return found
    merged = found.with_given(given.spans)[0]
    return Mentions(merged.starts.contiguous(), merged.ends, merged.probabilities, merged.priors)
