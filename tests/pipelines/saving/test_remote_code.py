import ast
import json
import re
import sys
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.utils import canonicalize_name
from safetensors.torch import load_file
from transformers import pipeline
from transformers.dynamic_module_utils import get_imports, get_relative_imports

from anaphor.pipelines.families import FAMILIES
from anaphor.pipelines.saving.code_files import CODE_FILE
from anaphor.pipelines.saving.hub import push_folder
from anaphor.pipelines.saving.requirements import INSTALL_COMMAND
from anaphor.registration import code_of
from tests import bare, toy

SCRIPT = Path(__file__).parent / "bare_load.py"


def code_in(folder):
    return {path.name: path.read_text(encoding="utf-8") for path in folder.glob("*.py")}


@pytest.mark.parametrize(
    ("weights", "place", "family"),
    [("toy_model", "repo", "SpanCoref"), ("int8_model", "folder", "SpanCoref"), ("toy_corefqa", "folder", "CorefQA")],
)
def test_a_checkpoint_runs_and_saves_without_anaphor(weights, place, family, request, hub, tmp_path, tmp_path_factory):
    folder = request.getfixturevalue(weights)
    assert any(name.endswith("_int8") for name in load_file(folder / "model.safetensors")) == (weights == "int8_model")
    # The bare Python has no ONNX Runtime, whose rounding differs.
    expected = pipeline("coreference", model=str(folder), device="cpu", runtime="torch")(toy.TEXTS)
    assert [mention["text"] for mention in expected[0]["clusters"][0]["mentions"]] == ["Marta", "She", "her"]
    arguments = [folder, tmp_path, *toy.TEXTS]
    if place == "repo":
        push_folder(folder, "marta/my-model.v1", private=True, revision="trial")
        arguments = ["marta/my-model.v1", *arguments[1:], "--revision", "trial", "--push", "marta/copy"]

    printed = json.loads(bare.run_python(tmp_path_factory.mktemp("site"), SCRIPT, *arguments, cwd=tmp_path))

    assert printed["results"] == dict.fromkeys(["loaded", "model saved again", "pipeline saved again"], expected)
    assert all(name.startswith("transformers_modules.") for name in printed["classes"])
    names = [name.rpartition(".")[2] for name in printed["classes"]]
    assert names == [f"{family}Config", f"{family}Model", "CoreferencePipeline"]
    for saved in (tmp_path / "model", tmp_path / "pipeline"):
        assert code_in(saved) == code_in(folder) and list(code_in(saved)) == [CODE_FILE]
        assert "model-index" in (saved / "README.md").read_text(encoding="utf-8")
        assert pipeline("coreference", model=str(saved), device="cpu", runtime="torch")(toy.TEXTS) == expected
    if place == "repo":
        assert set(hub.repos["marta/copy"].files()) == set(hub.repos["marta/my-model.v1"].files("trial"))
        assert pipeline("coreference", model="marta/copy", device="cpu", runtime="torch")(toy.TEXTS) == expected


def test_the_code_imports_only_what_transformers_and_torch_require():
    required = {canonicalize_name(each.name) for name in ("torch", "transformers") for each in bare.requirements(name)}
    required.add("markdown-it-py")  # by way of typer and rich; the bare Python shows that it is there
    allowed = {"torch", "transformers", *sys.stdlib_module_names} | {
        module for module, owners in packages_distributions().items() if required & set(map(canonicalize_name, owners))
    }
    assert "regex" in allowed and not allowed & {"accelerate", "anaphor", "datasets", "peft", "scipy"}
    for node in (node for family in FAMILIES for node in ast.walk(ast.parse(code_of(family)))):
        if isinstance(node, ast.ImportFrom):
            assert not node.level and node.module.split(".")[0] in allowed
        elif isinstance(node, ast.Import):
            assert {alias.name.split(".")[0] for alias in node.names} <= allowed


@pytest.mark.parametrize("family", FAMILIES)
def test_the_code_holds_one_family(family):
    code = code_of(family)
    classes = set(re.findall(r"^class (\w+)", code, re.MULTILINE))
    for other in FAMILIES:
        names = {other.__name__, *other.model_classes.values()}
        assert classes & names == (names if issubclass(family, other) else set())
    families = set(re.findall(r"^# modeling/(span|corefqa|erica|events)/", code, re.MULTILINE))
    assert len(families) == sum(issubclass(family, other) for other in FAMILIES)  # CorefQA builds on the span model


@pytest.mark.parametrize(
    ("library", "version"), [("transformers", "4.57.1"), ("transformers", "5.3.0"), ("torch", "2.4.1+cpu")]
)
def test_an_old_library_is_named_before_anything_else_can_fail(library, version, tmp_path, monkeypatch):
    path = tmp_path / CODE_FILE
    path.write_text(code_of(FAMILIES[0]), encoding="utf-8")
    # What transformers tries to import before it runs the file.
    assert set(get_imports(path)) - sys.stdlib_module_names == {"packaging"} and not get_relative_imports(path)
    monkeypatch.setattr("importlib.metadata.version", lambda name: version if name == library else "99.0.dev0")
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(ImportError) as raised:
        exec(code_of(FAMILIES[0]), {})
    assert re.fullmatch(
        rf"this model needs {library}>=[\d.]+, not {re.escape(version)}: {INSTALL_COMMAND}", str(raised.value)
    )
