"""What training shares between the models of entity coreference."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from hashlib import sha256
from statistics import fmean
from typing import Any, ClassVar, Literal

import numpy as np

from ...checkpoints import locate
from ...configuration.base import AnaphorConfig
from ...configuration.errors import AnaphorError
from ...model_cards.card import Score, TrainingData
from ...pipelines.coreference import CoreferencePipeline
from ...pipelines.query_featurizer import featurizer_for
from ..corpora import CORPORA
from ..corpora.gap import GAP, GAP_TERMS
from ..evaluation import LabelledCorpus, read_labelled
from ..recipe import Recipe, Source, Stage
from .base import Task, shared_out
from .cached_outputs import cached_outputs
from .pieces import Piece, collate_pieces, merge_schemes
from .start import load_start

_LINK_BIASES = [0.0, -0.5, 0.5, -1.0, 1.0]  # the default first, as it wins a tie
_SINGLETON_THRESHOLDS = [0.5, 0.4, 0.6, 0.3, 0.7, 0.8]


class EntityTask(Task):
    model_class: ClassVar[Any]

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe
        self.model_class.config_class.check_settings(recipe.config)

        def read(source: Source, split: str, borrow_singletons: bool = False) -> LabelledCorpus:
            split = source.split or split
            corpus = read_labelled(source.corpus, split, data_dir, encoding)
            scheme = source.scheme or recipe.scheme or corpus.scheme
            corpus = replace(corpus, documents=corpus.documents[: source.documents], scheme=scheme)
            if borrow_singletons and source.singletons_from:
                return corpus.with_singletons_of(read_labelled(source.singletons_from, split, data_dir, encoding))
            return corpus

        self.corpora = {
            "train": [read(source, "train", borrow_singletons=True) for source in recipe.train],
            "dev": [read(source, "dev") for source in recipe.dev],
            "tune": [read(source, "dev", borrow_singletons=True) for source in recipe.dev],
            "test": [read(source, "test") for source in recipe.test],
        }
        if not recipe.dev:
            train, dev = zip(*(corpus.hold_out() for corpus in self.corpora["train"]), strict=True)
            self.corpora |= {"train": list(train), "dev": list(dev), "tune": list(dev)}
        for split in ("train", "dev"):
            if not any(document.clusters for corpus in self.corpora[split] for document in corpus.documents):
                names = ", ".join(corpus.name for corpus in self.corpora[split])
                raise AnaphorError(f"{names}: the {split} data marks no mention")
        self.schemes = self._settle_schemes()

    def _settle_schemes(self) -> list[str]:
        """Gives each corpus a scheme. Those that are trained come first, so the first is the model's default."""
        inherited = AnaphorConfig.of_checkpoint(locate(self.recipe.model)).schemes if self.recipe.model else []
        listed = self.recipe.config.get("schemes", [])
        scheme = self.corpora["train"][0].scheme or [*listed, *inherited, "custom"][0]
        for split, corpora in self.corpora.items():
            self.corpora[split] = [replace(corpus, scheme=corpus.scheme or scheme) for corpus in corpora]
        trained = [str(corpus.scheme) for corpus in self.corpora["train"]]
        schemes = list(dict.fromkeys([*listed, *trained, *inherited]))
        for corpus in self.corpora["dev"] + self.corpora["test"]:
            if corpus.scheme not in schemes:
                raise AnaphorError(
                    f"{corpus.name} is scored under scheme {corpus.scheme!r}, but the model will only have "
                    f"{', '.join(schemes)}; give it a `scheme`"
                )
        return schemes

    def data_digest(self) -> str:
        digest = sha256()
        for split in ("train", "dev"):
            for corpus in self.corpora[split]:
                for document in corpus.documents:
                    content = [split, corpus.scheme, document.text, document.clusters]
                    digest.update(ascii(content).encode())
        return digest.hexdigest()

    def build_model(self) -> Any:
        settings = {key: value for key, value in self.recipe.config.items() if key != "schemes"}
        if not self.recipe.model:
            settings["schemes"] = self.schemes
        model, self.tokenizer = load_start(self.model_class, self.recipe, settings)
        model.set_schemes(self.schemes)
        self.featurizer = featurizer_for(model.config, self.tokenizer)
        # Each document as its corpus cut it, and as the pipeline cuts raw text.
        self.views = [
            [Piece.whole(view, labelling, self.featurizer, complete) for view in (document, document.as_raw_text())]
            for complete in (True, False)
            for document, labelling in merge_schemes(
                corpus for corpus in self.corpora["train"] if corpus.marks_all_mentions == complete
            )
        ]
        return model

    def examples(self, stage: Stage, random: np.random.Generator) -> list[Any]:
        pieces = [
            piece.with_noise(stage, self.tokenizer.mask_token_id, random)
            for given, raw in self.views
            for piece in (raw if random.random() < stage.raw_text_share and raw.words else given).split(
                stage.piece_tokens, random
            )
        ]
        return [pieces[index] for index in random.permutation(len(pieces))]

    def collate(self, stage: Stage, examples: Sequence[Any]) -> dict[str, Any]:
        return collate_pieces(examples, self.featurizer)

    def evaluate(self, model: Any, split: Literal["dev", "test"]) -> list[Score]:
        return [
            Score(corpus.name, corpus.split, corpus.conditions, corpus.metric, self._score(model, corpus))
            for corpus in self.corpora[split]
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

        choose(model.config.link_biases, _LINK_BIASES, self.corpora["dev"])
        with_singletons = [corpus for corpus in self.corpora["tune"] if corpus.singletons]
        choose(model.config.singleton_thresholds, _SINGLETON_THRESHOLDS, with_singletons)

    def card_fields(self, model: Any) -> dict[str, Any]:
        data = []
        for source, corpus in zip(self.recipe.train, self.corpora["train"], strict=True):
            named = CORPORA.get(source.corpus)
            words = sum(len(document.words) for document in corpus.documents)
            terms = (named.licence, named.credit) if named else GAP_TERMS if source.corpus == GAP else ("", "")
            data.append(TrainingData(corpus.name, str(corpus.scheme), len(corpus.documents), words, *terms))
        config = model.config
        limits = [
            f"A mention lies within one sentence and has at most {config.max_mention_width} words.",
            self._reach(config),
            "Word splitting and the pronoun features are made for English.",
            "A mention's score is the model's own probability, and is not calibrated.",
        ]
        if untrained := [scheme for scheme in config.schemes if scheme not in {each.scheme for each in data}]:
            limits.append(f"This run did not train these schemes, which may have got worse: {', '.join(untrained)}.")
        stages = [stage.model_dump(mode="json") for stage in self.recipe.plan()]
        return {"data": data, "schemes": config.schemes, "limits": limits, "stages": stages}

    @abstractmethod
    def _reach(self, config: Any) -> str:
        """For the card: how far the model looks."""

    def _score(self, model: Any, corpus: LabelledCorpus) -> float:
        coref = CoreferencePipeline(model, self.tokenizer, device=model.device)
        return corpus.headline(corpus.score(shared_out(corpus.documents, partial(corpus.predict, coref))))
