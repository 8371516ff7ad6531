"""Trains `SpanCorefModel`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import torch

from ...checkpoints import locate
from ...configuration.errors import AnaphorError
from ...modeling.span.model import SpanCorefModel
from ...pipelines.languages.word_tags import Tag
from ...pipelines.runtimes.tensors import as_tensors
from ..encoder_cache import cached_encoder
from ..entity_labels import ENTITY_TYPES
from ..recipe import Recipe, Stage
from ..taggers import TaggerTrainer
from ..word_tagging import carry_over
from .base import Example
from .entities import EntityTask
from .pieces import Bundle, Piece

_SAMPLE_TEXTS = 40
_SAMPLE_WORDS = 100

Model = TypeVar("Model", bound=SpanCorefModel)


class TaggersTask(EntityTask[Model, Example]):
    """For a model with a span model's parts: its standardizer is fitted before training, and its taggers after."""

    def build_model(self) -> Model:
        model = super().build_model()
        self.had_taggers = model.word_tagger is not None or model.entity_tagger is not None
        # They would not keep up with the encoder; `complete` brings them back.
        model.set_word_tagger(None)
        model.set_entity_tagger(None)
        if model.standardizer is not None and not self.recipe.model:
            model.standardizer.fit(self._sample_tokens(model))
        return model

    @torch.no_grad()
    def _sample_tokens(self, model: Model) -> torch.Tensor:
        """[tokens, hidden] of the openings of texts from all over the training data."""
        texts = self.texts[:: max(1, len(self.texts) // _SAMPLE_TEXTS)]
        batch = as_tensors(self.featurizer.collate([text.given.words[:_SAMPLE_WORDS] for text in texts]))
        return model.eval().read(batch)[batch.first_tokens]

    def complete(self, model: Model) -> None:
        if self.recipe.tagger_words:
            trainer = TaggerTrainer(model, self.featurizer, self.data.data_dir)
            word_tagger, entity_tagger = trainer.fit(
                self.recipe.tagger_words, (text.given.words for text in self.texts)
            )
            model.set_word_tagger(word_tagger.to(model.device), list(Tag))
            model.set_entity_tagger(entity_tagger.to(model.device), ENTITY_TYPES)
        elif self.had_taggers:
            start = self.model_class.from_pretrained(locate(str(self.recipe.model)), dtype=torch.float32)
            carry_over(start.to(model.device), model, self.featurizer, [text.given.words for text in self.texts])


class SpanTask(TaggersTask[SpanCorefModel, Bundle[Piece]]):
    model_class = SpanCorefModel

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        if any(stage.questions for stage in recipe.plan()):
            raise AnaphorError("a span model cannot train on `questions`; that needs `task: corefqa`")
        super().__init__(recipe, data_dir, encoding)

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Bundle[Piece]]:
        return self.bundles(stage, random)

    def collate(self, stage: Stage, examples: Sequence[Bundle[Piece]]) -> dict[str, object]:
        return self.collate_bundles(stage, examples)

    @contextmanager
    def while_scoring(self, model: SpanCorefModel) -> Iterator[None]:
        # Two corpora may label the same texts.
        with super().while_scoring(model), cached_encoder(model, one_by_one=False):
            yield

    def card_fields(self, model: SpanCorefModel) -> dict[str, Any]:
        fields = super().card_fields(model)
        for stage in fields["stages"]:
            del stage["questions"], stage["sampled_queries"]
        return fields

    def _describe_reach(self, model: SpanCorefModel) -> str:
        config = model.config
        return (
            f"The encoder reads {config.window_size} tokens at a time; a link reaches back at most "
            f"{config.max_antecedent_distance:,} candidate mentions. A text of over {config.words_per_part:,} words "
            "is read in parts, and an entity that has been long absent is then recalled only by its name."
        )
