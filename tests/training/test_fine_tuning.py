import json
import shutil
from dataclasses import replace

import pytest
import torch
from datasets import DatasetDict
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from transformers import AutoModel, AutoTokenizer, pipeline

import anaphor
from anaphor.pipelines.runtimes.tensors import as_tensors
from anaphor.training.corpora import read_documents, write_documents
from anaphor.training.corpora.hub import to_dataset
from anaphor.training.recipe import load_recipe
from anaphor.training.tasks.span import SpanTask
from anaphor.training.trainable import add_lora, build_optimizer
from tests import toy
from tests.training import runs


def config(folder):
    return json.loads((folder / "config.json").read_text(encoding="utf-8"))


def encoder_changes(folder, encoder):
    before = {f"encoder.{name}": tensor for name, tensor in runs.weights(encoder).items() if "pooler" not in name}
    return runs.differing(before, {name: t for name, t in runs.weights(folder).items() if name.startswith("encoder.")})


@pytest.fixture(scope="module")
def stories(toy_recipe):
    return read_documents(toy_recipe.with_name("train.jsonl"))


@pytest.fixture(scope="module")
def plain_run(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("plain")
    assert train(folder, *runs.FEW) == 0
    return folder


@pytest.mark.parametrize("form", ["conll", "conllu", "jsonl", "label-studio", "brat", "dataset"])
def test_each_format_adapts_a_trained_model(train, toy_model, stories, tmp_path, form):
    name = {"dataset": "dataset", "label-studio": "{}.json", "brat": "{}"}.get(form, f"{{}}.{form}")
    files = {split: tmp_path / name.format(split) for split in ("train", "dev")}
    if form == "dataset":
        DatasetDict(train=to_dataset(stories[:3]), validation=to_dataset(stories[3:5])).save_to_disk(files["train"])
    else:
        write_documents(stories[:3], files["train"], form)
        write_documents(stories[3:5], files["dev"], form)
    data = ["--train-file", files["train"], "--dev-file", files["dev"]]
    assert train(tmp_path / "out", "--recipe", "fine-tune", "--model", toy_model, "--epochs", 1, *data) == 0
    progress = runs.progress(tmp_path / "out")
    assert progress["steps"] == 3
    assert progress["best_score"] > 0.9
    assert runs.differing(runs.weights(tmp_path / "out"), runs.weights(toy_model))
    assert runs.clusters(tmp_path / "out") == runs.LEARNED


def test_without_dev_data_a_tenth_is_held_out(train, tmp_path, capsys):
    assert train(tmp_path, "--dev", "null", "--set", "train.0.documents=11") == 0
    assert runs.progress(tmp_path)["steps"] == 9
    assert "train.jsonl held-out: CoNLL F1" in capsys.readouterr().out


def test_a_new_scheme_becomes_the_default_and_the_old_one_stays(train, toy_model, tmp_path):
    rates = ["--encoder-learning-rate", 1e-4, "--head-learning-rate", 1e-4]
    assert train(tmp_path, "--model", toy_model, "--scheme", "mine", *runs.FEW, *rates) == 0
    assert config(tmp_path)["schemes"] == ["mine", "custom"]
    old, new = runs.weights(toy_model), runs.weights(tmp_path)
    assert torch.equal(new["scheme_heads.1.embedding"], old["scheme_heads.0.embedding"])
    assert not torch.equal(new["scheme_heads.0.embedding"], old["scheme_heads.0.embedding"])
    assert runs.clusters(tmp_path, scheme="mine") == runs.clusters(tmp_path, scheme="custom") == runs.LEARNED


def test_from_int8_weights(train, toy_model, tmp_path):
    rates = ["--encoder-learning-rate", 1e-5, "--head-learning-rate", 1e-5]
    assert train(tmp_path / "small", "--model", toy_model, "--weights", "int8", *runs.FEW, *rates) == 0
    assert torch.int8 in {tensor.dtype for tensor in runs.weights(tmp_path / "small").values()}
    change = ["--set", "config.encoder_config.hidden_dropout_prob=0.0"]
    assert train(tmp_path / "out", "--model", tmp_path / "small", *runs.FEW, *rates, *change) == 0
    torch.testing.assert_close(runs.weights(tmp_path / "out"), runs.weights(toy_model), atol=0.01, rtol=0)
    assert config(tmp_path / "out")["encoder_config"]["hidden_dropout_prob"] == 0
    assert runs.clusters(tmp_path / "out") == runs.LEARNED


@pytest.mark.parametrize("architecture", toy.ARCHITECTURES)
@pytest.mark.parametrize("lora_rank", [0, 2])
def test_from_a_bare_encoder(train, tiny_encoder, tmp_path, architecture, lora_rank):
    encoder = tiny_encoder(architecture)
    assert train(tmp_path, "--encoder", encoder, "--lora-rank", lora_rank, *runs.FEW) == 0
    _, loading = AutoModel.from_pretrained(tmp_path, output_loading_info=True)
    assert not loading["missing_keys"] and not loading["unexpected_keys"]
    modules = AutoModel.from_pretrained(encoder).named_modules(prefix="encoder")
    linear = {f"{name}.weight" for name, each in modules if isinstance(each, torch.nn.Linear) and "pooler" not in name}
    changed = encoder_changes(tmp_path, encoder)
    assert changed == linear if lora_rank else changed > linear


def test_an_adapter_merges_to_the_checkpoint_beside_it(train, tmp_path):
    assert train(tmp_path, "--lora-rank", 2, "--weights", "adapter", *runs.FEW) == 0
    merged = AutoModel.from_pretrained(anaphor.checkpoint(tmp_path / "adapter"))
    assert not runs.differing(merged.state_dict(), runs.weights(tmp_path))


def test_an_adapter_in_int8_over_the_top_layer_alone(train, tmp_path):
    encoder = toy.write_encoder(tmp_path / "encoder", layers=2)
    run = tmp_path / "run"
    options = ["--lora-rank", 8, "--lora-layers", 1, "--weights", "int8-adapter", "--scoring-runtime", "onnx"]
    assert train(run, "--encoder", encoder, *options, *runs.FEW) == 0
    assert {name.split(".")[3] for name in encoder_changes(run, encoder)} == {"1"}
    assert not runs.weights(run)["reader.mark_embeddings"].any()
    for file in (run / "adapter").glob("*.safetensors"):
        assert torch.int8 in {tensor.dtype for tensor in load_file(file).values()}
    merged = AutoModel.from_pretrained(anaphor.checkpoint(run / "adapter"))
    assert not runs.differing(merged.state_dict(), runs.weights(run))
    state = load_file(max((run / "training-state").glob("step-*")) / "model.safetensors")
    name = "linker.mention_encoder.projection.0.weight"
    assert 0 < (merged.get_parameter(name) - state[name]).abs().max() < state[name].abs().max() / 127


def test_a_standardizer_starts_from_the_data(train, tmp_path):
    still = ["--encoder-learning-rate", 0, "--head-learning-rate", 0]
    assert train(tmp_path, "--set", "config.standardizes_tokens=true", *still) == 0
    coref = pipeline("coreference", model=str(tmp_path), device="cpu")
    stories = [coref.featurizer.encode(anaphor.Document.from_text(toy.story(seed)["text"])) for seed in range(24)]
    batch = as_tensors(coref.featurizer.collate(stories))
    tokens = coref.model.read(batch)[batch.first_tokens]
    assert tokens.mean(0).abs().max() < 0.01 and (tokens.std(0) - 1).abs().max() < 0.01


def test_each_stage_has_its_own_lora_rate(toy_model):
    recipe = load_recipe("fine-tune", {"train": "a", "lora_rank": 2, "stages": [{}, {"lora_learning_rate": 1e-5}]})
    model = AutoModel.from_pretrained(toy_model)
    add_lora(model, recipe.lora_rank)
    for stage, rate in zip(recipe.plan(), [recipe.lora_learning_rate, 1e-5], strict=True):
        groups = build_optimizer(model, recipe, stage).param_groups
        assert {group["peak_lr"] for group in groups} == {rate, stage.head_learning_rate}


@pytest.mark.parametrize(("rehearsal", "share"), [(0.5, 0.25), (0, 1)])
def test_rehearsal_slows_all_but_the_schemes_own_weights(toy_model, rehearsal, share):
    recipe = load_recipe("fine-tune", {"task": "span", "train": "a", "rehearsal": rehearsal, "shared_rate": 0.25})
    model = AutoModel.from_pretrained(toy_model)
    groups = build_optimizer(model, recipe, recipe.plan()[0]).param_groups

    def rates(module):
        own = set(module.parameters())
        return {group["peak_lr"] for group in groups if own.intersection(group["params"])}

    assert rates(model.scheme_heads) == {recipe.head_learning_rate}
    assert rates(model.linker) == {share * recipe.head_learning_rate}
    assert rates(model.encoder) == {share * recipe.encoder_learning_rate}


def test_a_finished_run_is_mixed_with_its_start(train, toy_model, tmp_path):
    options = ["--model", toy_model, "--config", "{}", *runs.FEW]
    assert train(tmp_path, *options) == 0
    start, end = runs.weights(toy_model), {name: each.clone() for name, each in runs.weights(tmp_path).items()}
    assert runs.differing(start, end)
    assert train(tmp_path, *options, "--start-share", 0.25) == 0
    torch.testing.assert_close(runs.weights(tmp_path), {name: 0.25 * start[name] + 0.75 * end[name] for name in end})


def test_frozen_embeddings(train, tiny_encoder, plain_run, tmp_path):
    assert train(tmp_path, "--freeze", "embeddings", *runs.FEW) == 0
    spared = encoder_changes(plain_run, tiny_encoder()) - encoder_changes(tmp_path, tiny_encoder())
    assert spared == {"encoder.embeddings.word_embeddings.weight"}


@pytest.mark.parametrize("options", [[], ["--lora-rank", 2]], ids=["whole", "lora"])
def test_gradient_checkpointing_changes_no_weight(train, tmp_path, monkeypatch, options):
    assert train(tmp_path / "without", *runs.FEW, *options) == 0
    calls, checkpoint = [], torch.utils.checkpoint.checkpoint
    spy = lambda *args, **kwargs: calls.append(1) or checkpoint(*args, **kwargs)  # noqa: E731
    monkeypatch.setattr("transformers.modeling_utils.checkpoint", spy)
    assert train(tmp_path / "with", *runs.FEW, *options, "--gradient-checkpointing") == 0
    assert len(calls) >= 4
    assert not runs.differing(runs.weights(tmp_path / "with"), runs.weights(tmp_path / "without"))


def test_accumulating_is_like_a_larger_batch(train, tmp_path):
    no_dropout = "config.encoder_config={hidden_dropout_prob: 0.0, attention_probs_dropout_prob: 0.0}"
    options = [*runs.FEW, "--set", no_dropout, "--set", "config.head_dropout=0", "--warmup", 0]
    assert train(tmp_path / "batch", *options, "--batch-size", 4) == 0
    assert train(tmp_path / "accumulated", *options, "--batch-size", 2, "--gradient-accumulation-steps", 2) == 0
    # After one step, Adam's first moment is a multiple of the gradient.
    batch, accumulated = (
        torch.load(tmp_path / name / "training-state/step-000000001/optimizer.bin")["state"]
        for name in ("batch", "accumulated")
    )
    torch.testing.assert_close(accumulated, batch, atol=1e-6, rtol=1e-3)


def test_the_last_batches_make_a_step_of_their_own(train, tmp_path):
    assert train(tmp_path, *runs.FEW, "--gradient-accumulation-steps", 3, "--epochs", 2) == 0
    assert [epoch["steps"] for epoch in runs.progress(tmp_path)["history"]] == [2, 4]


def test_bf16_holds_in_every_stage_and_float32_is_saved(train, tmp_path, monkeypatch):
    monkeypatch.setenv("ACCELERATE_MIXED_PRECISION", "bf16")
    seen = set()

    def note(module, _, output):
        if isinstance(module, torch.nn.Linear) and module.training:
            seen.add(output.dtype)

    with torch.nn.modules.module.register_module_forward_hook(note):
        assert train(tmp_path, *runs.FEW, "--stages", f"[{{}}, {runs.FROZEN_STAGE}]") == 0
    assert seen == {torch.bfloat16}
    assert {tensor.dtype for tensor in runs.weights(tmp_path).values()} == {torch.float32}


def test_tensorboard(train, tmp_path):
    assert train(tmp_path, *runs.FEW, "--log-with", "tensorboard") == 0
    events = EventAccumulator(str(tmp_path / "logs" / "anaphor")).Reload()
    assert [event.step for event in events.Scalars("train/loss")] == [1, 2, 3, 4]
    assert [event.value for event in events.Scalars("dev/mean")] == [
        pytest.approx(runs.progress(tmp_path)["best_score"])
    ]


@pytest.fixture
def scripted_scores(monkeypatch):
    """Makes epochs score as listed. Gives a list that fills with each one's weights."""

    def script(*values):
        states, evaluate = [], SpanTask.validate

        def scripted(task, model, split):
            scores = evaluate(task, model, split)
            if len(states) == len(values):
                return scores
            states.append({name: tensor.clone() for name, tensor in model.state_dict().items()})
            return [replace(score, value=values[len(states) - 1]) for score in scores]

        monkeypatch.setattr(SpanTask, "validate", scripted)
        return states

    return script


def test_the_best_epoch_is_kept(train, scripted_scores, tmp_path):
    states = scripted_scores(0.2, 0.7, 0.4)
    assert train(tmp_path, *runs.FEW, "--epochs", 3) == 0
    assert [not runs.differing(runs.weights(tmp_path), state) for state in states] == [False, True, False]
    kept = sorted(path.name for path in tmp_path.glob("training-state/step-*"))
    assert kept == ["step-000000008", "step-000000012"]


def test_a_frozen_stage_trains_heads_over_the_best_encoder(train, scripted_scores, tmp_path):
    states = scripted_scores(0.7, 0.2, 0.8)
    assert train(tmp_path, *runs.FEW, "--stages", f"[{{epochs: 2}}, {runs.FROZEN_STAGE}]") == 0
    changed = runs.differing(runs.weights(tmp_path), states[0])
    assert {name.partition(".")[0] for name in changed} == {"scheme_heads", "linker"}


def test_a_stage_added_to_a_finished_run_is_as_if_planned(train, plain_run, tmp_path):
    options = [*runs.FEW, "--stages", f"[{{}}, {runs.FROZEN_STAGE}]"]
    added = shutil.copytree(plain_run, tmp_path / "added")
    assert train(added, *options) == train(tmp_path / "planned", *options) == 0
    assert runs.progress(added)["steps"] == 8
    latest = "training-state/step-000000008"
    assert not runs.differing(runs.weights(added / latest), runs.weights(tmp_path / "planned" / latest))
    assert not runs.differing(runs.weights(added), runs.weights(tmp_path / "planned"))


def test_a_finished_run_is_left_alone(train, plain_run, tmp_path, capsys):
    folder = shutil.copytree(plain_run, tmp_path / "copy")
    (folder / "README.md").write_text("My words.", encoding="utf-8")
    assert train(folder, *runs.FEW) == 0
    assert "already holds this run's result" in capsys.readouterr().err
    assert (folder / "README.md").read_text(encoding="utf-8") == "My words."


@pytest.fixture
def bare_weights(tiny_encoder, tmp_path):
    """An encoder without tokenizer files."""
    return shutil.copytree(tiny_encoder(), tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*"))


def test_unusable_starts(train, tiny_encoder, toy_model, bare_weights, tmp_path, capsys):
    for arguments, cause in [
        (["--encoder", bare_weights], "has no tokenizer; name one with --tokenizer"),
        (["--tokenizer", tiny_encoder("roberta")], "tokens, and the encoder"),
        (["--set", "config.encoder_config.hiden_dropout_prob=0"], "did you mean 'hidden_dropout_prob'"),
        (["--encoder", toy_model], "a trained anaphor model, not a bare encoder"),
        (["--model", tiny_encoder()], "not a trained anaphor model"),
        (["--model", toy_model, "--set", "config.head_size=8"], "`config` changes the size of"),
    ]:
        capsys.readouterr()
        assert train(tmp_path / "out", *runs.FEW, *arguments) == 1
        assert cause in runs.refusal(capsys)


def test_the_ontonotes_recipe_runs(train, tiny_encoder, bare_weights, stories, tmp_path, capsys):
    data = []
    for split, documents in {"train": stories[:2], "dev": stories[2:3], "test": stories[3:4]}.items():
        (tmp_path / split / "nw").mkdir(parents=True)
        write_documents(documents, tmp_path / split / "nw" / "stories.v4_gold_conll")
        data += [f"--{split}-file", tmp_path / split]
    start = ["--encoder", bare_weights, "--tokenizer", tiny_encoder(), "--set", "config.head_size=32"]
    assert train(tmp_path / "out", "--recipe", "ontonotes-large", "--epochs", 1, *start, *data) == 0
    assert "test test: CoNLL F1" in capsys.readouterr().out
    published = {"window_size": 512, "max_antecedents": 50, "max_mention_width": 30, "mentions_per_word": 0.4}
    assert config(tmp_path / "out").items() >= (published | {"schemes": ["ontonotes"], "head_dropout": 0.3}).items()
    assert AutoTokenizer.from_pretrained(tmp_path / "out").tokenize("lost key") == ["lost", "key"]
