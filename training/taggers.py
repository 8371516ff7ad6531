"""Fits a span model's two taggers to GUM, over its finished encoder."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import deepcopy
from itertools import pairwise
from typing import NamedTuple, cast

import torch
from peft import PeftModel
from torch import Tensor, nn

from ..modeling.layers.mentions import Mentions
from ..modeling.layers.pair_features import head_words
from ..modeling.layers.windows import embedding_size_of
from ..modeling.span.entity_tagger import EntityTagger, spellings
from ..modeling.span.model import SpanCorefModel
from ..modeling.span.word_tagger import WordTagger
from ..pipelines.features.words import EncodedWords, Featurizer
from ..pipelines.languages.word_tags import Tag
from ..pipelines.runtimes.table import runtime_class
from ..pipelines.runtimes.tensors import as_tensors
from ..pipelines.runtimes.torch_runtime import TorchRuntime
from ..pipelines.text.document import Document
from .corpora.named import CORPORA
from .entity_labels import ENTITY_TYPES, gendered_names, gum_words, typed_mentions
from .word_tagging import TaggedText, as_feminine, fit, surroundings

_TREEBANK_TAGS = {
    "PRP": Tag.PRONOUN,
    "PRP$": Tag.POSSESSIVE,
    "NN": Tag.NOUN,
    "NNS": Tag.PLURAL_NOUN,
    "NNP": Tag.NAME,
    "NNPS": Tag.PLURAL_NAME,
} | dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"], Tag.VERB)
_WORDS_PER_CLAUSE = 30  # of GUM, for each clause with *him* and each with *his*
_CLAUSES_PER_WORD = 200  # that follows the pronoun
_WORDS_AROUND = 14
_WORDS_PER_STEP = 12  # some twenty passes, as a step has 256
_FEWEST_STEPS = 1000
_PENALTY = 0.1  # on the squared weights for a name's gender, so that an unknown name leans little
_SURE = 1.0  # log odds


class Examples(NamedTuple):
    inputs: Tensor  # [examples, size]
    targets: Tensor  # [examples]


class _GumText(NamedTuple):
    tagged: TaggedText  # every word is
    heads: Tensor  # [mentions]
    types: list[int]  # of those


class TaggerTrainer:
    def __init__(self, model: SpanCorefModel, featurizer: Featurizer, data_dir: str | None) -> None:
        self.model = _merged(model).eval()
        self.featurizer = featurizer
        self.data_dir = data_dir
        runtime = runtime_class(None, self.model)(self.model)
        assert isinstance(runtime, TorchRuntime)
        self.encoder = runtime.encoder()  # the fastest

    def fit(self, words: int, texts: Iterable[EncodedWords]) -> tuple[WordTagger, EntityTagger]:
        """To at most so many words of GUM, and to examples of *her* that are made from `texts`."""
        gum = list(self._gum("train", words))
        clauses = _clauses_about_men([*(text.tagged.words for text in gum), *texts], words // _WORDS_PER_CLAUSE)
        her = [as_feminine(clause, self.featurizer) for clause in clauses]
        tags = self._tags([*(text.tagged for text in gum), *her])
        types = _types(gum, tags)

        torch.manual_seed(0)
        hidden_size = self.model.config.encoder_config.hidden_size
        word_tagger = fit(WordTagger(hidden_size, len(Tag)), *tags, _steps(tags), 1e-3)
        entity_tagger = EntityTagger(hidden_size, embedding_size_of(self.encoder), len(ENTITY_TYPES))
        fit(entity_tagger.types, *types, _steps(types), 1e-3)
        _fit_leanings(entity_tagger.leanings, self._genders(gendered_names("train", self.data_dir)))
        return word_tagger.half().float(), entity_tagger.half().float()  # as they are stored

    @torch.no_grad()
    def rightness_on_dev(self, word_tagger: WordTagger, entity_tagger: EntityTagger, words: int) -> dict[str, Tensor]:
        """For each measure, which of its examples are right."""
        gum = list(self._gum("dev", words))
        tagged = [text.tagged for text in gum]
        tags = self._tags(tagged)
        types = _types(gum, tags)
        her = self._tags([*map(_only_her, tagged), *(as_feminine(text, self.featurizer) for text in tagged)])
        known = {name for name, _ in gendered_names("train", self.data_dir)}
        names = self._genders([each for each in gendered_names("dev", self.data_dir) if each[0] not in known])
        leanings = entity_tagger.leanings(names.inputs)[:, 0]
        has_right_gender = (leanings > 0) == names.targets
        return {
            "tags of all words": word_tagger(tags.inputs).argmax(1) == tags.targets,
            "her, with him and his made her": word_tagger(her.inputs).argmax(1) == her.targets,
            "types of mentions": entity_tagger.types(types.inputs).argmax(1) == types.targets,
            "genders of names that are not in train": has_right_gender,
            "those of which it is sure": has_right_gender[leanings.abs() > _SURE],
        }

    def _gum(self, split: str, most_words: int) -> Iterator[_GumText]:
        """An opening of each document, so that few words still have all genres."""
        parsed = list(map(gum_words, CORPORA["gum"].files(split, self.data_dir)))
        share = min(1, most_words / sum(len(words) for _, words in parsed))
        for document, words in parsed:
            end = next(end for _, end in document.sentence_ranges if end >= share * len(words))
            encoded = self.featurizer.encode(document)[:end]
            tags = [_TREEBANK_TAGS.get(word["xpos"], Tag.OTHER) for word in words[:end]]
            types = typed_mentions(words[:end])
            mentions = Mentions.given(torch.tensor(list(types), dtype=torch.long).reshape(-1, 2))
            heads = head_words(mentions, as_tensors(self.featurizer.collate([encoded])))
            yield _GumText(
                TaggedText(encoded, dict(enumerate(tags))), heads, [*map(ENTITY_TYPES.index, types.values())]
            )

    def _tags(self, texts: Sequence[TaggedText]) -> Examples:
        tagged = [text for text in texts if text.tags]
        targets = torch.tensor([list(Tag).index(tag) for text in tagged for tag in text.tags.values()])
        return Examples(surroundings(self.model, self.featurizer, tagged, self.encoder), targets)

    @torch.no_grad()
    def _genders(self, names: Sequence[tuple[str, bool]]) -> Examples:
        words = self.featurizer.encode(Document.from_sentences([[name] for name, _ in names]))
        batch = as_tensors(self.featurizer.collate([words]), self.model.device)
        inputs = spellings(self.model.encoder, batch, torch.arange(len(names), device=self.model.device))
        return Examples(inputs.cpu(), torch.tensor([is_feminine for _, is_feminine in names]))


def _merged(model: SpanCorefModel) -> SpanCorefModel:
    if not isinstance(model.encoder, PeftModel):
        return model
    copy = deepcopy(model)
    copy.register_module("encoder", cast(PeftModel, copy.encoder).merge_and_unload())
    return copy


def _types(gum: Sequence[_GumText], tags: Examples) -> Examples:
    """`tags` opens with the words of `gum`, and a mention's type is read off the same input as its head's tag."""
    rows = []
    first = 0
    for text in gum:
        rows.append(first + text.heads)
        first += len(text.tagged.words)
    return Examples(tags.inputs[torch.cat(rows)], torch.tensor([each for text in gum for each in text.types]))


def _steps(examples: Examples) -> int:
    return max(_FEWEST_STEPS, len(examples.targets) // _WORDS_PER_STEP)


def _clauses_about_men(texts: Iterable[EncodedWords], count: int) -> list[TaggedText]:
    """So many in which a word follows *him*, and *his*. First come the words that follow both, as *back* does."""
    found: dict[str, dict[str, list[TaggedText]]] = {"him": defaultdict(list), "his": defaultdict(list)}
    for words in texts:
        sentences = words.columns["sentences"]
        for index, (word, following) in enumerate(pairwise(words.spellings)):
            if word.lower() in found and following.isalpha():
                start, end = sentences.searchsorted([sentences[index], sentences[index] + 1])
                clause = words[max(start, index - _WORDS_AROUND) : min(end, index + _WORDS_AROUND)]
                found[word.lower()][following].append(TaggedText(clause, {}))
    doubtful = found["him"].keys() & found["his"].keys()
    chance = random.Random(0)
    chosen = []
    for by_word in found.values():
        hard = [text for word in by_word if word in doubtful for text in by_word[word][:_CLAUSES_PER_WORD]]
        easy = [text for word in by_word if word not in doubtful for text in by_word[word][:_CLAUSES_PER_WORD]]
        chance.shuffle(hard)
        chance.shuffle(easy)
        chosen += (hard + easy)[:count]
    return chosen


def _only_her(text: TaggedText) -> TaggedText:
    return TaggedText(text.words, {at: tag for at, tag in text.tags.items() if text.words.spellings[at] == "her"})


def _fit_leanings(layer: nn.Linear, examples: Examples) -> None:
    """A logistic regression in which both genders weigh the same, however many names each has."""
    targets = examples.targets.float()
    weights = 0.5 / torch.where(examples.targets, targets.mean(), 1 - targets.mean())
    optimizer = torch.optim.LBFGS(layer.parameters(), max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        total = nn.functional.binary_cross_entropy_with_logits(layer(examples.inputs)[:, 0], targets, weights)
        total = total + _PENALTY * layer.weight.square().sum()
        total.backward()
        return total

    optimizer.step(loss)
