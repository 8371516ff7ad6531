"""A recipe says what to train, on what, and how. docs/recipes.md describes each field."""

from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from ..checkpoints import is_adapter, stored_folder
from ..checkpoints.adapters import lora_config
from ..configuration.errors import AnaphorError, unknown_name
from .yaml_values import parse_yaml

SPLITS = ("train", "dev", "test")
TaskName = Literal[
    "span",
    "corefqa",
    "erica-pretraining",
    "document-relations",
    "sentence-relations",
    "multiple-choice",
    "extractive-qa",
    "entity-typing",
    "events",
]
ADAPTERS = ("adapter", "int8-adapter")  # of `weights`
STACKED_ADAPTER = (
    "`weights: adapter` needs `lora_rank` and `encoder`, or a `model` that is an adapter of that rank: "
    "an adapter stacks on nothing else"
)
_START_FIELDS = ("encoder", "model")  # a recipe has one of them
Share = Annotated[float, Field(ge=0, le=1)]


class _Fields(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: object) -> object:
        for key in values if isinstance(values, Mapping) else []:
            if key not in cls.model_fields:
                raise unknown_name("key", key, cls.model_fields)
        return values


class Source(_Fields):
    """A corpus, and how to use it."""

    corpus: Annotated[str, Field(min_length=1)]  # a name, a file, a folder or a dataset id
    split: str | None = None
    scheme: str | None = None
    documents: PositiveInt | None = None  # only the first so many
    singletons_from: str | None = None  # a corpus of the same texts, for one that leaves singletons unmarked


def _as_sources(value: object) -> list[dict[str, object]]:
    """Each is a copy, so that changing it leaves alone another split that a YAML alias shares it with."""
    if value is None:
        return []
    listed = value if isinstance(value, list) else [value]
    return [dict(each) if isinstance(each, Mapping | Source) else {"corpus": each} for each in listed]


Sources = Annotated[list[Source], BeforeValidator(_as_sources)]


class Stage(_Fields):
    """The settings that may change from one stage of a run to the next."""

    epochs: PositiveInt = 5
    encoder_learning_rate: NonNegativeFloat = 5e-5
    lora_learning_rate: PositiveFloat = 5e-4
    head_learning_rate: NonNegativeFloat = 3e-4
    warmup: Share = 0.05
    weight_decay: NonNegativeFloat = 0.01
    max_grad_norm: PositiveFloat = 1.0
    batch_size: PositiveInt = 1
    gradient_accumulation_steps: PositiveInt = 1
    freeze: Literal["nothing", "embeddings", "encoder"] = "embeddings"
    piece_tokens: Annotated[int, Field(ge=16)] | None = 900
    raw_text_share: Share = 0.5
    lowercase_share: Share = 0.0
    token_masking: Share = 0.0
    pronoun_swapping: Share = 0.0
    name_hiding: Share = 0.0
    batch_tokens: PositiveInt | None = None
    group_by_length: bool = False
    repeats: dict[str, NonNegativeFloat] = {}
    max_examples: PositiveInt | None = None
    sampled_queries: NonNegativeInt | None = 8
    questions: str | None = None
    compatibility: bool = False
    argument_swapping: NonNegativeFloat = 0.0


EVENT_FIELDS = {"compatibility", "argument_swapping"}
COREFERENCE_FIELDS = {
    "piece_tokens",
    "raw_text_share",
    "lowercase_share",
    "token_masking",
    "pronoun_swapping",
    "name_hiding",
    "batch_tokens",
    "group_by_length",
    "repeats",
    "sampled_queries",
    "questions",
    *EVENT_FIELDS,
}
Limits = tuple[NonNegativeInt, NonNegativeInt]  # the least and the most


class DocumentFilter(_Fields):
    """Which documents serve an objective. The defaults are the paper's."""

    tokens: Limits = (128, 490)
    entities: Limits = (4, 20)
    facts: Limits = (4, 30)

    def admits(self, tokens: int, entities: int, facts: int) -> bool:
        limited = [(tokens, self.tokens), (entities, self.entities), (facts, self.facts)]
        return all(least <= count <= most for count, (least, most) in limited)


class PreTraining(_Fields):
    entity_discrimination: bool = True
    relation_discrimination: bool = True
    masked_words: bool = True
    entity_documents: DocumentFilter = DocumentFilter()
    relation_documents: DocumentFilter = DocumentFilter()
    group_size: Annotated[int, Field(ge=2)] = 2  # documents with a relation in common, in each example
    distant: Sources = []  # plain texts, to label with the facts of the training data

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not (self.entity_discrimination or self.relation_discrimination or self.masked_words):
            raise AnaphorError("all three objectives are off")
        return self


def _checked_changes(changes: dict[str, Any]) -> dict[str, Any]:
    return Stage.model_validate(changes).model_dump(exclude_unset=True)


class Recipe(Stage):
    task: TaskName | None = None  # by default that of `model`, else span
    encoder: str | None = None
    tokenizer: str | None = None  # for an encoder that comes without a usable one
    model: str | None = None
    warm_start: str | None = None  # a trained model over `encoder`, of any family
    config: dict[str, Any] = {}
    lora_rank: NonNegativeInt = 0
    lora_layers: PositiveInt | None = None  # only the highest so many get adapters
    seed: NonNegativeInt = 0

    train: Sources = []
    dev: Sources = []
    test: Sources = []
    exclude: Sources = []  # scored elsewhere; they stay out of training, as dev and test do
    teacher: str | None = None
    unlabelled: Sources = []  # plain texts, for the teacher to label
    rehearsal: NonNegativeFloat = 0.0  # tokens that a span `model` rehearses, for each that it trains on
    shared_rate: Share = 1.0  # of its learning rate, for a weight that the rehearsed schemes use too
    scheme: str | None = None
    pretraining: PreTraining = PreTraining()

    stages: Annotated[list[Annotated[dict[str, Any], AfterValidator(_checked_changes)]], Field(min_length=1)] = [{}]
    gradient_checkpointing: bool = False
    int8_products: bool = False
    loader_workers: NonNegativeInt = 0
    save_steps: PositiveInt = 200
    log_with: str | None = None
    start_share: Share = 0.0  # of the starting `model`, in each of the final weights
    weights: Literal["float32", "int8", "adapter", "int8-adapter"] = "float32"
    tagger_words: NonNegativeInt = 0  # of GUM, to which a span model's taggers are fitted at the end
    scoring_runtime: Literal["torch", "onnx"] = "torch"
    scoring_dtype: Literal["float32", "bfloat16"] = "float32"

    name: str | None = None
    description: str = ""
    language: str = "en"
    license: str = "unknown"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.encoder is None) == (self.model is None):
            raise AnaphorError("give either `encoder` (a Hub encoder) or `model` (a trained one) to start from")
        if bool(self.teacher) != bool(self.unlabelled):
            raise AnaphorError("`teacher` and `unlabelled` go together: give a trained model, and plain text for it")
        if not self.train and not self.teacher:
            raise AnaphorError("no training data: give --train-file, or `train` in the recipe")
        # Whether a `model` is such an adapter shows once it is found.
        if self.stores_adapter and (not self.lora_rank or (self.encoder and is_adapter(self.encoder))):
            raise AnaphorError(STACKED_ADAPTER)
        if self.lora_layers and not self.lora_rank:
            raise AnaphorError("`lora_layers` says where the adapters go, so it needs `lora_rank`")
        if self.tokenizer and (self.model or self.stores_adapter):
            raise AnaphorError("`tokenizer` cannot go with `model` or `weights: adapter`, which bring their own")
        if self.start_share and (self.lora_rank or not self.model):
            raise AnaphorError("`start_share` mixes in a trained `model`, whose weights learn without `lora_rank`")
        if self.warm_start and self.model:
            raise AnaphorError("`warm_start` goes with `encoder`; `model` is trained already")
        return self

    @property
    def stores_adapter(self) -> bool:
        return self.weights in ADAPTERS

    @property
    def rehearses(self) -> bool:
        return bool(self.rehearsal and self.task == "span" and self.model and not self.teacher)

    @property
    def continues_adapter(self) -> bool:
        """Whether training goes on with the starting model's own adapter, in place of adding one."""
        return bool(
            self.model and is_adapter(self.model) and lora_config(stored_folder(self.model)).r == self.lora_rank
        )

    def plan(self) -> list[Stage]:
        """Each stage's settings: the recipe's own, with that stage's changes."""
        shared = self.model_dump(include=set(Stage.model_fields))
        return [Stage(**shared | changes) for changes in self.stages]


def shipped_recipes() -> dict[str, Path]:
    folder = Path(str(files("anaphor.training.recipes")))
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def load_recipe(name_or_path: str, overrides: Mapping[str, object] | None = None) -> Recipe:
    """`overrides` replace fields, in every stage. A dotted key, such as `config.head_size`, reaches inside one."""
    values = _read(name_or_path)
    values.setdefault("stages", [{}])
    for key, value in _start_first(overrides or {}):
        try:
            _override(values, key, value)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise AnaphorError(f"{name_or_path}: the recipe has no place for {key!r}") from None
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        ours = first["type"] == "value_error"
        cause = first["msg"].removeprefix("Value error, ") if ours else f"{first['msg']}; got {first['input']!r}"
        raise AnaphorError(": ".join(filter(None, [name_or_path, place, cause]))) from None


def _read(name_or_path: str) -> dict[str, Any]:
    shipped = shipped_recipes()
    path = shipped.get(name_or_path, Path(name_or_path))
    if not path.is_file():
        raise AnaphorError(f"{path}: no such file; the shipped recipes are {', '.join(shipped)}")
    values = parse_yaml(path.read_bytes(), name_or_path)
    if not isinstance(values, dict):
        raise AnaphorError(f"{name_or_path}: a recipe is a mapping of `key: value` lines")
    name = values.pop("extends", None)
    if name is None:
        return values
    if str(name) not in shipped:
        raise AnaphorError(f"{name_or_path}: {unknown_name('recipe to extend', str(name), shipped)}")
    base = _read(name)
    for key, value in _start_first(values):
        if key in ("config", "pretraining") and isinstance(value, dict):
            base[key] = base.get(key, {}) | value
        else:
            _replace(base, key, value)
    return base


def _start_first(changes: Mapping[str, object]) -> list[tuple[str, object]]:
    """A new start and new data are set first, as they drop what went with the old."""
    return sorted(changes.items(), key=lambda change: change[0] not in (*_START_FIELDS, "train"))


def _replace(values: dict[str, Any], key: str, value: object) -> None:
    if key == "train":
        _drop_repeats(values, _corpus_names(values.get(key)) - _corpus_names(value))
    values[key] = value
    if key in _START_FIELDS and value is not None:  # a new start replaces all of the old one
        for old in {"encoder", "tokenizer", "model", "warm_start"} - {key}:
            values.pop(old, None)


def _corpus_names(sources: object) -> set[str]:
    return {str(source.get("corpus")) for source in _as_sources(sources)}


def _drop_repeats(values: dict[str, Any], corpora: set[str]) -> None:
    for settings in (values, *values.get("stages", [])):
        for corpus in corpora:
            settings.get("repeats", {}).pop(corpus, None)


def _override(values: dict[str, Any], dotted_key: str, value: object) -> None:
    *parents, key = dotted_key.split(".")
    if parents and parents[0] in SPLITS:
        values[parents[0]] = _as_sources(values.get(parents[0]))
    target: Any = values
    for parent in parents:
        target = target[int(parent)] if isinstance(target, list) else target.setdefault(parent, {})
    if parents:
        target[int(key) if isinstance(target, list) else key] = value
    else:
        _replace(values, key, value)
    if dotted_key in Stage.model_fields:
        for stage in values["stages"]:
            stage.pop(key, None)
