"""What importing does, seen from fresh processes. Those that reach torch cost seconds each, so they are few.

All other tests import transformers before anaphor, and so cover that order.
"""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from transformers import pipeline

import anaphor
from anaphor.cli import main
from tests import toy

HEAVY = {"torch", "transformers", "datasets", "evaluate", "onnxruntime", "scipy"}
# Stands in for transformers and for `register`, which is to find our models whole.
STAND_INS = {
    "transformers.py": "",
    "own/model.py": "import transformers\nclass Model: ...",
    "own/pipeline.py": "from .model import Model\nclass Pipeline: ...",
    "own/registration.py": "from .pipeline import Pipeline\ndef register(): print('registered')",
    "own/script.py": "from .pipeline import Pipeline\nprint('ready')",
    "own/broken.py": "import a_library_that_is_absent",
}
USE_STAND_INS = "import anaphor; anaphor.__path__.insert(0, 'own')"


def run_python(code, folder, *arguments):
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    command = [sys.executable, "-c", code, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done


def test_importing_loads_nothing_heavy_prints_nothing_and_turns_telemetry_off(tmp_path):
    code = f"""
import os, sys, anaphor
assert set(anaphor.__all__) <= set(dir(anaphor))
anaphor.AnaphorError, anaphor.Document, anaphor.show
assert not {HEAVY} & set(sys.modules), {HEAVY} & set(sys.modules)
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    done = run_python(code, tmp_path)
    assert done.stdout + done.stderr == ""


def test_every_export_loads_and_no_other_name_does():
    names = {}
    exec("from anaphor import *", names)
    assert all(names[name].__name__ == name for name in anaphor.__all__)
    assert set(anaphor._MODULES) == set(anaphor.__all__)
    with pytest.raises(AttributeError, match="no attribute 'pipline'"):
        anaphor.pipline  # noqa: B018


@pytest.mark.parametrize(
    "code",
    [
        "import transformers; print('ready')",
        "import anaphor.model; print('ready'); import anaphor.pipeline",
        "import anaphor.pipeline; print('ready')",
        "import anaphor.registration; print('ready')",
        "import runpy; runpy.run_module('anaphor.script', run_name='__main__', alter_sys=True)",
        "import importlib.util; importlib.util.find_spec('anaphor.model'); import transformers; print('ready')",
        "try: import anaphor.broken\nexcept ImportError: import transformers; print('ready')",
    ],
    ids=["transformers", "a-model", "a-pipeline", "registration", "python-m", "only-looked-for", "after-a-failure"],
)
def test_whatever_brings_transformers_it_registers_once_and_in_time(code, tmp_path):
    (tmp_path / "own").mkdir()
    for name, source in STAND_INS.items():
        (tmp_path / name).write_text(source)
    assert run_python(f"{USE_STAND_INS}\n{code}", tmp_path).stdout.split() == ["registered", "ready"]


def test_a_worker_that_only_unpickles_a_pipeline_can_run_it_and_make_another(toy_model, tmp_path):
    """As a spawned worker does. Unpickling imports a submodule first, and that is what imports transformers."""
    text = "Marta met Ravi. She lost her key."
    coref = pipeline("coreference", model=str(toy_model), runtime="torch", device="cpu")
    Path(tmp_path, "job.pickle").write_bytes(pickle.dumps((coref, text, coref(text))))
    code = """
import pickle, sys
coref, text, result = pickle.load(open("job.pickle", "rb"))
assert coref(text) == result
from transformers import AutoConfig, AutoModel, pipeline
assert type(AutoConfig.from_pretrained(sys.argv[1])) is type(coref.model.config)
assert type(AutoModel.from_pretrained(sys.argv[1])) is type(coref.model)
assert type(pipeline("coreference", model=sys.argv[1], device="cpu")) is type(coref)
"""
    run_python(code, tmp_path, toy_model)


def modules_after(commands, folder):
    """Those that a fresh process holds after these command lines, which must all succeed."""
    code = """
import sys
from anaphor.cli import main
for command in sys.argv[1:]:
    try:
        status = main(command.split())
    except SystemExit as stop:
        status = stop.code
    assert status == 0, command
print(*sys.modules, file=open("modules.txt", "w"))
"""
    assert run_python(code, folder, *commands).stderr == ""
    return set((folder / "modules.txt").read_text().split())


def test_help_imports_nothing_heavy(tmp_path):
    helps = [
        f"{command} --help" for command in ("", "predict", "serve", "export", "score", "evaluate", "push", "label")
    ]
    assert modules_after([*helps, "--version"], tmp_path) & {*HEAVY, "pyarrow", "anaphor.training"} == set()


def test_scoring_imports_only_scipy(tmp_path):
    (tmp_path / "key.conll").write_text("Al (1)\nhe (1)\n")
    assert modules_after(["score key.conll key.conll"], tmp_path) & HEAVY == {"scipy"}


def test_predicting_imports_nothing_from_training_and_prints_no_library_s_notes(toy_model, tmp_path):
    (tmp_path / "key.conll").write_text("Marta (1)\nleft -\n")
    (tmp_path / "model").symlink_to(toy_model)
    command = "predict key.conll --model ./model --runtime torch --output out.conll"
    assert "anaphor.training" not in modules_after([command], tmp_path)


def test_a_second_run_of_predict_or_serve_imports_no_torch(toy_model, tmp_path):
    (tmp_path / "model").symlink_to(toy_model)
    (tmp_path / "a.txt").write_text(toy.TEXTS[0])
    first = ["predict", str(tmp_path / "a.txt"), "--model", str(toy_model), "--device", "cpu", "--resolve"]
    assert main([*first, "--output", str(tmp_path / "first.jsonl")]) == 0
    second = f"predict {tmp_path / 'a.txt'} --model ./model --device cpu --resolve --output second.jsonl"
    assert modules_after([second], tmp_path) & {*HEAVY, "onnx", "pyarrow"} == {"onnxruntime"}
    assert (tmp_path / "second.jsonl").read_text() == (tmp_path / "first.jsonl").read_text()
    pytest.importorskip("fastapi")
    code = """
import sys
from anaphor.cli import main
from anaphor.serving import server
server.run_until_stopped = lambda app, listener: print(*sys.modules)
sys.exit(main("serve --model ./model --device cpu --port 0".split()))
"""
    assert set(run_python(code, tmp_path).stdout.split()) & {*HEAVY, "onnx", "pyarrow"} == {"onnxruntime"}


def test_spacy_finds_the_component_without_importing_transformers(tmp_path):
    pytest.importorskip("spacy")
    code = """
import sys
sys.modules["torch"] = None  # spaCy does without it, and starts sooner
import spacy
assert spacy.blank("en").has_factory("anaphor")
assert "transformers" not in sys.modules
"""
    run_python(code, tmp_path)


def test_without_torch_transformers_still_imports_and_a_command_names_what_it_lacks(tmp_path):
    code = """
import sys
sys.modules["torch"] = sys.modules["conllu"] = None
import anaphor, transformers
from anaphor.cli import main
assert main(["score", "a.conllu", "b.conllu"]) == 1
"""
    assert run_python(code, tmp_path).stderr.endswith("needs the module conllu, which is not installed\n")
