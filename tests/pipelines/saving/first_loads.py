"""Loads checkpoints where anaphor is not installed, each time in a new process, and prints what happened as JSON.

    python first_loads.py TEXT STEP...

A step is a JSON list of loads that run at once, each the options of `pipeline("coreference")`.
"""

import json
import logging
import multiprocessing
import sys
import warnings
from logging.handlers import BufferingHandler

from transformers import BertModel, pipeline  # noqa: F401 (the processes then need not import it)

FORKS = multiprocessing.get_context("fork")


def load(text, options, start, outcomes):
    logged = BufferingHandler(capacity=10_000)
    logging.getLogger("transformers").addHandler(logged)
    start.wait()
    with warnings.catch_warnings(record=True) as warned:
        try:
            results = pipeline("coreference", device="cpu", trust_remote_code=True, **options)([text])
            outcome = {
                "phrases": [[each["text"] for each in cluster["mentions"]] for cluster in results[0]["clusters"]]
            }
        except Exception as error:
            outcome = {"error": str(error)}
    messages = [record.getMessage() for record in logged.buffer] + [str(each.message) for each in warned]
    outcomes.put(outcome | {"warnings": messages})


def run_step(text, loads):
    start = FORKS.Barrier(len(loads))
    outcomes = FORKS.Queue()
    for options in loads:
        FORKS.Process(target=load, args=[text, options, start, outcomes]).start()
    return [outcomes.get(timeout=300) for _ in loads]


if __name__ == "__main__":
    print(json.dumps([run_step(sys.argv[1], json.loads(step)) for step in sys.argv[2:]]))
