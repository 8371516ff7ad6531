"""The training command, with each process recording its own weights and dev scores whenever it evaluates."""

import itertools
import os
import sys
from functools import partialmethod
from pathlib import Path

import torch

from anaphor.training import train
from anaphor.training.tasks.span import SpanTask

if __name__ == "__main__":
    numbers = itertools.count()

    def recorded(task, method, model, argument):
        scores = method(task, model, argument)
        record = {"weights": model.state_dict(), "scores": [score.value for score in scores]}
        torch.save(record, Path(sys.argv[1]) / f"rank-{os.environ['RANK']}-{next(numbers)}.pt")
        return scores

    SpanTask.validate, SpanTask.evaluate = (
        partialmethod(recorded, each) for each in (SpanTask.validate, SpanTask.evaluate)
    )
    sys.exit(train.main(sys.argv[2:]))
