"""What every mention detector offers. Spans are held as a band: row `start`, column `width - 1`."""

from abc import ABC, abstractmethod

from torch import Tensor, nn

from ..batch import DocumentBatch
from .losses import detection_loss


class MentionDetector(nn.Module, ABC):
    @abstractmethod
    def forward(self, tokens: Tensor, batch: DocumentBatch) -> Tensor:
        """The logit [words, max_width] that each span is a mention, from `tokens` [tokens, hidden]."""

    def loss(self, tokens: Tensor, batch: DocumentBatch, logits: Tensor, is_mention: Tensor) -> Tensor:
        """`logits` and `is_mention` are bands. A logit of -inf marks a span that does not count."""
        return detection_loss(logits, is_mention)
