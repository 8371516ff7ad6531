"""`python killed_runs.py FOLDER ARGUMENT...` trains once for each moment below, and SIGKILLs itself there."""

import multiprocessing
import os
import signal
import sys
from pathlib import Path

from anaphor.training import export, loop, train

# The function before which to die, and at which of the calls whose first argument or target holds the text.
MOMENTS = {
    "before-any-save": (loop.Loop, "_step", "", 2),
    "between-saves": (loop.Loop, "_step", "", 10),
    "within-a-save": (sys.modules["torch"], "save", "optimizer.bin", 3),  # the weights are written already
    "before-the-rename": (Path, "rename", "unfinished", 2),
    "removing-an-old-state": (os, "unlink", "progress.json", 1),
    "before-the-export": (export.Exporter, "_stage", "", 1),
    "within-the-export": (Path, "replace", "config.json", 2),
    "within-the-second-stage": (loop.Loop, "_step", "", 18),
    "within-the-last-export": (export, "write_card", "", 1),
}


def train_until(moment, folder, arguments):
    owner, name, text, calls_left = MOMENTS[moment]
    function = getattr(owner, name)

    def deadly(*args, **kwargs):
        nonlocal calls_left
        calls_left -= not text or any(text in str(each) for each in args if isinstance(each, str | Path))
        if not calls_left:
            os.kill(os.getpid(), signal.SIGKILL)
        return function(*args, **kwargs)

    setattr(owner, name, deadly)
    train.main(["--output-dir", str(folder), *arguments])


if __name__ == "__main__":
    for moment in MOMENTS:  # forked, so that the imports are paid for once
        arguments = (moment, Path(sys.argv[1]) / moment, sys.argv[2:])
        process = multiprocessing.get_context("fork").Process(target=train_until, args=arguments)
        process.start()
        process.join()
        assert process.exitcode == -signal.SIGKILL, f"{moment}: {process.exitcode}"
