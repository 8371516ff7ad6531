"""The training command, with each process recording the size of its relation vectors, and of those that it gathers."""

import os
import sys
from pathlib import Path

from anaphor.modeling.erica import pretraining
from anaphor.training import train

if __name__ == "__main__":
    gather = pretraining.from_other_processes

    def recorded(own):
        others = gather(own)
        with (Path(sys.argv[1]) / f"rank-{os.environ['RANK']}").open("a") as file:
            print(*(f"{pairs.vectors.abs().sum():.3f}" for pairs in [own, *others]), file=file)
        return others

    pretraining.from_other_processes = recorded
    sys.exit(train.main(sys.argv[2:]))
