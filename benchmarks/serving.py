"""Many clients of `anaphor serve`, each with one short text at a time, against one call of the pipeline on them all.

python benchmarks/serving.py --runtime onnx --data-dir corpora

The clients run on the server's machine, so their own work counts against it.
"""

import json
import os
import re
import subprocess
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from statistics import median, quantiles
from time import perf_counter
from typing import Any, NamedTuple

from common import add_model_options, load_coreference, short_texts, timed

from anaphor.checkpoints import DEFAULT_MODEL

_SCORE_TOLERANCE = 0.001  # in torch, a batch's padding moves a score's last digit


class Answer(NamedTuple):
    body: bytes
    seconds: float


@contextmanager
def server(arguments: Namespace) -> Iterator[str]:
    """Gives its address."""
    command = [sys.executable, "-m", "anaphor", "serve", "--port", "0", "--device", "cpu"]
    command += ["--model", arguments.model, "--runtime", arguments.runtime, "--dtype", arguments.dtype]
    environment = os.environ | {"OMP_NUM_THREADS": str(arguments.threads)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as process:
        try:
            for line in process.stderr or []:
                if found := re.match(r"serving at http://(\S+)", line):
                    break
                print(line, end="", file=sys.stderr)
            else:
                raise SystemExit("the server did not start")
            yield found[1]
        finally:
            process.terminate()


def ask_all(address: str, texts: list[str], clients: int) -> list[Answer]:
    remaining = enumerate(texts)
    answers: dict[int, Answer] = {}

    def client(_: int) -> None:
        with closing(HTTPConnection(address)) as connection:
            for index, text in remaining:
                start = perf_counter()
                body = json.dumps({"inputs": text}).encode()
                connection.request("POST", "/predict", body, {"Content-Type": "application/json"})
                answers[index] = Answer(connection.getresponse().read(), perf_counter() - start)

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return [answers[index] for index in range(len(texts))]


def agree(one: Any, other: Any) -> bool:
    """Whether two results are equal, but for the rounding of their scores."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(agree(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(agree, one, other))
    if isinstance(one, float) and isinstance(other, float):
        return abs(one - other) <= _SCORE_TOLERANCE
    return one == other


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODEL)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()

    counted = short_texts(arguments.data_dir)[:: arguments.every]
    texts = [each.text for each in counted]
    words = sum(each.words for each in counted)
    print(f"{len(texts):,} texts, {words:,} words, {arguments.clients} clients, {arguments.runtime}")
    coref = load_coreference(arguments)
    shares = []
    different = 0
    with server(arguments) as address:
        coref(texts[: arguments.clients])
        ask_all(address, texts[: arguments.clients], arguments.clients)
        for _ in range(arguments.rounds):
            expected, batch_seconds = timed(lambda: coref(texts))
            answers, served_seconds = timed(lambda: ask_all(address, texts, arguments.clients))
            pairs = list(zip(expected, (json.loads(answer.body) for answer in answers), strict=True))
            identical = sum(one == other for one, other in pairs)
            agreeing = sum(agree(one, other) for one, other in pairs)
            different += len(pairs) - agreeing
            shares.append(batch_seconds / served_seconds)
            waits = quantiles([1000 * answer.seconds for answer in answers], n=20)
            print(
                f"one call {words / batch_seconds:,.0f} words/s, served {words / served_seconds:,.0f} "
                f"({shares[-1]:.0%}); an answer takes {waits[9]:.0f} ms, and 95% under {waits[18]:.0f}; "
                f"{agreeing:,} answers agree, and {identical:,} to the last digit",
                flush=True,
            )
    print(f"the server has {median(shares):.0%} of one call's throughput")
    if different:
        raise SystemExit(f"{different:,} answers differ")


if __name__ == "__main__":
    main()
