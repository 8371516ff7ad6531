"""Masked language modelling, over any encoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional
from transformers import PreTrainedModel

IGNORED = -100


class MaskedWordHead(nn.Module):
    """The form that BERT and its kin share. Apart from the encoder, it can run on the masked tokens alone."""

    def __init__(self, hidden_size: int, embeddings: nn.Embedding) -> None:
        super().__init__()
        vocabulary, size = embeddings.weight.shape
        self.dense = nn.Linear(hidden_size, size)
        self.norm = nn.LayerNorm(size)
        self.word_biases = nn.Parameter(torch.zeros(vocabulary))

    def forward(self, states: Tensor, embeddings: nn.Embedding) -> Tensor:
        """[states, vocabulary]"""
        transformed = self.norm(functional.gelu(self.dense(states)))
        return functional.linear(transformed, embeddings.weight, self.word_biases)

    @torch.no_grad()
    def copy_from(self, masked_lm: PreTrainedModel) -> bool:
        """Takes the head of an `AutoModelForMaskedLM`, if it has this form. Its parts go by many names."""
        decoder = masked_lm.get_output_embeddings()
        others = {decoder, *masked_lm.base_model.modules()}
        parts = [
            each for each in masked_lm.modules() if isinstance(each, nn.Linear | nn.LayerNorm) and each not in others
        ]
        if [part.weight.shape for part in parts] != [self.dense.weight.shape, self.norm.weight.shape]:
            return False
        for own, theirs in zip([self.dense, self.norm], parts, strict=True):
            own.load_state_dict({"weight": theirs.weight, "bias": _bias(theirs)})
        self.word_biases.copy_(_bias(decoder))
        return True


def _bias(layer: nn.Linear | nn.LayerNorm) -> Tensor:
    return torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias


def mask_tokens(
    input_ids: Tensor, maskable: Tensor, mask_id: int, vocabulary: int, generator: torch.Generator
) -> tuple[Tensor, Tensor]:
    """New ids and their labels. Of the 15% that get a label, 80% are masked, 10% replaced and 10% kept."""
    chosen = maskable & (torch.rand(input_ids.shape, generator=generator) < 0.15)
    fate = torch.rand(input_ids.shape, generator=generator)
    replacements = torch.randint(vocabulary, input_ids.shape, generator=generator).masked_fill(fate < 0.8, mask_id)
    new_ids = torch.where(chosen & (fate < 0.9), replacements, input_ids)
    labels = input_ids.masked_fill(~chosen, IGNORED)
    return new_ids, labels
