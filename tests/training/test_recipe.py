import re
from pathlib import Path

import pytest

from anaphor.configuration.errors import AnaphorError
from anaphor.training.arguments import parse_arguments
from anaphor.training.recipe import PreTraining, Recipe, Source, load_recipe, shipped_recipes
from anaphor.training.tasks.registry import TASKS

RECIPE = """\
encoder: some/encoder
description: Für Müller
train: &corpora
  - corpus: a.conll
  - b.conll
dev: *corpora
head_learning_rate: 1e-4
config:
  proposal_threshold: 5e-2
stages:
  - epochs: 3
  - {epochs: 2, encoder_learning_rate: 2E-5}
"""
# For each field: what is typed, and what it must become.
TYPED = {
    "epochs": ("7", 7),
    "encoder_learning_rate": ("1e-5", 1e-5),
    "head_learning_rate": ("0.002", 0.002),
    "warmup": (".25", 0.25),
    "weight_decay": ("0", 0.0),
    "max_grad_norm": ("5", 5.0),
    "batch_size": ("3", 3),
    "gradient_accumulation_steps": ("4", 4),
    "freeze": ("encoder", "encoder"),
    "piece_tokens": ("null", None),
    "raw_text_share": ("1", 1.0),
    "lowercase_share": ("0.1", 0.1),
    "token_masking": ("0.2", 0.2),
    "max_examples": ("100", 100),
    "sampled_queries": ("0", 0),
    "questions": ("squad", "squad"),
    "compatibility": ("true", True),
    "argument_swapping": ("0.5", 0.5),
    "task": ("corefqa", "corefqa"),
    "encoder": ("other/encoder", "other/encoder"),
    "tokenizer": ("other/tokenizer", "other/tokenizer"),
    "model": ("my/model", "my/model"),
    "warm_start": ("my/model", "my/model"),
    "config": ("{head_dropout: 1e-1}", {"head_dropout": 0.1}),
    "lora_rank": ("8", 8),
    "lora_learning_rate": ("1e-3", 1e-3),
    "lora_layers": ("6", 6),
    "int8_products": ("true", True),
    "group_by_length": ("true", True),
    "tagger_words": ("5000", 5000),
    "scoring_runtime": ("onnx", "onnx"),
    "rehearsal": ("0.25", 0.25),
    "shared_rate": ("0.25", 0.25),
    "start_share": ("0.5", 0.5),
    "seed": ("11", 11),
    "train": ("[x.conll, {corpus: gum, documents: 5}]", [Source(corpus="x.conll"), Source(corpus="gum", documents=5)]),
    "dev": ("null", []),
    "test": ("litbank", [Source(corpus="litbank")]),
    "scheme": ("mine", "mine"),
    "pretraining": ("{masked_words: false}", PreTraining(masked_words=False)),
    "stages": ("[{epochs: 1}, {}]", [{"epochs": 1}, {}]),
    "gradient_checkpointing": ("true", True),
    "pronoun_swapping": ("0.5", 0.5),
    "name_hiding": ("0.25", 0.25),
    "batch_tokens": ("4000", 4000),
    "repeats": ("{litbank: 3}", {"litbank": 3}),
    "exclude": ("gap", [Source(corpus="gap")]),
    "teacher": ("owner/large", "owner/large"),
    "unlabelled": ("books", [Source(corpus="books")]),
    "loader_workers": ("2", 2),
    "save_steps": ("10", 10),
    "log_with": ("tensorboard", "tensorboard"),
    "weights": ("int8", "int8"),
    "scoring_dtype": ("bfloat16", "bfloat16"),
    "name": ("2024", "2024"),
    "description": ("Some words", "Some words"),
    "language": ("de", "de"),
    "license": ("mit", "mit"),
}


@pytest.fixture
def recipe_file(tmp_path):
    path = tmp_path / "recipe.yaml"
    path.write_text(RECIPE, encoding="utf-8")
    return path


def from_command_line(recipe, *words):
    arguments, overrides = parse_arguments(["--recipe", str(recipe), "--output-dir", "out", *words])
    return load_recipe(arguments.recipe, overrides)


@pytest.mark.parametrize("name", shipped_recipes())
def test_shipped_recipe_validates(name):
    own_data = re.search("^(train|extends):", shipped_recipes()[name].read_text(encoding="utf-8"), re.MULTILINE)
    given = {"teacher": "a", "unlabelled": "a.txt"} if name == "distil" else {"train": "a.conll"}
    recipe = load_recipe(name, {} if own_data else given)
    TASKS[recipe.task or "span"].model_class.config_class.check_settings(recipe.config)
    assert recipe.plan()


def test_the_control_reads_the_documents_of_erica_for_as_many_steps():
    erica, control = load_recipe("erica-small-en"), load_recipe("erica-masked-words")
    off = {"entity_discrimination": False, "relation_discrimination": False}
    assert control.pretraining == erica.pretraining.model_copy(update=off)
    assert (control.train, control.batch_size) == (erica.train, erica.batch_size)
    assert [stage.max_examples for stage in control.plan()] == [sum(stage.max_examples for stage in erica.plan())]


def test_a_recipe_extends_a_shipped_one(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("extends: lee-2018\nencoder: other/encoder\nconfig: {max_antecedents: 7}", encoding="utf-8")
    recipe, base = load_recipe(str(path)), load_recipe("lee-2018")
    assert recipe.config == base.config | {"max_antecedents": 7}
    assert (recipe.encoder, recipe.warm_start, recipe.train) == ("other/encoder", None, base.train)
    path.write_text("extends: lee-2019", encoding="utf-8")
    with pytest.raises(AnaphorError, match=r"mine.yaml: .*recipe to extend 'lee-2019'"):
        load_recipe(str(path))


def test_new_training_data_drops_the_repeats_of_the_old(tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_text("extends: span-base-en\ntrain: [litbank, a.conll]", encoding="utf-8")
    assert [stage.repeats for stage in load_recipe(str(path)).plan()] == [{"litbank": 2}, {"litbank": 1}]
    assert load_recipe("span-small-labelled", {"train": "a.conll"}).repeats == {}
    assert load_recipe("span-small-labelled", {"repeats": {"gap": 2}, "train": "a.conll"}).repeats == {"gap": 2}


@pytest.mark.parametrize("name", Recipe.model_fields)
def test_any_field_can_be_set(recipe_file, name):
    text, value = TYPED[name]
    partners = {"teacher": ["--unlabelled=a.txt"], "unlabelled": ["--teacher=a"], "lora_layers": ["--lora-rank=2"]}
    partners["start_share"] = ["--model=a"]
    partner = partners.get(name, [])
    for words in [f"--{name.replace('_', '-')}", text], [f"--{name}={text}"], ["--set", f"{name}={text}"]:
        assert getattr(from_command_line(recipe_file, *words, *partner), name) == value


def test_a_flag_holds_in_every_stage_and_set_reaches_one(recipe_file):
    assert [stage.epochs for stage in from_command_line(recipe_file, "--epochs", "9").plan()] == [9, 9]
    assert [stage.epochs for stage in from_command_line(recipe_file, "--set", "stages.1.epochs=9").plan()] == [3, 9]
    assert from_command_line("fine-tune", "--train-file", "a", "--set", "stages.0.epochs=9").plan()[0].epochs == 9
    assert from_command_line(recipe_file, "--gradient-checkpointing").gradient_checkpointing


def test_set_keeps_the_rest_of_the_config(recipe_file):
    recipe = from_command_line(recipe_file, "--set", "config.encoder_config.layer_norm_eps=1e-9")
    assert recipe.config == {"proposal_threshold": 0.05, "encoder_config": {"layer_norm_eps": 1e-9}}


def test_set_changes_one_source_and_not_its_alias(recipe_file):
    recipe = from_command_line(recipe_file, "--set", "train.0.documents=2", "--set", "train.1.documents=3")
    assert [source.documents for source in recipe.train + recipe.dev] == [2, 3, None, None]


def test_own_training_data_drops_the_recipes_dev_data(recipe_file):
    recipe = from_command_line(recipe_file, "--train-file", "x", "y")
    assert ([source.corpus for source in recipe.train], recipe.dev) == (["x", "y"], [])


def test_another_encoder_drops_the_recipes_tokenizer():
    start = ["ontonotes-large", "--train-file", "a"]
    assert from_command_line(*start, "--encoder", "roberta-large").tokenizer is None
    assert from_command_line(*start, "--tokenizer", "t", "--set", "encoder=e").tokenizer == "t"


@pytest.mark.parametrize(
    "content",
    [
        RECIPE.encode(),
        RECIPE.replace("\n", "\r\n").encode("utf-8-sig"),
        RECIPE.encode("utf-16"),
        RECIPE.replace(": ", ":\t").replace("\n", "\t\n").encode(),
    ],
    ids=["plain", "bom-crlf", "utf-16", "tabs-after-keys"],
)
def test_recipe_as_editors_save_it(recipe_file, content):
    recipe_file.write_bytes(content)
    recipe = load_recipe(str(recipe_file))
    assert (recipe.description, recipe.config) == ("Für Müller", {"proposal_threshold": 0.05})
    rates = [(stage.encoder_learning_rate, stage.head_learning_rate) for stage in recipe.plan()]
    assert rates == [(5e-5, 1e-4), (2e-5, 1e-4)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (RECIPE.replace("  proposal", "\tproposal").encode(), ":9: not valid YAML.*spaces, not tabs"),
        (RECIPE.encode("cp1252"), "must be UTF-8"),
        (f"{RECIPE}head_learning_rate: 1\n".encode(), ":13: .*'head_learning_rate' is given twice"),
        (RECIPE.replace("1e-4", "0,0001").encode(), "head_learning_rate: .*got '0,0001'"),
        (RECIPE.replace("1e-4", ".inf").encode(), "head_learning_rate: .*finite"),
        (RECIPE.replace("epochs: 2", "epochs: 0").encode(), "stages.1.epochs: .*greater than 0"),
        (f"{RECIPE}name: 2024-13-01\n".encode(), "not valid YAML: month"),
        (b"", "a recipe is a mapping"),
    ],
)
def test_unusable_recipe_names_the_cause(recipe_file, content, cause):
    recipe_file.write_bytes(content)
    with pytest.raises(AnaphorError, match=cause):
        load_recipe(str(recipe_file))


def test_docs_list_every_field_and_recipe():
    page = (Path(__file__).parents[2] / "docs" / "recipes.md").read_text(encoding="utf-8")
    rows = set(re.findall(r"[\w-]+", " ".join(re.findall(r"^\| (`.*?) \|", page, re.MULTILINE))))
    assert {*Recipe.model_fields, *Source.model_fields, *shipped_recipes()} - rows == set()
