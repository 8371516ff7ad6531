"""Attention as two plain products. In bfloat16 on a CPU, torch's fused kernel trains a third as fast."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from transformers import AttentionInterface, AttentionMaskInterface, PreTrainedModel
from transformers.masking_utils import eager_mask

_NAME = "anaphor_unfused"


def _attend(
    _module: nn.Module,
    query: Tensor,
    key: Tensor,
    value: Tensor,
    attention_mask: Tensor | None,
    scaling: float | None = None,
    dropout: float = 0.0,
    **_unused: object,
) -> tuple[Tensor, None]:
    """Unlike transformers' `eager`, it keeps the scores in bfloat16 when it adds the mask."""
    scaled = query * (scaling or query.shape[-1] ** -0.5)
    scores = scaled @ key.transpose(-1, -2)  # [windows, heads, tokens, tokens]
    if attention_mask is not None:
        scores += attention_mask.clamp(min=torch.finfo(scores.dtype).min).to(scores.dtype)
    weights = nn.functional.dropout(scores.softmax(-1), dropout, training=dropout > 0)
    return (weights @ value).transpose(1, 2).contiguous(), None


@contextmanager
def unfused_attention(encoder: PreTrainedModel) -> Iterator[None]:
    """It changes nothing in an encoder that has an attention of its own."""
    config = encoder.config
    usual = config._attn_implementation
    if usual == "sdpa" and encoder._supports_attention_backend:
        AttentionInterface.register(_NAME, _attend)
        AttentionMaskInterface.register(_NAME, eager_mask)
        config._attn_implementation = _NAME
    try:
        yield
    finally:
        config._attn_implementation = usual
