"""What ERICA's tasks share. Reading, predicting and scoring need no recipe, so `anaphor evaluate` uses them too."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import Any, ClassVar, Generic, Literal, TypeVar, cast

import numpy as np
import torch
from transformers import PreTrainedTokenizerBase
from transformers.utils import ModelOutput

from ....configuration.erica import EricaConfig
from ....configuration.errors import AnaphorError
from ....model_cards.card import Score
from ....model_cards.uses import use_of
from ....modeling.erica.model import EricaBase
from ....pipelines.features.passages import EntityFeaturizer, Passage
from ...corpora.choices import BUILT_QUESTIONS
from ...corpora.corpus import Corpus, Record, name_and_terms, public_name
from ...corpora.holding_out import every_tenth_text
from ...corpora.named import CORPORA
from ...corpora.questions import QUESTION_CORPORA
from ...corpora.relations import RELATION_CORPORA
from ...corpora.typed_mentions import TYPED_CORPUS
from ...digest import digest_of
from ...grouping import Item, in_groups
from ...recipe import COREFERENCE_FIELDS, Recipe, Source, Stage
from ..base import Example, Task, describe_texts, map_across_processes
from ..exclusion import Exclusion
from ..languages import reading_any_language
from ..overlap import ScoredTexts
from ..splits import Splits
from ..start import load_start

DOWNLOADS = {name: each.download for name, each in (RELATION_CORPORA | QUESTION_CORPORA).items()}
DOWNLOADS[BUILT_QUESTIONS] = DOWNLOADS["redocred"]
_ITEMS_AT_ONCE = 32

Model = TypeVar("Model", bound=EricaBase)
Prediction = TypeVar("Prediction")  # for one record
PassageWithMentions = tuple[Passage, np.ndarray]  # as `EntityFeaturizer.collate` takes them


class EricaTask(Task[Model, Example], Generic[Model, Record, Prediction, Example]):
    conditions: ClassVar[str]  # what a reader must know to compare a score
    read: Callable[..., list[Record]]  # takes a source, a split, the data folder and an encoding
    text_of: Callable[[Record], str] = attrgetter("text")
    unused_fields: ClassVar[set[str]] = COREFERENCE_FIELDS  # of a stage
    encoded: list[Example]  # set by `_prepare`

    @classmethod
    @abstractmethod
    def predict(cls, model: Model, tokenizer: PreTrainedTokenizerBase, records: Sequence[Record]) -> list[Prediction]:
        """One prediction for each record."""

    @classmethod
    @abstractmethod
    def score(
        cls, config: EricaConfig, records: Sequence[Record], predictions: Sequence[Prediction], train: Sequence[Record]
    ) -> dict[str, float]:
        """By metric, the main one first. `train` has the training records, if they are known."""

    @classmethod
    def check_fit(cls, config: EricaConfig, corpus: Corpus[Record]) -> None:
        """Refuses a corpus on which a trained model cannot be scored."""

    @classmethod
    def corpus(cls, source: Source, split: str, data_dir: str | None, encoding: str) -> Corpus[Record]:
        split = source.split or split
        records = cls.read(source.corpus, split, data_dir, encoding)[: source.documents]
        if not records:
            raise AnaphorError(f"{source.corpus}: the corpus is empty")
        name, terms = name_and_terms(source.corpus, DOWNLOADS)
        terms = CORPORA[TYPED_CORPUS].terms if source.corpus == TYPED_CORPUS else terms
        return Corpus(name, split, records, terms=terms, text_of=cls.text_of)

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        read = partial(self.corpus, data_dir=data_dir, encoding=encoding)
        self.splits = Splits(recipe, read, every_tenth_text)
        self.splits.ensure_dev()
        self.exclusion = Exclusion(recipe, read, data_dir, encoding)
        scored = {text for corpus in self.splits.dev + self.splits.test for text in corpus.texts}
        self.scored = ScoredTexts([*scored, *self.exclusion.texts])
        self.splits.drop_scored(self.scored)

    @property
    def train_records(self) -> list[Record]:
        return [record for corpus in self.splits.train for record in corpus.documents]

    def data_digest(self) -> str:
        corpora = self.splits.train + self.splits.dev
        return digest_of((corpus.split, record) for corpus in corpora for record in corpus.documents)

    def drop_excluded(self) -> None:
        self.splits.drop_excluded(self.exclusion)

    def training_texts(self) -> list[list[str]]:
        return [list(dict.fromkeys(corpus.texts)) for corpus in self.splits.train]

    def build_model(self) -> Model:
        model, self.tokenizer = load_start(self.model_class, self.recipe, self.recipe.config)
        model.config.architectures = [self.model_class.__name__]
        self.featurizer = EntityFeaturizer(self.tokenizer, model.config)
        self._prepare(model)
        return model

    @abstractmethod
    def _prepare(self, model: Model) -> None:
        """Fits a new model to the training data, and encodes that."""

    def _encode_each(self, encode: Callable[[Record], list[Item]]) -> list[Item]:
        """All that `encode` makes of the training records. An error gains its record's place."""
        encoded = []
        for corpus in self.splits.train:
            for number, record in enumerate(corpus.documents, 1):
                try:
                    encoded += encode(record)
                except AnaphorError as error:
                    raise AnaphorError(f"{corpus.name}: record {number}: {error}") from None
        if not encoded:
            raise AnaphorError("the training data has nothing to learn from")
        return encoded

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Example]:
        return [self.encoded[index] for index in random.permutation(len(self.encoded))]

    def evaluate(self, model: Model, split: Literal["dev", "test"]) -> list[Score]:
        scores = []
        for corpus in self.splits[split]:
            scores += self._scores(model, corpus, self._predict(model, corpus))
        return scores

    def validate(self, model: Model, stage: Stage) -> list[Score]:
        predictions = [self._predict(model, corpus) for corpus in self.splits.dev]
        self._tune_on(model, predictions)
        return [self._scores(model, corpus, own)[0] for corpus, own in zip(self.splits.dev, predictions, strict=True)]

    def tune(self, model: Model) -> None:
        """Most tasks have no threshold."""

    def _tune_on(self, model: Model, predictions: list[list[Prediction]]) -> None:
        """As `tune`, with the predictions for each dev corpus."""

    def card_fields(self, model: Model) -> dict[str, Any]:
        limits = [f"The encoder reads {model.config.window_size} tokens at a time.", *self._limits(model.config)]
        if any(stage.max_examples for stage in self.recipe.plan()):
            limits.append("Training drew its max_examples from the data below, and may not have seen all of it.")
        if self.recipe.model:
            limits.append(f"The card of {public_name(self.recipe.model)} lists the data that the encoder saw before.")
        return {
            "data": list(map(describe_texts, self.splits.train)),
            "schemes": [],
            "limits": limits,
            "stages": [stage.model_dump(mode="json", exclude=self.unused_fields) for stage in self.recipe.plan()],
            "use": use_of(self.model_class.__name__),
        }

    def _limits(self, config: EricaConfig) -> list[str]:
        return []

    def _predict(self, model: Model, corpus: Corpus[Record]) -> list[Prediction]:
        with reading_any_language(model.config):
            return map_across_processes(corpus.documents, partial(self.predict, model.eval(), self.tokenizer))

    def _scores(self, model: Model, corpus: Corpus[Record], predictions: list[Prediction]) -> list[Score]:
        values = self.score(model.config, corpus.documents, predictions, self.train_records)
        return [Score(corpus.name, corpus.split, self.conditions, metric, value) for metric, value in values.items()]


def labels_by_row(config: EricaConfig) -> dict[int, str]:
    return cast(dict[int, str], config.id2label)  # transformers makes the keys numbers on loading


def in_batches(items: Sequence[Item]) -> Iterator[list[Item]]:
    return in_groups(items, _ITEMS_AT_ONCE)


@torch.no_grad()
def run_model(model: EricaBase, inputs: Mapping[str, torch.Tensor]) -> ModelOutput:
    return model(**{name: value.to(model.device) for name, value in inputs.items()})
