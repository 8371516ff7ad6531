"""Lets a model run in forked processes, such as spaCy's workers."""

import os
from functools import cache

import torch


@cache
def use_one_thread_in_forks() -> None:
    """A fork has none of its parent's threads. If torch has used them, it would wait for them for ever."""
    if hasattr(os, "register_at_fork"):  # Windows does not fork
        os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))
