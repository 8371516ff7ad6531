"""ONNX Runtime never starts here with its telemetry on, even if the package stops turning it off."""

import os
import shutil
import subprocess
import sys
from importlib.machinery import ModuleSpec
from unittest.mock import MagicMock

import pytest

from anaphor.pipelines.runtimes.sessions import Session

GUARD = """
import os, sys

def guard(event, arguments):
    is_runtime = event == "import" and arguments[0].startswith("onnxruntime")
    if event == "socket.getaddrinfo" or (is_runtime and os.environ.get("ORT_DISABLE_TELEMETRY") != "1"):
        print("stopped before", event, arguments[0], file=sys.stderr, flush=True)
        os._exit(1)

sys.addaudithook(guard)
"""
INSTALLED = """
import anaphor, transformers
coref = transformers.pipeline("coreference", model=anaphor.checkpoint("span-small-en"), device="cpu")
"""
REMOTE = """
import transformers
coref = transformers.pipeline("coreference", model=sys.argv[1], device="cpu", trust_remote_code=True)
assert "anaphor" not in sys.modules
"""
RUN = """
assert coref("Marta met Ravi. She lost her key.")["clusters"]
assert "onnxruntime" in sys.modules
"""


def without_network():
    """The start of a command, where the system allows it: a later ONNX Runtime might ignore its own switch."""
    prefix = ["unshare", "--map-root-user", "--net"]
    is_allowed = shutil.which("unshare") and subprocess.run([*prefix, "true"], capture_output=True).returncode == 0
    return prefix if is_allowed else []


@pytest.mark.parametrize(("load", "cache_name"), [(INSTALLED, "anaphor"), (REMOTE, "modules")], ids=["own", "remote"])
def test_a_run_leaves_nothing_in_a_fresh_home_but_its_own_cache(load, cache_name, toy_model, tmp_path):
    command = [*without_network(), sys.executable, "-c", GUARD + load + RUN, str(toy_model)]
    # No variable is inherited that would move a cache out of the home, or turn telemetry off for us.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "OMP_NUM_THREADS": "1"}
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    cache = tmp_path / ".cache" / "huggingface" / cache_name
    assert {path for path in tmp_path.rglob("*") if cache not in path.parents} == {cache, *cache.parents[:2]}


@pytest.mark.parametrize(("setting", "first_call"), [("1", "disable_telemetry_events"), ("0", "SessionOptions")])
def test_a_runtime_that_was_imported_first_is_silenced_unless_the_user_opts_in(setting, first_call, monkeypatch):
    runtime = MagicMock(__spec__=ModuleSpec("onnxruntime", None))
    monkeypatch.setitem(sys.modules, "onnxruntime", runtime)
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", setting)
    Session(b"")
    assert runtime.method_calls[0][0] == first_call
