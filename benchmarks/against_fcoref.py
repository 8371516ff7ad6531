"""Words a second of the pipeline and of fastcoref's F-Coref, in turns, from the same raw texts to clusters.

python benchmarks/against_fcoref.py --runtime onnx --data-dir corpora --venv fcoref-venv
python benchmarks/against_fcoref.py --runtime onnx --data-dir corpora --venv fcoref-venv --fcoref untrained

The second needs no access to F-Coref's weights: it has the same architecture, with an untrained head.
"""

import json
import subprocess
import sys
import time
import venv
from argparse import ArgumentParser
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from common import CountedText, add_model_options, describe_peak_memory, load_coreference, seconds, short_texts
from torch.nn.modules.module import register_module_forward_hook, register_module_forward_pre_hook

from anaphor import CoreferencePipeline
from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.modeling.batch import DocumentBatch
from anaphor.pipelines.runtimes.graph_runtime import GraphRuntime
from anaphor.pipelines.runtimes.onnx_encoder import OnnxEncoder
from anaphor.training.corpora.sources import read_corpus


def fcoref_python(folder: Path) -> Path:
    """fastcoref needs an older transformers, so it gets an environment of its own, with the same torch."""
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    done = folder / "installed"
    if not done.exists():
        venv.create(folder, with_pip=True)
        packages = [f"torch=={torch.__version__.partition('+')[0]}", "fastcoref", "transformers<5"]
        subprocess.run([python, "-m", "pip", "install", "-q", *packages], check=True)
        done.touch()
    return python


def time_pipeline(coref: CoreferencePipeline, texts: list[str]) -> tuple[float, float]:
    """Seconds in all, and those in which the encoder was at work on some text."""
    marks: list[tuple[float, int]] = []  # 1 where it starts, and -1 where it ends

    def mark(change: int, module: torch.nn.Module, *_: object) -> None:
        if module is coref.model.encoder or isinstance(module, OnnxEncoder):
            marks.append((time.perf_counter(), change))

    read = GraphRuntime.read

    def marked_read(runtime: GraphRuntime, batch: DocumentBatch[np.ndarray]) -> np.ndarray:
        marks.append((time.perf_counter(), 1))
        states = read(runtime, batch)
        marks.append((time.perf_counter(), -1))
        return states

    in_graphs = patch.object(GraphRuntime, "read", marked_read)
    with in_graphs, register_module_forward_pre_hook(partial(mark, 1)), register_module_forward_hook(partial(mark, -1)):
        total = seconds(partial(coref, texts))
    times, changes = np.array(sorted(marks)).T
    return total, float(np.diff(times)[changes.cumsum()[:-1] > 0].sum())


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_model_options(parser, DEFAULT_MODEL)
    parser.add_argument("--venv", type=Path, required=True, help="where fastcoref is installed, if it is not yet")
    parser.add_argument("--fcoref", default="biu-nlp/f-coref", help="its weights, or untrained")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many counts, for each")
    arguments = parser.parse_args()

    documents = read_corpus("ontogum", "test", data_dir=arguments.data_dir)
    whole = [CountedText(each.text, len(each.words)) for each in documents]
    short = short_texts(arguments.data_dir)
    jobs = {"OntoGUM test": whole, "texts of about 50 words": list(islice(cycle(short), 1000))}
    script = Path(__file__).with_name("fcoref_worker.py")
    settings = (arguments.fcoref, arguments.threads, arguments.device)
    command = [str(each) for each in (fcoref_python(arguments.venv), script, *settings)]
    coref = load_coreference(arguments)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as worker:

        def time_fcoref(texts: list[str]) -> float:
            assert worker.stdin and worker.stdout
            print(json.dumps(texts), file=worker.stdin, flush=True)
            return float(worker.stdout.readline() or sys.exit("F-Coref stopped"))

        time_fcoref([short[0].text])  # a first call sets things up
        coref(short[0].text)
        for name, job in jobs.items():
            sample = job[:: arguments.every]
            texts = [each.text for each in sample]
            words = sum(each.words for each in sample)
            rounds = [(time_fcoref(texts), time_pipeline(coref, texts)) for _ in range(arguments.rounds)]
            theirs = min(their_time for their_time, _ in rounds)
            ours, encoder = min(our_times for _, our_times in rounds)
            # A GPU's work goes on after the call that starts it.
            share = f"; {1 - encoder / ours:.0%} outside the encoder" if arguments.device == "cpu" else ""
            print(
                f"{name}, {len(texts):,} documents: {words / ours:,.0f} words/s against {words / theirs:,.0f}, "
                f"{theirs / ours:.1f} times{share}"
            )
    print(describe_peak_memory())


if __name__ == "__main__":
    main()
