"""A lock for runtimes, whose threads may be at work when the caller forks."""

import os
from contextlib import AbstractContextManager
from threading import Lock


class ProcessLock(AbstractContextManager):
    """Each process has its own, as a fork would inherit a held lock without the thread that frees it."""

    def __init__(self) -> None:
        self._locks: dict[int, Lock] = {}

    def __enter__(self) -> None:
        self._locks.setdefault(os.getpid(), Lock()).acquire()

    def __exit__(self, *_: object) -> None:
        self._locks[os.getpid()].release()
