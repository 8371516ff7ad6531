import json
from pathlib import Path

import pytest
from transformers import AutoModel, pipeline

from anaphor.pipelines.saving.endpoint import ENDPOINT_FILES
from anaphor.pipelines.saving.hub import push_folder
from anaphor.pipelines.saving.requirements import LIBRARIES
from tests import bare, toy

pytestmark = pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning")

SCRIPT = Path(__file__).parent / "bare_handler.py"
REPO = "marta/model"


def test_the_handler_of_each_family_runs_without_anaphor(format_1, hub, tmp_path, tmp_path_factory):
    related = {"text": toy.TEXTS[0], "entities": [[[0, 5]], [[10, 14]]]}
    cases = {
        "span": (toy.TEXTS, {"resolve": True, "singletons": True}),
        "corefqa": (toy.TEXTS[0], {"singletons": True}),
        "events": (toy.TEXTS, {"cross_document": True, "singletons": True}),
        "erica": (related, {"threshold": 0}),
    }
    requests = {}
    expected = {}
    for family, (inputs, options) in cases.items():
        push_folder(format_1 / family, f"marta/{family}")
        (tmp_path / family).mkdir()
        for name, content in hub.repos[f"marta/{family}"].files().items():
            (tmp_path / family / name).write_bytes(content)
        exact = {"runtime": "torch"} if family in ("span", "corefqa") else {}
        expected[family] = pipeline(model=str(tmp_path / family), device="cpu", **exact)(inputs, **options)
        requests[family] = [
            {"inputs": inputs, "parameters": options},
            {"inputs": inputs, "parameters": {"cross_document": True, "cross_document_model": "events"}},
            {"inputs": inputs, "model": "events"},
        ]

    printed = bare.run_python(tmp_path_factory.mktemp("site"), SCRIPT, json.dumps(requests), cwd=tmp_path)

    for family in cases:
        result, with_option, with_field = json.loads(printed)[family]
        assert result == expected[family]
        assert with_option.startswith("a request cannot set 'cross_document") and with_field.startswith("a request is")
    assert (tmp_path / "span" / "requirements.txt").read_text(encoding="utf-8").splitlines() == LIBRARIES


def test_a_push_keeps_a_handler_that_is_there(format_1, hub):
    push_folder(format_1 / "span", REPO)
    hub.repos[REPO].files()["handler.py"] = b"# edited"
    push_folder(format_1 / "span", REPO)
    assert hub.repos[REPO].files()["handler.py"] == b"# edited"


def test_a_model_without_a_pipeline_gets_no_handler(format_1, hub):
    AutoModel.from_pretrained(format_1 / "erica").push_to_hub(REPO)
    assert hub.repos[REPO].files().keys().isdisjoint(ENDPOINT_FILES)
