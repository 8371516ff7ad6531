"""Stores weight matrices in int8, with a scale for each row. They are floats again once loaded."""

from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor
from transformers.conversion_mapping import register_checkpoint_conversion_mapping
from transformers.core_model_loading import ConversionOps, WeightConverter

_SMALLEST_MATRIX = 2**14  # smaller ones save nothing worth their rounding


def quantize(state: Mapping[str, Tensor], smallest: int = _SMALLEST_MATRIX) -> dict[str, Tensor]:
    """Under its usual name an int8 tensor would load as raw integers, so it gets another."""
    stored = {}
    for name, tensor in state.items():
        if name.endswith(".weight") and tensor.ndim == 2 and tensor.numel() >= smallest:
            scale = tensor.float().abs().amax(1, keepdim=True).clamp(min=1e-12) / 127  # [rows, 1]
            stored[f"{name}_int8"] = (tensor / scale).round().to(torch.int8)
            stored[f"{name}_scale"] = scale
        else:
            stored[name] = tensor
    return stored


def dequantize(stored: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """For a file that transformers does not load. Half of a pair keeps its name, and so is found out of place."""
    state = dict(stored)
    for name in [name.removesuffix("_int8") for name in stored if name.endswith(".weight_int8")]:
        scale = state.get(f"{name}_scale")
        if scale is not None and scale.shape == (len(state[f"{name}_int8"]), 1):
            state[name] = state.pop(f"{name}_int8") * state.pop(f"{name}_scale").float()
    return state


class _Dequantize(ConversionOps):
    def convert(
        self,
        input_dict: dict[str, list[Tensor]],
        source_patterns: list[str],
        target_patterns: list[str],
        **kwargs: Any,
    ) -> dict[str, Any]:
        if not all(input_dict.get(pattern) for pattern in source_patterns):
            return {}  # the matrix is then reported as missing
        integers, scale = (input_dict[pattern][0] for pattern in source_patterns)
        return {target_patterns[0]: integers.to(scale.dtype) * scale}


def register_int8(model_type: str) -> None:
    converter = WeightConverter(["weight_int8", "weight_scale"], "weight", operations=[_Dequantize()])
    register_checkpoint_conversion_mapping(model_type, [converter], overwrite=True)
