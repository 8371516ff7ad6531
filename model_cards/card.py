"""Writes a model card from what a training run measured."""

import re
from dataclasses import dataclass
from importlib.resources import files

from huggingface_hub import EvalResult, ModelCard, ModelCardData
from jinja2 import Environment, StrictUndefined

from ..pipelines.saving.requirements import INSTALL_COMMAND
from .uses import COREFERENCE, Use


@dataclass(frozen=True)
class Score:
    corpus: str
    split: str
    conditions: str
    metric: str
    value: float  # 0 to 1


@dataclass(frozen=True)
class TrainingData:
    corpus: str
    scheme: str  # or else, what kind of labels it has
    documents: int
    words: int
    licence: str
    credit: str


@dataclass(frozen=True)
class RunReport:
    name: str
    description: str
    language: str
    license: str
    encoder: str | None  # on the Hub
    started_from: str  # a Hub id, or else a name without a slash
    schemes: list[str]  # the default first; none outside coreference
    data: list[TrainingData]
    scores: list[Score]
    limits: list[str]
    settings: dict[str, object]
    stages: list[dict[str, object]]
    compute: str
    versions: dict[str, str]
    use: Use = COREFERENCE


def write_card(report: RunReport) -> str:
    metadata = ModelCardData(
        model_name=_one_line(report.name),
        base_model=report.started_from if "/" in report.started_from else report.encoder,
        language=report.language,
        license=report.license.lower(),  # the Hub refuses "MIT"
        library_name="transformers",
        pipeline_tag=report.use.pipeline_tag,
        tags=["anaphor", report.use.tag],
        datasets=list(dict.fromkeys(_dataset_id(data.corpus) for data in report.data)),
        eval_results=[
            EvalResult(
                task_type=report.use.tag,
                dataset_type=_dataset_id(score.corpus),
                dataset_name=score.corpus,
                dataset_split=score.split,
                metric_type=_dataset_id(score.metric).lower(),
                metric_name=f"{score.metric} ({score.conditions})",
                metric_value=round(100 * score.value, 1),
            )
            for score in report.scores
        ],
    )
    environment = Environment(undefined=StrictUndefined, finalize=_as_text, trim_blocks=True)
    template = environment.from_string(files(__package__).joinpath("card.jinja").read_text(encoding="utf-8"))
    # The command and the snippet are code, so they must not pass through the escaping.
    body = template.render(vars(report))
    body = body.replace("<!-- install -->", INSTALL_COMMAND).replace("<!-- usage -->", report.use.snippet)
    return str(ModelCard(f"---\n{metadata.to_yaml()}\n---\n\n{body}\n"))


def describe_duration(seconds: float) -> str:
    if seconds < 120:
        return "1 second" if seconds < 1.5 else f"{seconds:.0f} seconds"
    return f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:.1f} hours"


def _dataset_id(name: str) -> str:
    return re.sub(r"[^\w./-]+", "-", name, flags=re.ASCII).strip("-._") or "custom"


def _as_text(value: object) -> str:
    """Names come from users, and must not turn into Markdown or HTML."""
    text = re.sub(r"[\\`*\[\]<>|&#~$]|\b_+|_+\b|^[-+=]", lambda found: "\\" + "\\".join(found[0]), _one_line(value))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", text)  # it would start a list


def _one_line(value: object) -> str:
    return " ".join(str(value).split())
