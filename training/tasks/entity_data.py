"""The corpora and plain texts of a coreference recipe, read and checked."""

from dataclasses import replace
from hashlib import sha256

from ...checkpoints import locate
from ...configuration.base import AnaphorConfig
from ...configuration.errors import AnaphorError, unknown_name
from ...model_cards.card import TrainingData
from ...pipelines.languages.guess import foreign_language
from ...pipelines.text.document import Document
from ..evaluation import LabelledCorpus, public_name, read_labelled
from ..recipe import Recipe, Source
from ..texts import Texts, join_paragraphs, read_texts
from . import teacher
from .exclusion import Exclusion
from .overlap import ScoredTexts
from .pieces import Labelling

_MOST_HELD_OUT = 50  # of the teacher's documents, where there is no other dev data
_UNLABELLED = "unlabelled"


def group_of(name: str) -> str:
    """In `repeats`, one source of plain text is `unlabelled/NAME`, and `unlabelled` stands for the rest."""
    return _UNLABELLED if name.startswith(f"{_UNLABELLED}/") else name


class EntityData:
    """`tune` is `dev` with the singletons that it borrows."""

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe

        def read(source: Source, split: str, borrow_singletons: bool = False) -> LabelledCorpus:
            split = source.split or split
            corpus = read_labelled(source.corpus, split, data_dir, encoding)
            scheme = source.scheme or recipe.scheme or corpus.scheme
            corpus = replace(corpus, documents=corpus.documents[: source.documents], scheme=scheme)
            if borrow_singletons and source.singletons_from:
                return corpus.with_singletons_of(read_labelled(source.singletons_from, split, data_dir, encoding))
            return corpus

        self.train = [read(source, "train", borrow_singletons=True) for source in recipe.train]
        self.dev = [read(source, "dev") for source in recipe.dev]
        self.tune = [read(source, "dev", borrow_singletons=True) for source in recipe.dev]
        self.test = [read(source, "test") for source in recipe.test]
        scored = [each.text for corpus in self.dev + self.test if corpus.split != "train" for each in corpus.documents]
        self.exclusion = Exclusion(
            recipe, lambda source: (each.text for each in read(source, "test").documents), data_dir, encoding
        )
        self.scored = ScoredTexts(scored + self.exclusion.texts)
        # Public corpora draw on the same sources. What users label themselves loses only what they exclude.
        self.train = [self._unscored(corpus) if any(corpus.terms) else corpus for corpus in self.train]
        if self.train and not self.dev:
            self.train, self.dev = map(list, zip(*(corpus.hold_out() for corpus in self.train), strict=True))
            self.tune = list(self.dev)
        for split, corpora in [("train", self.train), ("dev", self.dev)]:
            if corpora and not any(document.clusters for corpus in corpora for document in corpus.documents):
                raise AnaphorError(f"{', '.join(each.name for each in corpora)}: the {split} data marks no mention")
        self._settle_schemes()
        sources = [read_texts(source, "train", data_dir, encoding) for source in recipe.unlabelled]
        self.unlabelled = [(texts, self._passages(texts)) for texts in sources]
        self.teacher_languages = teacher.config_of(recipe.teacher).languages if recipe.teacher else []
        self.held_out = [] if self.dev else self._hold_out_passages()
        names = [*(corpus.name for corpus in self.train), _UNLABELLED]
        names += [f"{_UNLABELLED}/{texts.name}" for texts in sources]
        for name in (name for stage in recipe.plan() for name in stage.repeats if name not in names):
            raise unknown_name("corpus to repeat", name, names)

    def digest(self) -> str:
        digest = sha256()
        for split, corpora in [("train", self.train), ("dev", self.dev)]:
            for corpus in corpora:
                for document in corpus.documents:
                    digest.update(ascii([split, corpus.scheme, document.text, document.clusters]).encode())
        for _, documents in self.unlabelled:
            digest.update(ascii([self.recipe.teacher, [document.text for document in documents]]).encode())
        return digest.hexdigest()

    def drop_excluded(self) -> None:
        self.exclusion.apply(self.train, self.dev, "documents", LabelledCorpus.hold_out)
        if not self.recipe.dev:
            self.tune = list(self.dev)

    def training_texts(self) -> list[list[str]]:
        """A teacher's labels teach no language that it cannot read itself."""
        texts = [[document.text for document in corpus.documents] for corpus in self.train]
        for _, documents in self.unlabelled:
            texts.append([each.text for each in documents if not foreign_language(each.text, self.teacher_languages)])
        return texts

    def notes(self) -> list[str]:
        passages = [document.text for _, documents in self.unlabelled for document in documents]
        if not (foreign := sum(foreign_language(text, self.teacher_languages) is not None for text in passages)):
            return []
        return [
            f"the teacher reads only {', '.join(self.teacher_languages)}, so its labels will be poor "
            f"in {foreign:,} of {len(passages):,} passages, whose languages the model does not gain"
        ]

    def ask_teacher(self) -> list[tuple[str, Document, Labelling]]:
        """Each plain text, with its name in `repeats` and its labels. Those that were held out become the dev data."""
        if not self.recipe.teacher:
            return []
        documents = [document for _, documents in self.unlabelled for document in documents]
        labels = teacher.label(self.recipe.teacher, self.taught, documents + self.held_out)
        for scheme in self.taught if self.held_out else []:
            held_out = [
                replace(document, clusters=[[(start, end) for start, end in cluster] for cluster in labelling[scheme]])
                for document, labelling in zip(self.held_out, labels[len(documents) :], strict=True)
            ]
            corpus = LabelledCorpus(f"model-labelled {scheme}", "held-out", held_out, scheme, True, raw_text=True)
            self.dev, self.tune = [*self.dev, corpus], [*self.tune, corpus]
        names = [f"{_UNLABELLED}/{texts.name}" for texts, passages in self.unlabelled for _ in passages]
        return list(zip(names, documents, labels, strict=False))

    def describe(self) -> list[TrainingData]:
        def row(name: str, scheme: str, documents: list[Document], licence: str, credit: str) -> TrainingData:
            return TrainingData(
                name, scheme, len(documents), sum(len(each.words) for each in documents), licence, credit
            )

        rows = [row(corpus.name, str(corpus.scheme), corpus.documents, *corpus.terms) for corpus in self.train]
        for texts, documents in self.unlabelled:
            licence, credit = texts.terms
            labeller = f"model-labelled, by {public_name(str(self.recipe.teacher))}{credit and f'; texts: {credit}'}"
            rows.append(row(texts.name, ", ".join(self.taught), documents, licence, labeller))
        return rows

    def _unscored(self, corpus: LabelledCorpus) -> LabelledCorpus:
        return replace(corpus, documents=[each for each in corpus.documents if not self.scored.overlap(each.text)])

    def _passages(self, texts: Texts) -> list[Document]:
        runs = ([text for text in run if not self.scored.overlap(text)] for run in texts.runs)
        passages = (passage for run in runs for passage in join_paragraphs(run, teacher.PASSAGE_CHARACTERS))
        if documents := [document for document in map(Document.from_text, passages) if document.words]:
            return documents
        raise AnaphorError(f"{texts.name}: it has no text, apart from what is in the dev, test or excluded data")

    def _hold_out_passages(self) -> list[Document]:
        held_out = []
        for _, documents in self.unlabelled:
            if len(documents) > 1:
                step = max(10, len(documents) // _MOST_HELD_OUT)
                held_out += documents[::-step]
                del documents[::-step]
        if not held_out:
            raise AnaphorError("the unlabelled text is too short to hold any out; give more, or --dev-file")
        return held_out

    def _settle_schemes(self) -> None:
        """Gives each corpus a scheme. Those that are trained come first, so the first is the model's default."""
        recipe = self.recipe
        inherited = AnaphorConfig.of_checkpoint(locate(recipe.model)).schemes if recipe.model else []
        offered = teacher.config_of(recipe.teacher).schemes if recipe.teacher else []
        listed = recipe.config.get("schemes", [])
        default = (self.train and self.train[0].scheme) or [*listed, *inherited, *offered, "custom"][0]
        self.train, self.dev, self.tune, self.test = (
            [replace(corpus, scheme=corpus.scheme or default) for corpus in corpora]
            for corpora in (self.train, self.dev, self.tune, self.test)
        )
        self.schemes = list(dict.fromkeys([*listed, *(str(each.scheme) for each in self.train), *inherited])) or offered
        self.taught = [scheme for scheme in self.schemes if scheme in offered]
        if recipe.teacher and not self.taught:
            raise AnaphorError(
                f"the teacher has {', '.join(offered)}, and none of the schemes {', '.join(self.schemes)}"
            )
        for corpus in self.dev + self.test:
            if corpus.scheme not in self.schemes:
                raise AnaphorError(
                    f"{corpus.name} is scored under scheme {corpus.scheme!r}, but the model will only have "
                    f"{', '.join(self.schemes)}; give it a `scheme`"
                )
