"""What training shares between the models of entity coreference."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import partial
from statistics import fmean
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch

from ...configuration.errors import AnaphorError
from ...model_cards.card import Score
from ...pipelines.coreference import CoreferencePipeline
from ...pipelines.entities.results import spans_of
from ...pipelines.features.words import Featurizer
from ...pipelines.text.document import Document
from ..evaluation import LabelledCorpus
from ..metrics.calibration import fit_score_weights
from ..recipe import Recipe, Stage
from .base import Task, shared_out
from .cached_outputs import cached_outputs
from .entity_data import EntityData, group_of
from .labels import LabelCount, fitted_to, has_own_words
from .languages import reading_any_language
from .noise import with_noise
from .pieces import Labelling, Piece, bundle, collate_pieces, merge_schemes
from .start import load_start
from .transcripts import as_transcript

_LINK_BIASES = [0.0, -0.5, 0.5, -1.0, 1.0]  # the default first, as it wins a tie
_SINGLETON_THRESHOLDS = [0.5, 0.4, 0.6, 0.3, 0.7, 0.8]


class _Text(NamedTuple):
    sources: list[str]
    given: Piece  # as its corpus cut it
    raw: list[Piece]  # as the pipeline cuts raw text


class EntityTask(Task):
    model_class: ClassVar[Any]
    featurizer_class: ClassVar[type[Featurizer]] = Featurizer

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe
        self.model_class.config_class.check_settings(recipe.config)

        self.data = EntityData(recipe, data_dir, encoding)
        self.exclusion = self.data.exclusion

    def data_digest(self) -> str:
        return self.data.digest()

    def drop_excluded(self) -> None:
        self.data.drop_excluded()

    def training_texts(self) -> list[list[str]]:
        return self.data.training_texts()

    def notes(self) -> list[str]:
        return super().notes() + self.data.notes() + self.label_count.notes()

    def build_model(self) -> Any:
        settings = {key: value for key, value in self.recipe.config.items() if key != "schemes"}
        if not self.recipe.model:
            settings["schemes"] = self.data.schemes
        model, self.tokenizer = load_start(self.model_class, self.recipe, settings)
        model.set_schemes(self.data.schemes)
        self.featurizer = self.featurizer_class(self.tokenizer, model.config.window_size)
        self.max_width = model.config.max_mention_width
        self.label_count = LabelCount(self.max_width)
        self.sources = defaultdict(list)  # the corpora that have each text
        for corpus in self.data.train:
            for document in corpus.documents:
                self.sources[document.text].append(corpus.name)
        self.texts = [
            self._labelled_text(document, labelling, complete)
            for complete in (True, False)
            for document, labelling in merge_schemes(
                corpus for corpus in self.data.train if corpus.marks_all_mentions == complete
            )
        ]
        with torch.random.fork_rng(devices=[]):  # loading the teacher must not change the new weights
            taught = self.data.ask_teacher()
        for name, document, labelling in taught:
            piece = Piece.whole(self._fitted(document, labelling), labelling, self.featurizer)
            self.texts.append(_Text([name], piece, []))
        self.texts = [text for text in self.texts if len(text.given.words)]
        return model

    def _labelled_text(self, document: Document, labelling: Labelling, complete: bool) -> "_Text":
        given = self._fitted(document, labelling, has_own_words(document))
        for clusters in labelling.values():
            self.label_count.add(document, given, clusters)
        views = filter(None, [(document.as_raw_text(), labelling), as_transcript(document, labelling)])
        pieces = [Piece.whole(self._fitted(view, labels), labels, self.featurizer, complete) for view, labels in views]
        pieces = [piece for piece in pieces if len(piece.words)]
        return _Text(self.sources[document.text], Piece.whole(given, labelling, self.featurizer, complete), pieces)

    def _fitted(self, document: Document, labelling: Labelling, has_given_words: bool = False) -> Document:
        spans = {(start, end) for clusters in labelling.values() for cluster in clusters for start, end in cluster}
        return fitted_to(document, spans, self.max_width, has_given_words)

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Any]:
        pieces: list[Piece] = []
        for sources, given, raw in self.texts:
            repeats = max(stage.repeats.get(name, stage.repeats.get(group_of(name), 1)) for name in sources)
            for _ in range(int(repeats + random.random())):
                is_raw = raw and random.random() < stage.raw_text_share
                pieces += (raw[random.integers(len(raw))] if is_raw else given).split(stage.piece_tokens, random)
        if not pieces:
            raise AnaphorError("`repeats` leaves an epoch without any text")
        bundles = bundle((pieces[index] for index in random.permutation(len(pieces))), stage.batch_tokens)
        return list(zip(bundles, random.integers(2**31, size=len(bundles)).tolist(), strict=True))

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        noisy = []
        for pieces, seed in examples:
            random = np.random.default_rng(seed)
            noisy += [with_noise(piece, stage, self.featurizer, random) for piece in pieces]
        return collate_pieces(noisy, self.featurizer)

    def evaluate(self, model: Any, split: Literal["dev", "test"]) -> list[Score]:
        return [
            Score(corpus.name, corpus.split, corpus.conditions, *figure)
            for corpus in getattr(self.data, split)
            for figure in corpus.figures(self._results(model, corpus)).items()
        ]

    def validate(self, model: Any, stage: Stage) -> list[Score]:
        return [
            Score(corpus.name, corpus.split, corpus.conditions, corpus.metric, self._score(model, corpus))
            for corpus in self.data.dev
        ]

    def while_tuning(self, model: Any) -> AbstractContextManager[None]:
        return cached_outputs(model)

    def tune(self, model: Any) -> None:
        def choose(setting: dict[str, float], values: list[float], corpora: list[LabelledCorpus]) -> None:
            for scheme in dict.fromkeys(str(corpus.scheme) for corpus in corpora):
                scores = []
                for value in values:
                    setting[scheme] = value
                    scores.append(fmean(self._score(model, each) for each in corpora if each.scheme == scheme))
                setting[scheme] = values[scores.index(max(scores))]

        choose(model.config.link_biases, _LINK_BIASES, self.data.dev)
        with_singletons = [corpus for corpus in self.data.tune if corpus.singletons]
        choose(model.config.singleton_thresholds, _SINGLETON_THRESHOLDS, with_singletons)
        complete = [corpus for corpus in self.data.tune if corpus.marks_all_mentions]
        for scheme in dict.fromkeys(str(corpus.scheme) for corpus in complete):
            model.config.score_weights.pop(scheme, None)
            own = [corpus for corpus in complete if corpus.scheme == scheme]
            results = [result for corpus in own for result in self._results(model, corpus)]
            documents = [document for corpus in own for document in corpus.documents]
            model.config.score_weights[scheme] = fit_score_weights(documents, results)

    def card_fields(self, model: Any) -> dict[str, Any]:
        config = model.config
        limits = [
            f"A mention lies within one sentence and has at most {config.max_mention_width} words.",
            self._reach(config),
            "Word splitting and the pronoun features are made for English.",
            "Scores were calibrated on the dev data, and may run high on other kinds of text.",
        ]
        trained = [*self.data.taught, *(corpus.scheme for corpus in self.data.train)]
        if untrained := [scheme for scheme in config.schemes if scheme not in trained]:
            limits.append(f"This run did not train these schemes, which may have got worse: {', '.join(untrained)}.")
        stages = [stage.model_dump(mode="json", exclude={"compatibility"}) for stage in self.recipe.plan()]
        return {"data": self.data.describe(), "schemes": config.schemes, "limits": limits, "stages": stages}

    @abstractmethod
    def _reach(self, config: Any) -> str:
        """For the card: how far the model looks."""

    def _score(self, model: Any, corpus: LabelledCorpus) -> float:
        return corpus.headline(corpus.score(list(map(spans_of, self._results(model, corpus)))))

    def _results(self, model: Any, corpus: LabelledCorpus) -> list[dict[str, Any]]:
        coref = CoreferencePipeline(model, self.tokenizer, device=model.device, runtime="torch")
        with reading_any_language(model.config):
            return shared_out(corpus.documents, partial(corpus.results, coref))
