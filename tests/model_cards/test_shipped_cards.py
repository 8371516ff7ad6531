"""The example on each shipped card is the generated one, and it finds something."""

import ast
import json
import re

import pytest
from huggingface_hub import ModelCard, try_to_load_from_cache

from anaphor.checkpoints import SHIPPED, shipped_names
from anaphor.checkpoints.adapters import encoder_of
from anaphor.model_cards.uses import use_of
from anaphor.pipelines.saving.requirements import INSTALL_COMMAND
from tests.anaphor.test_shipped import merged


def example_of(name):
    card = (SHIPPED / name / "README.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)\n```", card, re.DOTALL)
    return code


def generated_use(name):
    return use_of(json.loads((SHIPPED / name / "config.json").read_bytes())["architectures"][0])


def links_a_pronoun(printed):
    clusters = ast.literal_eval(printed)["clusters"]
    return ["Marta", "her", "She"] in [[mention["text"] for mention in cluster["mentions"]] for cluster in clusters]


def links_two_reports(printed):
    first, second = (
        {cluster["representative"]: cluster["id"] for cluster in result["clusters"]}
        for result in ast.literal_eval(printed)
    )
    return first["earthquake"] == second["quake"]


def finds_a_birthplace(printed):
    return "place of birth" in [relation["label"] for relation in ast.literal_eval(printed)["relations"]]


def gives_two_vectors(printed):
    return printed.startswith("torch.Size([2, ")


CHECKS = {
    "coreference-resolution": links_a_pronoun,
    "event-coreference": links_two_reports,
    "relation-extraction": finds_a_birthplace,
    "feature-extraction": gives_two_vectors,
}


@pytest.mark.parametrize("name", shipped_names())
def test_the_example_is_the_generated_one(name):
    assert example_of(name) == generated_use(name).code


@pytest.mark.parametrize("name", shipped_names())
def test_a_card_names_its_task_and_the_floors_of_the_package(name):
    card = ModelCard.load(SHIPPED / name / "README.md")
    assert card.data.pipeline_tag == generated_use(name).pipeline_tag
    assert f"`{INSTALL_COMMAND}`" in card.text


@pytest.mark.parametrize("name", shipped_names())
def test_the_example_finds_something(name, capsys):
    if name == "span-large-en":
        encoder = encoder_of(SHIPPED / name)
        if not try_to_load_from_cache(encoder.name, "model.safetensors", revision=encoder.revision):
            pytest.skip("its encoder is too large to download for a test")
    code = example_of(name).replace('"PATH_OR_REPO_ID"', repr(merged(name)))
    code = code.replace(", trust_remote_code=True", "")  # as the card says to do where anaphor is installed
    capsys.readouterr()
    exec(code, {})
    assert CHECKS[generated_use(name).tag](capsys.readouterr().out)
