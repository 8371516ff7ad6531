"""What a user without anaphor meets, with an empty cache."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from anaphor.pipelines.saving.code_files import CODE_FILE
from anaphor.pipelines.saving.hub import push_folder
from tests import bare, hub_server, toy

pytestmark = pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning")


@pytest.fixture(scope="module")
def loads(format_1, tmp_path_factory):
    """Gives each step's outcomes by its name, and the Hub's requests. One Python serves all, as it is slow to start."""
    steps = {
        "failed": [{"model": "marta/flaky"}],
        "retried": [{"model": "marta/flaky"}],
        "together": [{"model": "marta/shared"}] * 2,
        "old": [{"model": str(format_1 / "span")}],
        "old_events": [
            {"model": "marta/shared", "cross_document": True, "cross_document_model": str(format_1 / "events")}
        ],
    }
    with pytest.MonkeyPatch.context() as patch, hub_server.Hub() as hub:
        hub.redirect_clients(patch, tmp_path_factory.mktemp("hf-home"))
        for repo_id in ("marta/flaky", "marta/shared"):
            push_folder(format_1 / "span", repo_id)
        hub.requests.clear()
        hub.fail_once.add(("GET", "marta/flaky", CODE_FILE))
        arguments = [Path(__file__).with_name("first_loads.py"), toy.TEXTS[0], *map(json.dumps, steps.values())]
        printed = bare.run_python(tmp_path_factory.mktemp("site"), *arguments, cwd=format_1)
    return SimpleNamespace(requests=hub.requests, **dict(zip(steps, json.loads(printed), strict=True)))


@pytest.fixture(scope="module")
def phrases(format_1):
    clusters = json.loads((format_1 / "results.json").read_bytes())["span"][0]["clusters"]
    assert clusters
    return [[mention["text"] for mention in cluster["mentions"]] for cluster in clusters]


def test_a_first_load_fetches_one_file_of_code_and_warns_once(loads):
    (outcome,) = loads.retried
    (warning,) = outcome["warnings"]  # transformers gives it for any remote code
    assert CODE_FILE in warning
    requests = [(method, str(name)) for method, repo_id, name in loads.requests if repo_id == "marta/flaky"]
    assert {name for _, name in requests if name.endswith(".py")} == {CODE_FILE}
    assert len(requests) < 30  # with those of the load that failed


def test_a_load_works_after_one_that_a_request_failed_in(loads, phrases):
    assert "403" in loads.failed[0]["error"]
    assert loads.retried[0]["phrases"] == phrases


def test_two_processes_may_load_at_once(loads, phrases):
    assert [outcome.get("phrases") for outcome in loads.together] == [phrases] * 2, loads.together


def test_a_checkpoint_of_format_1_runs_by_its_own_code(loads, phrases):
    assert loads.old[0]["phrases"] == phrases


def test_an_event_model_with_old_code_is_told_how_to_upgrade(loads):
    error = loads.old_events[0]["error"]
    assert ".save_pretrained(folder)" in error and "\n" not in error
