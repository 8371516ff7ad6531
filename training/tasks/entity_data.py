"""The corpora and plain texts of a coreference recipe, read and checked."""

from dataclasses import replace
from functools import cached_property

from ...checkpoints import locate
from ...configuration.entities import EntityCorefConfig
from ...configuration.errors import AnaphorError
from ...model_cards.card import TrainingData
from ...pipelines.languages.guess import foreign_language
from ...pipelines.text.document import Document
from ..corpora.corpus import HELD_OUT, Corpus, public_name
from ..corpora.holding_out import every_tenth, every_tenth_or_fewer
from ..corpora.named import CORPORA
from ..corpora.written import WRITTEN, WRITTEN_TERMS
from ..digest import digest_of
from ..evaluation import LabelledCorpus, read_labelled
from ..recipe import Recipe, Source
from ..texts import Texts, join_paragraphs, read_texts
from . import teacher
from .exclusion import Exclusion
from .overlap import ScoredTexts
from .pieces import Labelling
from .rehearsal import texts_to_rehearse
from .repeats import check_repeats
from .splits import Splits

_UNLABELLED = "unlabelled"
_EPOCHS_OF_NEW_TEXT = 4  # after so many, the rehearsed texts come again
_PUBLIC_SCHEMES = frozenset(corpus.scheme for corpus in CORPORA.values())


def repeat_group(name: str) -> str:
    """In `repeats`, one source of plain text is `unlabelled/NAME`, and `unlabelled` stands for the rest."""
    return _UNLABELLED if name.startswith(f"{_UNLABELLED}/") else name


class EntityData(Splits[LabelledCorpus[Document]]):
    """Beside the splits, it has `tune`, which is `dev` with the singletons that it borrows, and the plain texts."""

    def __init__(self, recipe: Recipe, data_dir: str | None, encoding: str) -> None:
        self.recipe = recipe
        self.data_dir = data_dir
        self.encoding = encoding
        super().__init__(recipe, self._read, every_tenth)
        self.train = list(map(self._with_borrowed_singletons, self.train, recipe.train))
        self.tune = list(map(self._with_borrowed_singletons, self.dev, recipe.dev))

        self.exclusion = Exclusion(recipe, self._read, data_dir, encoding)
        scored = [text for corpus in self.dev + self.test if corpus.split != "train" for text in corpus.texts]
        self.scored = ScoredTexts(scored + self.exclusion.texts)
        self.drop_scored(self.scored)
        self.ensure_dev()
        self.tune = self.tune or list(self.dev)
        self._require_mentions()
        self._settle_schemes()

        self.unlabelled = [self._passages(read_texts(each, "train", data_dir, encoding)) for each in recipe.unlabelled]
        self.teacher_languages = teacher.config_of(recipe.teacher).languages if recipe.teacher else []
        self.held_out_passages = [] if self.dev else self._hold_out_passages()
        self._check_repeats()

    def digest(self) -> str:
        labelled = [
            [split, corpus.scheme, document.text, document.clusters]
            for split in ("train", "dev")
            for corpus in self[split]
            for document in corpus.documents
        ]
        unlabelled = [[self.recipe.teacher, corpus.texts] for corpus in self.unlabelled]
        return digest_of([*labelled, *unlabelled])

    def drop_excluded(self, exclusion: Exclusion) -> None:
        super().drop_excluded(exclusion)
        if not self.recipe.dev:
            self.tune = list(self.dev)

    def training_texts(self) -> list[list[str]]:
        """A teacher's labels teach no language that it cannot read itself."""
        texts = [corpus.texts for corpus in self.train]
        for corpus in self.unlabelled:
            texts.append([text for text in corpus.texts if not foreign_language(text, self.teacher_languages)])
        return texts

    def notes(self) -> list[str]:
        passages = [text for corpus in self.unlabelled for text in corpus.texts]
        foreign = sum(foreign_language(text, self.teacher_languages) is not None for text in passages)
        if not foreign:
            return []
        return [
            f"the teacher reads only {', '.join(self.teacher_languages)}, so its labels will be poor "
            f"in {foreign:,} of {len(passages):,} passages, whose languages the model does not gain"
        ]

    def ask_teacher(self) -> list[tuple[str, Document, Labelling]]:
        """Each plain text, with its name in `repeats` and its labels. Those that were held out become the dev data."""
        if not self.recipe.teacher:
            return []
        documents = [document for corpus in self.unlabelled for document in corpus.documents]
        passages = documents + self.held_out_passages
        labels = teacher.label(self.recipe.teacher, self.taught, passages, self.recipe.scoring_runtime)
        if self.held_out_passages:
            for scheme in self.taught:
                self._add_taught_dev(scheme, labels[len(documents) :])
        names = [f"{_UNLABELLED}/{corpus.name}" for corpus in self.unlabelled for _ in corpus.documents]
        return list(zip(names, documents, labels, strict=False))

    @cached_property
    def to_rehearse(self) -> list[Document]:
        if not self.rehearsed:
            return []
        words = sum(len(document.words) for corpus in self.train for document in corpus.documents)
        return texts_to_rehearse(self.recipe.rehearsal * words * _EPOCHS_OF_NEW_TEXT, self.scored)

    def ask_start(self) -> list[tuple[Document, Labelling]]:
        """The texts to rehearse, as the starting model labels them."""
        labels = teacher.label(str(self.recipe.model), self.rehearsed, self.to_rehearse) if self.rehearsed else []
        return list(zip(self.to_rehearse, labels, strict=True))

    def describe(self) -> list[TrainingData]:
        rows = [_card_row(corpus, str(corpus.scheme), corpus.terms.credit) for corpus in self.train]
        for corpus in self.unlabelled:
            credit = f"model-labelled, by {public_name(str(self.recipe.teacher))}"
            if corpus.terms.credit:
                credit += f"; texts: {corpus.terms.credit}"
            rows.append(_card_row(corpus, ", ".join(self.taught), credit))
        if self.rehearsed:
            credit = f"model-written; model-labelled, by {public_name(str(self.recipe.model))}"
            rehearsed = Corpus(WRITTEN, "train", self.to_rehearse, terms=WRITTEN_TERMS)
            rows.append(_card_row(rehearsed, ", ".join(self.rehearsed), credit))
        return rows

    def _read(self, source: Source, split: str) -> LabelledCorpus[Document]:
        corpus = read_labelled(source.corpus, source.split or split, self.data_dir, self.encoding)
        scheme = source.scheme or self.recipe.scheme or corpus.scheme
        return replace(corpus, documents=corpus.documents[: source.documents], scheme=scheme)

    def _with_borrowed_singletons(self, corpus: LabelledCorpus[Document], source: Source) -> LabelledCorpus[Document]:
        if not source.singletons_from:
            return corpus
        lender = read_labelled(source.singletons_from, corpus.split, self.data_dir, self.encoding)
        return corpus.with_singletons_of(lender)

    def _require_mentions(self) -> None:
        for split in ("train", "dev"):
            corpora = self[split]
            if corpora and not any(document.clusters for corpus in corpora for document in corpus.documents):
                raise AnaphorError(f"{', '.join(each.name for each in corpora)}: the {split} data marks no mention")

    def _check_repeats(self) -> None:
        names = [*(corpus.name for corpus in self.train), _UNLABELLED]
        names += [f"{_UNLABELLED}/{corpus.name}" for corpus in self.unlabelled]
        check_repeats(self.recipe, names)

    def _passages(self, texts: Texts) -> Corpus[Document]:
        runs = (list(filter(self._may_train_on, run)) for run in texts.runs)
        passages = (passage for run in runs for passage in join_paragraphs(run, teacher.PASSAGE_CHARACTERS))
        documents = [document for document in map(Document.from_text, passages) if document.words]
        if not documents:
            raise AnaphorError(f"{texts.name}: it has no text, apart from what is in the dev, test or excluded data")
        return Corpus(texts.name, "train", documents, terms=texts.terms)

    def _may_train_on(self, text: str) -> bool:
        return not (self.scored.overlap(text) or self.exclusion.has_spared_occupation(text))

    def _hold_out_passages(self) -> list[Document]:
        passages = []
        for index, corpus in enumerate(self.unlabelled):
            if len(corpus.documents) > 1:
                self.unlabelled[index], held_out = corpus.hold_out(every_tenth_or_fewer)
                passages += held_out.documents
        if not passages:
            raise AnaphorError("the unlabelled text is too short to hold any out; give more, or --dev-file")
        return passages

    def _add_taught_dev(self, scheme: str, labels: list[Labelling]) -> None:
        documents = []
        for passage, labelling in zip(self.held_out_passages, labels, strict=True):
            clusters = [[(start, end) for start, end in cluster] for cluster in labelling[scheme]]  # JSON gave lists
            documents.append(replace(passage, clusters=clusters))
        corpus = LabelledCorpus(f"model-labelled {scheme}", HELD_OUT, documents, scheme, singletons=True, raw_text=True)
        self.dev.append(corpus)
        self.tune.append(corpus)

    def _settle_schemes(self) -> None:
        """Gives each corpus a scheme. Those that are trained come first, so the first is the model's default."""
        recipe = self.recipe
        inherited = EntityCorefConfig.of_checkpoint(locate(recipe.model)).schemes if recipe.model else []
        offered = teacher.config_of(recipe.teacher).schemes if recipe.teacher else []
        listed = recipe.config.get("schemes", [])
        first_trained = self.train[0].scheme if self.train else None
        # A public corpus's scheme could not be both rehearsed and changed to the user's.
        adaptable = [] if recipe.rehearses and inherited[0] in _PUBLIC_SCHEMES else inherited
        default = first_trained or [*listed, *adaptable, *offered, "custom"][0]
        for corpora in (self.train, self.dev, self.tune, self.test):
            corpora[:] = [replace(corpus, scheme=corpus.scheme or default) for corpus in corpora]
        trained = [str(corpus.scheme) for corpus in self.train]
        self.schemes = list(dict.fromkeys([*listed, *trained, *inherited])) or offered
        self.rehearsed = [scheme for scheme in inherited if recipe.rehearses and scheme not in trained]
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


def _card_row(corpus: Corpus[Document], schemes: str, credit: str) -> TrainingData:
    words = sum(len(document.words) for document in corpus.documents)
    return TrainingData(corpus.name, schemes, len(corpus.documents), words, corpus.terms.licence, credit)
