"""The training command, with each process recording its own weights and dev scores whenever it evaluates."""

import itertools
import os
import sys
from pathlib import Path

import torch

from anaphor.training import train
from anaphor.training.tasks.span import SpanTask

if __name__ == "__main__":
    evaluate, numbers = SpanTask.evaluate, itertools.count()

    def recorded(task, model, split):
        scores = evaluate(task, model, split)
        record = {"weights": model.state_dict(), "scores": [score.value for score in scores]}
        torch.save(record, Path(sys.argv[1]) / f"rank-{os.environ['RANK']}-{next(numbers)}.pt")
        return scores

    SpanTask.evaluate = recorded
    sys.exit(train.main(sys.argv[2:]))
