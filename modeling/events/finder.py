"""Finds the triggers and entities of sentences, with each trigger's type and arguments."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional

from ...configuration.events import EventCorefConfig
from ..batch import GoldMentions
from ..layers.blocks import projection
from ..layers.detection import MentionDetector
from ..layers.detectors import MENTION_DETECTORS
from ..layers.mentions import Mentions, gold_band, propose, within_sentences
from ..layers.pooling import span_means
from .arguments import RoleLabeller, chosen_arguments, role_loss
from .batch import UNKNOWN, EventBatch, EventLabels

NO_EVENT = 0  # the first label of each attribute
_DOUBTFUL = 0.2  # a false trigger that is this probable teaches what no event is


@dataclass(frozen=True)
class FoundEvents:
    triggers: Mentions
    entities: Mentions
    attributes: list[Tensor]  # logits [triggers, 1 + values] for each
    arguments: Tensor  # [arguments, 3] trigger, entity and role


class EventFinder(nn.Module):
    def __init__(self, config: EventCorefConfig) -> None:
        super().__init__()
        hidden = config.encoder_config.hidden_size
        size = config.head_size
        dropout = config.head_dropout
        self.max_width = config.max_mention_width
        self.mentions_per_word = config.mentions_per_word
        detector = MENTION_DETECTORS[config.mention_detector]
        self.trigger_detector = detector(hidden, size, self.max_width, dropout)
        self.entity_detector = detector(hidden, size, self.max_width, dropout)
        self.value_counts = [1 + len(values) for values in config.trigger_labels.values()]
        self.attributes = nn.Sequential(projection(hidden, size, dropout), nn.Linear(size, sum(self.value_counts)))
        self.roles = RoleLabeller(hidden, size, dropout)

    def forward(
        self,
        tokens: Tensor,
        words: Tensor,
        batch: EventBatch,
        threshold: float,
        given_triggers: GoldMentions | None,
        given_entities: GoldMentions | None,
    ) -> FoundEvents:
        """A detector looks only at the documents for which no mentions are given."""
        trigger_logits = self._logits(self.trigger_detector, tokens, batch, given_triggers)
        proposed = self._choose(trigger_logits, batch, threshold)
        is_event = self._type_logits(words, proposed).argmax(1) != NO_EVENT
        triggers = _with_given(proposed.select(is_event), given_triggers)

        entity_logits = self._logits(self.entity_detector, tokens, batch, given_entities)
        entities = _with_given(self._choose(entity_logits, batch), given_entities)

        attributes = self._attributes(words, triggers)
        pairs, role_logits = self.roles(words, triggers, entities, batch)
        return FoundEvents(triggers, entities, attributes, chosen_arguments(pairs, role_logits))

    def learn(
        self, tokens: Tensor, words: Tensor, batch: EventBatch, labels: EventLabels
    ) -> tuple[FoundEvents, dict[str, Tensor]]:
        """The marked mentions, with the arguments that the model gives them, and the loss of each task."""
        triggers = Mentions.given(labels.triggers.spans)
        entities = Mentions.given(labels.entities.spans)
        trigger_loss, false_logits = self._detection_loss(self.trigger_detector, tokens, batch, labels.triggers)

        attributes = self._attributes(words, triggers)
        wanted = labels.attributes.where(labels.attributes == UNKNOWN, 1 + labels.attributes)  # after NO_EVENT
        attribute_losses = [
            functional.cross_entropy(logits, values, ignore_index=UNKNOWN, reduction="sum")
            for logits, values in zip(attributes, wanted.T, strict=True)
        ]

        pairs, role_logits = self.roles(words, triggers, entities, batch)
        trigger_documents = batch.documents[triggers.starts]
        is_known = labels.has_arguments[trigger_documents[pairs[:, 0]]]  # [pairs]

        entity_loss, _ = self._detection_loss(self.entity_detector, tokens, batch, labels.entities)

        false_triggers = self._choose(false_logits, batch, _DOUBTFUL)
        no_event_loss = -self._type_logits(words, false_triggers).log_softmax(1)[:, NO_EVENT].sum()

        losses = {
            "triggers": trigger_loss,
            "entities": entity_loss,
            "attributes": sum(attribute_losses, no_event_loss),
            "arguments": role_loss(pairs, role_logits, labels.arguments, is_known),
        }
        return FoundEvents(triggers, entities, attributes, chosen_arguments(pairs, role_logits)), losses

    def _attributes(self, words: Tensor, triggers: Mentions) -> list[Tensor]:
        """Logits [triggers, 1 + values] for each attribute. The type comes first."""
        logits = self.attributes(span_means(words, triggers.starts, triggers.ends)).float()
        return list(logits.split(self.value_counts, 1))

    def _type_logits(self, words: Tensor, triggers: Mentions) -> Tensor:
        return self._attributes(words, triggers)[0]

    def _logits(
        self, detector: MentionDetector, tokens: Tensor, batch: EventBatch, given: GoldMentions | None
    ) -> Tensor:
        allowed = within_sentences(batch, self.max_width)
        if given is not None:
            allowed = allowed & ~given.labelled[batch.documents, None]
        return detector(tokens, batch).masked_fill(~allowed, -torch.inf)

    def _detection_loss(
        self, detector: MentionDetector, tokens: Tensor, batch: EventBatch, gold: GoldMentions
    ) -> tuple[Tensor, Tensor]:
        """Also the logits of the spans that are no mention."""
        is_labelled = gold.labelled[batch.documents, None]  # [words, 1]
        logits = self._logits(detector, tokens, batch, None).masked_fill(~is_labelled, -torch.inf)
        marked = replace(gold, clusters=torch.ones_like(gold.clusters))  # also those whose cluster is unknown
        is_mention = (gold_band(marked, *logits.shape) > 0) & (logits > -torch.inf)
        loss = detector.loss(tokens, batch, logits, is_mention)
        return loss, logits.detach().masked_fill(is_mention, -torch.inf)

    def _choose(self, logits: Tensor, batch: EventBatch, threshold: float = 0.5) -> Mentions:
        """Of two spans that overlap, only the more probable."""
        starts, widths = propose(logits, batch, threshold, self.mentions_per_word).nonzero(as_tuple=True)
        probabilities = logits[starts, widths].sigmoid()
        proposed = Mentions(starts, starts + widths, probabilities, priors=0 * probabilities)
        spans = proposed.spans.tolist()
        taken_words: set[int] = set()
        kept = []
        for index in probabilities.argsort(descending=True, stable=True).tolist():
            first, last = spans[index]
            words = range(first, last + 1)
            if taken_words.isdisjoint(words):
                taken_words.update(words)
                kept.append(index)
        return proposed.select(starts.new_tensor(sorted(kept)))


def _with_given(found: Mentions, given: GoldMentions | None) -> Mentions:
    if given is None or not len(given.spans):
        return found
    merged, _ = found.with_given(given.spans)
    return merged
