"""Entity typing."""

from torch import Tensor, nn
from torch.nn import functional
from transformers.modeling_outputs import SequenceClassifierOutput

from ...configuration.erica import EricaConfig
from .labels import EricaWithLabels
from .pooling import entity_vectors


class EricaForEntityTyping(EricaWithLabels):
    """Gives any number of types to a mention, which has markers around it in the text.

    No trained head is shipped.

    Args:
        config: Its `id2label` has the types; `set_labels` changes them.

    Example:
        >>> import anaphor
        >>> model = anaphor.EricaForEntityTyping.from_pretrained(anaphor.checkpoint("erica-small-en"))
        >>> model.set_labels(["person", "place"])
        >>> model.config.id2label
        {0: 'person', 1: 'place'}
    """

    output_name = "type_classifier"

    def __init__(self, config: EricaConfig) -> None:
        super().__init__(config)
        self.dropout = nn.Dropout(config.head_dropout)
        self.type_classifier = nn.Linear(config.encoder_config.hidden_size, self._label_count)
        self.post_init()

    def forward(
        self,
        input_ids: Tensor,
        attention_mask: Tensor | None = None,
        token_type_ids: Tensor | None = None,
        *,
        mentions: Tensor,
        labels: Tensor | None = None,
    ) -> SequenceClassifierOutput:
        """Gives `logits` [entities, types].

        Args:
            input_ids, attention_mask, token_type_ids, mentions: As for `EricaModel`.
            labels: [entities, types], true for those that hold; they add `loss`.

        Example:
            >>> import anaphor
            >>> from transformers import AutoTokenizer
            >>> folder = anaphor.checkpoint("erica-small-en")
            >>> model = anaphor.EricaForEntityTyping.from_pretrained(folder)
            >>> tokenizer = AutoTokenizer.from_pretrained(folder)
            >>> model.set_labels(["person", "place", "time"])
            >>> inputs = anaphor.entity_inputs("@ Marta @ was born in Porto.", [[(2, 7)]], tokenizer, model.config)
            >>> model(**inputs).logits.shape
            torch.Size([1, 3])
        """
        tokens = self._encode(input_ids, attention_mask, token_type_ids)
        logits = self.type_classifier(self.dropout(entity_vectors(tokens, mentions))).float()
        loss = None
        if labels is not None:
            loss = functional.binary_cross_entropy_with_logits(logits, labels.float(), reduction="sum") / len(logits)
        return SequenceClassifierOutput(loss=loss, logits=logits)
