"""What ERICA's tasks share. Reading, predicting and scoring need no recipe, so `anaphor evaluate` uses them too."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from hashlib import sha256
from typing import Any, ClassVar, Literal

import numpy as np
import torch

from ....configuration.card_uses import use_of
from ....configuration.errors import AnaphorError
from ....model_cards.card import Score, TrainingData
from ....pipelines.features.passages import EntityFeaturizer
from ...corpora.choices import BUILT_QUESTIONS
from ...corpora.questions import QUESTION_CORPORA
from ...corpora.relations import RELATION_CORPORA
from ...evaluation import public_name
from ...recipe import COREFERENCE_FIELDS, Recipe, Source, Stage
from ..base import Task, shared_out
from ..exclusion import Exclusion
from ..languages import reading_any_language
from ..overlap import ScoredTexts
from ..start import load_start

DOWNLOADS = {name: each.download for name, each in (RELATION_CORPORA | QUESTION_CORPORA).items()}
DOWNLOADS[BUILT_QUESTIONS] = DOWNLOADS["redocred"]
_ITEMS_AT_ONCE = 32


@dataclass(frozen=True)
class Corpus:
    name: str
    split: str
    items: list[Any]
    labels: str = "given"


class EricaTask(Task):
    model_class: ClassVar[Any]
    conditions: ClassVar[str]  # what a reader must know to compare a score
    read: ClassVar[Callable[..., list[Any]]]  # takes a source, a split, the data folder and an encoding
    unused_fields: ClassVar[set[str]] = COREFERENCE_FIELDS  # of a stage

    @staticmethod
    def text_of(item: Any) -> str:
        return item.text

    @classmethod
    @abstractmethod
    def predict(cls, model: Any, tokenizer: Any, items: Sequence[Any]) -> list[Any]:
        """One prediction for each item."""

    @classmethod
    @abstractmethod
    def score(
        cls, config: Any, items: Sequence[Any], predictions: Sequence[Any], train: Sequence[Any]
    ) -> dict[str, float]:
        """By metric, the main one first. `train` has the training items, if they are known."""

    @classmethod
    def check_fit(cls, config: Any, corpus: Corpus) -> None:
        """Refuses a corpus on which a trained model cannot be scored."""

    @classmethod
    def corpus(cls, source: Source, split: str, data_dir: str | None, encoding: str) -> Corpus:
        split = source.split or split
        if not (items := cls.read(source.corpus, split, data_dir, encoding)[: source.documents]):
            raise AnaphorError(f"{source.corpus}: the corpus is empty")
        return Corpus(source.corpus if source.corpus in DOWNLOADS else public_name(source.corpus), split, items)

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe
        self.model_class.config_class.check_settings(recipe.config)
        self.corpora = {
            split: [self.corpus(source, split, data_dir, encoding) for source in getattr(recipe, split)]
            for split in ("train", "dev", "test")
        }
        if not recipe.dev:
            train, dev = zip(*map(self._hold_out, self.corpora["train"]), strict=True)
            self.corpora |= {"train": list(train), "dev": list(dev)}
        scored = {self.text_of(item) for each in self.corpora["dev"] + self.corpora["test"] for item in each.items}

        def labelled_texts(source: Source) -> Iterator[str]:
            return map(self.text_of, self.corpus(source, "test", data_dir, encoding).items)

        self.exclusion = Exclusion(recipe, labelled_texts, data_dir, encoding)
        self.scored = ScoredTexts([*scored, *self.exclusion.texts])
        for index, corpus in enumerate(self.corpora["train"]):
            if corpus.name in DOWNLOADS:  # their splits share a few texts
                copied = set(filter(self.scored.overlap, set(map(self.text_of, corpus.items))))
                kept = [item for item in corpus.items if self.text_of(item) not in copied]
                self.corpora["train"][index] = replace(corpus, items=kept)

    @property
    def train_items(self) -> list[Any]:
        return [item for corpus in self.corpora["train"] for item in corpus.items]

    def data_digest(self) -> str:
        digest = sha256()
        for corpus in self.corpora["train"] + self.corpora["dev"]:
            for item in corpus.items:
                digest.update(ascii((corpus.split, item)).encode())
        return digest.hexdigest()

    def drop_excluded(self) -> None:
        self.exclusion.apply(self.corpora["train"], self.corpora["dev"], "items", self._hold_out, self.text_of)

    def training_texts(self) -> list[list[str]]:
        return [list(dict.fromkeys(map(self.text_of, corpus.items))) for corpus in self.corpora["train"]]

    def build_model(self) -> Any:
        model, self.tokenizer = load_start(self.model_class, self.recipe, self.recipe.config)
        model.config.architectures = [self.model_class.__name__]
        self.featurizer = EntityFeaturizer(self.tokenizer, model.config)
        self.encoded = []
        self._prepare(model)
        for corpus in self.corpora["train"]:
            for number, item in enumerate(corpus.items, 1):
                try:
                    self.encoded += self._encode(item)
                except AnaphorError as error:
                    raise AnaphorError(f"{corpus.name}: record {number}: {error}") from None
        if not self.encoded:
            raise AnaphorError("the training data has nothing to learn from")
        return model

    def _prepare(self, model: Any) -> None:
        """Fits a new model to the training data."""

    def _encode(self, item: Any) -> list[Any]:
        """An item's examples."""
        return [item]

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Any]:
        return [self.encoded[index] for index in random.permutation(len(self.encoded))]

    def evaluate(self, model: Any, split: Literal["dev", "test"]) -> list[Score]:
        return [
            score for each in self.corpora[split] for score in self._scores(model, each, self._predict(model, each))
        ]

    def validate(self, model: Any, stage: Stage) -> list[Score]:
        predictions = [self._predict(model, corpus) for corpus in self.corpora["dev"]]
        self._tune_on(model, predictions)
        return [self._scores(model, *pair)[0] for pair in zip(self.corpora["dev"], predictions, strict=True)]

    def tune(self, model: Any) -> None:
        """Most tasks have no threshold."""

    def _tune_on(self, model: Any, predictions: list[list[Any]]) -> None:
        """As `tune`, with the predictions for each dev corpus."""

    def card_fields(self, model: Any) -> dict[str, Any]:
        data = []
        for corpus in self.corpora["train"]:
            texts = set(map(self.text_of, corpus.items))
            terms = DOWNLOADS[corpus.name].terms if corpus.name in DOWNLOADS else ("", "")
            words = sum(len(text.split()) for text in texts)
            data.append(TrainingData(corpus.name, corpus.labels, len(texts), words, *terms))
        limits = [f"The encoder reads {model.config.window_size} tokens at a time.", *self._limits(model.config)]
        if any(stage.max_examples for stage in self.recipe.plan()):
            limits.append("Training drew its max_examples from the data below, and may not have seen all of it.")
        if self.recipe.model:
            limits.append(f"The card of {public_name(self.recipe.model)} lists the data that the encoder saw before.")
        return {
            "data": data,
            "schemes": [],
            "limits": limits,
            "stages": [stage.model_dump(mode="json", exclude=self.unused_fields) for stage in self.recipe.plan()],
            "use": use_of(self.model_class.__name__),
        }

    def _limits(self, config: Any) -> list[str]:
        return []

    def _predict(self, model: Any, corpus: Corpus) -> list[Any]:
        with reading_any_language(model.config):
            return shared_out(corpus.items, partial(self.predict, model.eval(), self.tokenizer))

    def _scores(self, model: Any, corpus: Corpus, predictions: list[Any]) -> list[Score]:
        values = self.score(model.config, corpus.items, predictions, self.train_items)
        return [Score(corpus.name, corpus.split, self.conditions, *each) for each in values.items()]

    def _hold_out(self, corpus: Corpus) -> tuple[Corpus, Corpus]:
        """Every tenth text, from the last."""
        texts = list(dict.fromkeys(map(self.text_of, corpus.items)))
        if len(texts) < 2:
            raise AnaphorError(f"{corpus.name} has one text, so none can be held out; give --dev-file")
        held_out = set(texts[::-10])
        train, dev = (
            [each for each in corpus.items if (self.text_of(each) in held_out) == held] for held in (False, True)
        )
        return replace(corpus, items=train), replace(corpus, items=dev, split="held-out")


def in_batches(items: Sequence[Any]) -> Iterator[Sequence[Any]]:
    return (items[first : first + _ITEMS_AT_ONCE] for first in range(0, len(items), _ITEMS_AT_ONCE))


@torch.no_grad()
def run(model: Any, inputs: Mapping[str, torch.Tensor]) -> Any:
    return model(**{name: value.to(model.device) for name, value in inputs.items()})
