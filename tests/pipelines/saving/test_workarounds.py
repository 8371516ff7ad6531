"""Each workaround at work, and transformers without it. If a test of the second kind fails, delete the workaround."""

import shutil

import pytest
from transformers import AutoConfig, AutoModel, pipeline
from transformers.pipelines import PIPELINE_REGISTRY, get_default_model_and_revision

from anaphor import AnaphorError, CoreferencePipeline, SpanCorefModel
from anaphor.configuration.storage import storage
from anaphor.pipelines.saving.code_files import CODE_FILE
from anaphor.pipelines.saving.workarounds import LazyDefaultModel, PipelinesByAlias, is_loading_for_pipeline


@pytest.fixture
def folder(format_1, tmp_path):
    return str(shutil.copytree(format_1 / "span", tmp_path / "span", ignore=shutil.ignore_patterns("*.py")))


def test_a_registered_pipeline_is_used_only_if_the_config_denies_its_own(folder, monkeypatch):
    assert type(pipeline("coreference", model=folder)) is CoreferencePipeline
    monkeypatch.setattr(storage(), "custom_pipelines", dict)
    with pytest.raises(ValueError, match="trust_remote_code=True"):
        pipeline("coreference", model=folder)


def test_an_alias_cannot_be_an_entry_of_its_own(folder):
    config = AutoConfig.from_pretrained(folder)
    entry = config.custom_pipelines["coreference"]
    by_alias = PipelinesByAlias(coreference=entry)
    assert "coreference-resolution" in by_alias and by_alias["coreference-resolution"] is entry
    assert list(by_alias) == ["coreference"] and "translation" not in by_alias
    config.custom_pipelines["coreference-resolution"] = entry
    with pytest.raises(RuntimeError, match="can't infer the task"):
        pipeline(model=folder, config=config)


def test_a_default_model_is_found_only_when_it_is_used(monkeypatch):
    found = []
    monkeypatch.setattr(PIPELINE_REGISTRY, "supported_tasks", {})
    default = LazyDefaultModel(lambda: found.append("folder") or "folder")
    PIPELINE_REGISTRY.register_pipeline("sample", type("Sample", (), {}), AutoModel, default)
    assert not found
    assert get_default_model_and_revision(PIPELINE_REGISTRY.supported_tasks["sample"], None) == ("folder", "main")


def test_only_the_stack_tells_that_a_pipeline_is_loading(folder, monkeypatch):
    calls = []
    load = SpanCorefModel.from_pretrained

    def spy(*arguments, **options):
        calls.append((is_loading_for_pipeline(), "_from_pipeline" in options))
        return load(*arguments, **options)

    monkeypatch.setattr(SpanCorefModel, "from_pretrained", spy)
    AutoModel.from_pretrained(folder)
    pipeline("coreference", model=folder)
    assert calls == [(False, False), (True, False)]


def test_a_pipeline_would_bury_an_error_that_was_raised(folder, tmp_path, monkeypatch):
    (tmp_path / "span" / "model.safetensors").write_bytes(b"half")
    with pytest.raises(AnaphorError, match=r"^.*cut short.*$"):
        pipeline("coreference", model=folder)
    monkeypatch.setattr("anaphor.pipelines.saving.storage.is_loading_for_pipeline", lambda: False)
    with pytest.raises(ValueError, match="Traceback"):
        pipeline("coreference", model=folder)


def test_the_stock_code_copier_never_starts(folder, tmp_path):
    coref = pipeline("coreference", model=folder)
    coref.model.register_for_auto_class()
    coref.model.config.register_for_auto_class()
    coref.save_pretrained(tmp_path / "saved")
    assert [path.name for path in (tmp_path / "saved").glob("*.py")] == [CODE_FILE]
