"""What the models share whose labels come from their training data."""

from collections.abc import Collection
from typing import ClassVar

import torch
from torch import nn

from .model import EricaBase


class EricaWithLabels(EricaBase):
    output_name: ClassVar[str]  # of the layer with a row for each label; it differs, so one may start from another

    @property
    def _label_count(self) -> int:
        return len(self.config.id2label or {})

    @torch.no_grad()
    def set_labels(self, labels: Collection[str]) -> None:
        """A label that the model knows keeps its weights."""
        old = getattr(self, self.output_name)
        old_rows = {label: row for row, label in (self.config.id2label or {}).items()}
        new = nn.Linear(old.in_features, len(labels))
        self._init_weights(new)
        setattr(self, self.output_name, new)
        for row, label in enumerate(labels):
            if label in old_rows:
                new.weight[row] = old.weight[old_rows[label]]
                new.bias[row] = old.bias[old_rows[label]]
        self.config.id2label = dict(enumerate(labels))
        self.config.label2id = {label: row for row, label in enumerate(labels)}
