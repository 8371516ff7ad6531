"""What training shares between the models of entity coreference."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from operator import setitem
from typing import Any, ClassVar, Literal, NamedTuple, TypeVar

import numpy as np
import torch

from ...model_cards.card import Score
from ...modeling.entities import EntityCorefModel
from ...pipelines.coreference import CoreferencePipeline
from ...pipelines.entities.results import spans_of
from ...pipelines.features.words import Featurizer
from ...pipelines.languages.table import LANGUAGES
from ...pipelines.runtimes.table import runtime_class
from ...pipelines.text.document import Document
from ..caching_runtime import CachingRuntime
from ..evaluation import LabelledCorpus, Result
from ..metrics.calibration import fit_score_weights
from ..recipe import EVENT_FIELDS, Recipe, Stage
from .base import Example, Task, map_across_processes
from .entity_data import EntityData, repeat_group
from .labels import LabelCount, fitted_to
from .languages import reading_any_language
from .noise import with_noise
from .pieces import Bundle, Labelling, Piece, bundle, bundle_by_length, collate_pieces, merge_schemes
from .rehearsal import with_rehearsal
from .repeats import require_text
from .start import load_start
from .thresholds import as_far_as_supported, set_best_value
from .transcripts import as_transcript


class _Grid(NamedTuple):
    values: list[float]  # the default first, as it wins a tie
    limits: tuple[float, float]


_LINK_BIASES = _Grid([0.0, -0.5, 0.5, -1.0, 1.0], (-4, 4))
_SINGLETON_THRESHOLDS = _Grid([0.5, 0.4, 0.6, 0.3, 0.7, 0.8], (0, 1))
_MARKINGS = [(True, False), (False, False), (True, True)]  # whether a corpus is complete, and omits singletons

Model = TypeVar("Model", bound=EntityCorefModel)


class _TrainingText(NamedTuple):
    sources: list[str]
    given: Piece  # as its corpus cut it
    raw: list[Piece]  # as the pipeline cuts raw text


class EntityTask(Task[Model, Example]):
    """A family makes its examples with `bundles` and `collate_bundles`, and may have others too."""

    featurizer_class: ClassVar[type[Featurizer]] = Featurizer
    _scoring_runtime: CachingRuntime | None = None

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        super().__init__(recipe, data_dir, encoding)
        self.data = EntityData(recipe, data_dir, encoding)
        self.exclusion = self.data.exclusion

    def data_digest(self) -> str:
        return self.data.digest()

    def drop_excluded(self) -> None:
        self.data.drop_excluded(self.exclusion)

    def training_texts(self) -> list[list[str]]:
        return self.data.training_texts()

    def notes(self) -> list[str]:
        return super().notes() + self.data.notes() + self.label_count.notes()

    def build_model(self) -> Model:
        settings = self._settings()
        if not self.recipe.model:
            settings["schemes"] = self.data.schemes
        model, self.tokenizer = load_start(self.model_class, self.recipe, settings)
        model.set_schemes(self.data.schemes)
        runtime_class(self.recipe.scoring_runtime, model)  # refuses now what would fail only at the end
        self.featurizer = self.featurizer_class.of_model(self.tokenizer, model.config)
        self.max_width = model.config.max_mention_width
        self.label_count = LabelCount(self.max_width)
        self.sources = defaultdict(list)  # the corpora that have each text
        for corpus in self.data.train:
            for text in corpus.texts:
                self.sources[text].append(corpus.name)
        texts = []
        for marking in _MARKINGS:
            corpora = [each for each in self.data.train if (each.marks_all_mentions, each.omits_singletons) == marking]
            texts += [self._labelled_text(each, labelling, *marking) for each, labelling in merge_schemes(corpora)]
        with torch.random.fork_rng(devices=[]):  # loading the teacher must not change the new weights
            taught = self.data.ask_teacher()
            rehearsed = self.data.ask_start()
        self.rehearsed = [
            Piece.whole(self._fitted(each, labels), labels, self.featurizer) for each, labels in rehearsed
        ]
        for name, document, labelling in taught:
            piece = Piece.whole(self._fitted(document, labelling), labelling, self.featurizer)
            texts.append(_TrainingText([name], piece, []))
        self.texts = [text for text in texts if len(text.given.words)]
        return model

    def _settings(self) -> dict[str, Any]:
        """The config fields of the model to train, but for its schemes."""
        return {key: value for key, value in self.recipe.config.items() if key != "schemes"}

    def _labelled_text(
        self, document: Document, labelling: Labelling, complete: bool, omits_singletons: bool
    ) -> _TrainingText:
        whole = partial(Piece.whole, featurizer=self.featurizer, complete=complete, omits_singletons=omits_singletons)
        fitted = self._fitted(document, labelling)
        for clusters in labelling.values():
            self.label_count.add(document, fitted, clusters)
        views = filter(None, [(document.as_raw_text(), labelling), as_transcript(document, labelling)])
        raw = [whole(self._fitted(view, labels), labels) for view, labels in views]
        given = whole(fitted, labelling)
        return _TrainingText(self.sources[document.text], given, [piece for piece in raw if len(piece.words)])

    def _fitted(self, document: Document, labelling: Labelling) -> Document:
        spans = {(start, end) for clusters in labelling.values() for cluster in clusters for start, end in cluster}
        return fitted_to(document, spans, self.max_width)

    def bundles(self, stage: Stage, random: np.random.Generator) -> list[Bundle[Piece]]:
        """One epoch of the labelled texts."""
        pieces: list[Piece] = []
        for sources, given, raw in self.texts:
            repeats = max(stage.repeats.get(name, stage.repeats.get(repeat_group(name), 1)) for name in sources)
            for _ in range(int(repeats + random.random())):
                is_raw = raw and random.random() < stage.raw_text_share
                whole = raw[random.integers(len(raw))] if is_raw else given
                pieces += whole.split(stage.piece_tokens, random)
        require_text(pieces)
        shuffled = [pieces[index] for index in random.permutation(len(pieces))]
        if stage.group_by_length:
            runs = bundle_by_length(shuffled, stage.batch_tokens, random)
        else:
            runs = bundle(shuffled, stage.batch_tokens)
        if self.rehearsed:
            rehearsed = [piece for whole in self.rehearsed for piece in whole.split(stage.piece_tokens, random)]
            runs = with_rehearsal(runs, rehearsed, self.recipe.rehearsal, random)
        seeds = random.integers(2**31, size=len(runs)).tolist()
        return [Bundle(run, seed) for run, seed in zip(runs, seeds, strict=True)]

    def collate_bundles(self, stage: Stage, bundles: Sequence[Bundle[Piece]]) -> dict[str, object]:
        noisy = []
        for pieces, seed in bundles:
            random = np.random.default_rng(seed)
            noisy += [with_noise(piece, stage, self.featurizer, random) for piece in pieces]
        return collate_pieces(noisy, self.featurizer)

    def evaluate(self, model: Model, split: Literal["dev", "test"]) -> list[Score]:
        return [
            Score(corpus.name, corpus.split, corpus.conditions, metric, value)
            for corpus in self.data[split]
            for metric, value in corpus.figures(self._results(model, corpus)).items()
        ]

    def validate(self, model: Model, stage: Stage) -> list[Score]:
        return [
            Score(corpus.name, corpus.split, corpus.conditions, corpus.metric, self._score(model, corpus))
            for corpus in self.data.dev
        ]

    @contextmanager
    def while_scoring(self, model: Model) -> Iterator[None]:
        self._scoring_runtime = CachingRuntime(runtime_class(self.recipe.scoring_runtime, model)(model))
        try:
            yield
        finally:
            self._scoring_runtime = None

    def tune(self, model: Model) -> None:
        config = model.config
        score = partial(self._score, model)

        def search(values: dict[str, float], grid: _Grid, corpora: Iterable[LabelledCorpus]) -> None:
            for scheme, own in _by_scheme(corpora).items():
                start = values.get(scheme)
                set_best_value(partial(setitem, values, scheme), grid.values, score, own, grid.limits)
                if start is not None:
                    values[scheme] = self._moved(start, values[scheme], own)

        search(config.link_biases, _LINK_BIASES, self.data.dev)
        search(config.singleton_thresholds, _SINGLETON_THRESHOLDS, (each for each in self.data.tune if each.singletons))
        for scheme, own in _by_scheme(corpus for corpus in self.data.tune if corpus.marks_all_mentions).items():
            start = config.score_weights.pop(scheme, None)
            results = [result for corpus in own for result in self._results(model, corpus)]
            documents = [document for corpus in own for document in corpus.documents]
            best = fit_score_weights(documents, results)
            config.score_weights[scheme] = [self._moved(*pair, own) for pair in zip(start or best, best, strict=True)]

    def _moved(self, start: float, best: float, corpora: Sequence[LabelledCorpus]) -> float:
        """A model that rehearsed is still near its start, whose settings then count for something."""
        mentions = sum(len(cluster) for corpus in corpora for each in corpus.documents for cluster in each.clusters)
        return as_far_as_supported(start, best, mentions) if self.data.rehearsed else best

    def card_fields(self, model: Model) -> dict[str, Any]:
        config = model.config
        with_rules = [type(LANGUAGES[code]).__name__ for code in config.languages if code in LANGUAGES]
        limits = [
            f"A mention lies within one sentence and has at most {config.max_mention_width} words.",
            self._describe_reach(model),
            f"Word splitting and the pronoun features are made for {', '.join(with_rules) or 'English'}.",
            "Scores were calibrated on the dev data, and may run high on other kinds of text.",
        ]
        trained = [*self.data.taught, *self.data.rehearsed, *(corpus.scheme for corpus in self.data.train)]
        if untrained := [scheme for scheme in config.schemes if scheme not in trained]:
            limits.append(f"This run did not train these schemes, which may have got worse: {', '.join(untrained)}.")
        stages = [stage.model_dump(mode="json", exclude=EVENT_FIELDS) for stage in self.recipe.plan()]
        return {"data": self.data.describe(), "schemes": config.schemes, "limits": limits, "stages": stages}

    @abstractmethod
    def _describe_reach(self, model: Model) -> str:
        """For the card: how far the model looks."""

    def _score(self, model: Model, corpus: LabelledCorpus) -> float:
        return corpus.headline(corpus.score(list(map(spans_of, self._results(model, corpus)))))

    def _results(self, model: Model, corpus: LabelledCorpus) -> list[Result]:
        coref = CoreferencePipeline(
            model, self.tokenizer, device=model.device, runtime=self._scoring_runtime or "torch"
        )
        with reading_any_language(model.config):
            return map_across_processes(corpus.documents, partial(corpus.results, coref))


def _by_scheme(corpora: Iterable[LabelledCorpus]) -> dict[str, list[LabelledCorpus]]:
    by_scheme = defaultdict(list)
    for corpus in corpora:
        by_scheme[str(corpus.scheme)].append(corpus)
    return by_scheme
