"""Between the arrays that features give and the tensors that torch takes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ...modeling.batch import TensorGroup


def as_tensors(value: object, device: torch.device | str = "cpu") -> Any:
    """An array, a batch or a dict, with a tensor in the place of each array. On the CPU the two share their memory."""
    if isinstance(value, np.ndarray):
        return torch.from_numpy(value).to(device)
    if isinstance(value, TensorGroup):
        return replace(value, **as_tensors(vars(value), device))
    if isinstance(value, Mapping):
        return {name: as_tensors(each, device) for name, each in value.items()}
    return value


def as_arrays(value: object) -> Any:
    """A tensor or a dict, with an array in the place of each tensor. Half precision is widened to float32."""
    if isinstance(value, Tensor):
        return (value.float() if value.is_floating_point() else value).cpu().numpy()
    if isinstance(value, Mapping):
        return {name: as_arrays(each) for name, each in value.items()}
    return value
