"""Checks that `anaphor predict --ray` loses and doubles no row when a node is killed, and then the command itself.

It starts a cluster of two nodes on the loopback address, and compares the output with that of a run without Ray.
"""

import json
import subprocess
import sys
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.parquet as pq
from ray.cluster_utils import Cluster

from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.jobs.cluster import loopback_only

SECONDS_TO_WAIT = 600
ANAPHOR = str(Path(sys.executable).with_name("anaphor"))


def write_inputs(folder: Path, count: int) -> None:
    """Half in JSON lines, whose third line is broken, and half in Parquet."""
    rows = [{"id": n, "text": f"Marta met Ravi. She lost her key {n}. He didn’t find his boat."} for n in range(count)]
    lines = list(map(json.dumps, rows[: count // 2]))
    lines.insert(2, '{"text": ')
    folder.mkdir()
    (folder / "a.jsonl").write_text("\n".join(lines), encoding="utf-8")
    pq.write_table(pa.Table.from_pylist(rows[count // 2 :]), folder / "b.parquet")


@contextmanager
def two_nodes() -> Iterator[Cluster]:
    cluster = Cluster()
    try:
        for _ in range(2):
            cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1", include_dashboard=False)
        yield cluster
    finally:
        cluster.shutdown()


@contextmanager
def running(command: list[str], log: Path) -> Iterator[subprocess.Popen]:
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=file) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for_bytes(path: Path, size: float, job: subprocess.Popen, log: Path) -> None:
    deadline = time.monotonic() + SECONDS_TO_WAIT
    while not (path.exists() and path.stat().st_size >= size):
        if job.poll() is not None or time.monotonic() > deadline:
            raise SystemExit(f"the job ended or stalled before the kill:\n{log.read_text()}")
        time.sleep(0.05)


def run_with_kills(command: list[str], output: Path, full_size: int) -> str:
    """Gives what the command said in its two runs."""
    partial = Path(f"{output}.partial")
    logs = [output.with_name(name) for name in ("first.log", "second.log")]
    with loopback_only(), two_nodes() as cluster:
        command = [*command, "--output", str(output), "--ray", cluster.address]
        with running(command, logs[0]) as job:
            wait_for_bytes(partial, 0.4 * full_size, job, logs[0])
            print("killing a node")
            (node,) = cluster.worker_nodes
            cluster.remove_node(node, allow_graceful=False)
            wait_for_bytes(partial, 0.8 * full_size, job, logs[0])
            print("killing the command")
        with running(command, logs[1]) as job:
            job.wait(SECONDS_TO_WAIT)
    return "".join(log.read_text() for log in logs)


def read_rows(path: Path) -> list[dict]:
    return list(map(json.loads, path.read_bytes().splitlines()))


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--rows", type=int, default=6000)
    arguments = parser.parse_args()
    with TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder / "in", arguments.rows)
        command = [ANAPHOR, "predict", str(folder / "in"), "--model", arguments.model, "--resolve"]
        alone = folder / "alone.jsonl"
        shared = folder / "shared.jsonl"
        errors = subprocess.run([*command, "--output", alone], capture_output=True, text=True).stderr
        messages = run_with_kills(command, shared, alone.stat().st_size)
        print(messages)
        expected = read_rows(alone)
        found = read_rows(shared)
    ids = [row["id"] for row in found]
    print(f"{len(ids):,} rows; {arguments.rows - len(set(ids))} lost; {len(ids) - len(set(ids))} doubled")
    print(f"{sum(a == b for a, b in zip(expected, found, strict=False)):,} are the same as without Ray")
    checks = {
        "each row comes once, in order": ids == list(range(arguments.rows)),
        "the node was at work when it was killed": "a worker was lost" in messages,
        "the second run resumed": "resuming after document" in messages,
        "the bad row is reported as without Ray": "a.jsonl:3:" in errors and errors in messages,
    }
    for check, holds in checks.items():
        print("yes" if holds else "NO ", check)
    raise SystemExit(not all(checks.values()))


if __name__ == "__main__":
    main()
