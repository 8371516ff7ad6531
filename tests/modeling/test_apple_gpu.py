"""On a Mac the default device is MPS, which lacks float64 and many operators. These tests need no Mac.

They watch what each method asks of torch. `mps_operators.txt` lists the operators that it may ask for, and is checked
against the installed torch's own table of kernels. `.ci/floors` makes that check with the oldest torch that we accept.
"""

from importlib.resources import files
from pathlib import Path

import pytest
import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves
from transformers import pipeline

import anaphor
from anaphor.modeling.erica.masked_words import IGNORED
from tests import toy
from tests.modeling.corefqa import test_model as corefqa
from tests.modeling.events import test_model as events
from tests.modeling.span import test_model as span

start = events.start  # a fixture

ALLOWED = set(Path(__file__).with_name("mps_operators.txt").read_text(encoding="utf-8").split())
