import json
import shutil

import pytest
from huggingface_hub import HfApi
from transformers import AutoConfig, AutoModel, pipeline

from anaphor.pipelines.saving.code_files import CODE_FILE, old_code_among
from anaphor.pipelines.saving.endpoint import ENDPOINT_FILES
from anaphor.pipelines.saving.hub import push_folder

pytestmark = pytest.mark.filterwarnings("ignore:Use 'content=:DeprecationWarning")

USERS_OWN = {"modeling_mine.py", "pipelines_extra.py", "configuration_base_backup.py", "notes.txt"}
WITHOUT_CODE = {"README.md", "config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json"}
REPO = "marta/model"


@pytest.fixture
def old(format_1, tmp_path):
    folder = shutil.copytree(format_1 / "span", tmp_path / "old")
    assert len(list(folder.glob("*.py"))) == 94
    for name in USERS_OWN:
        (folder / name).write_text("mine", encoding="utf-8")
    return folder


def assert_renewed(files):
    assert set(files) - set(ENDPOINT_FILES) == {*WITHOUT_CODE, *USERS_OWN, CODE_FILE}
    config = json.loads(files["config.json"])
    named = [*config["auto_map"].values(), config["custom_pipelines"]["coreference"]["impl"]]
    assert {f"{name.partition('.')[0]}.py" for name in named} == {CODE_FILE}


@pytest.mark.parametrize(
    "load", [AutoConfig.from_pretrained, AutoModel.from_pretrained, lambda old: pipeline(model=old)]
)
def test_saving_removes_the_old_code_and_nothing_else(load, old):
    load(str(old)).save_pretrained(old)
    assert_renewed({path.name: path.read_bytes() for path in old.iterdir()})


@pytest.mark.parametrize(
    "push",
    [
        lambda old: push_folder(old, REPO),
        lambda old: AutoModel.from_pretrained(old).push_to_hub(REPO),
        lambda old: AutoConfig.from_pretrained(old).push_to_hub(REPO),
        lambda old: AutoConfig.from_pretrained(old).save_pretrained(old / "new", push_to_hub=True, repo_id=REPO),
    ],
    ids=["folder", "model", "config", "saving a config"],
)
def test_pushing_removes_the_old_code_and_nothing_else(push, old, hub):
    HfApi().create_repo(REPO)
    hub.repos[REPO].files().update({path.name: path.read_bytes() for path in old.iterdir()})
    push(old)
    assert_renewed(hub.repos[REPO].files())
    assert len(list(old.glob("*.py"))) == 94 + 3


def test_a_users_file_with_an_old_name_stays_where_anaphor_wrote_none():
    assert old_code_among(["modeling_base.py", CODE_FILE]) == []


def test_a_folder_without_a_card_is_pushed_with_a_plain_one(old, hub):
    (old / "README.md").unlink()
    push_folder(old, REPO)
    card = hub.repos[REPO].files()["README.md"].decode()
    assert "pipeline_tag: token-classification" in card and f'model = "{REPO}"' in card
    assert not (old / "README.md").exists()
