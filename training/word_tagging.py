"""What a span model's taggers read, how they are fitted, and how they outlive fine-tuning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn import functional

from ..modeling.layers.windows import Encoder
from ..modeling.span.model import SpanCorefModel
from ..modeling.span.word_tagger import WordTagger, surroundings_of_words
from ..pipelines.features.words import EncodedWords, Featurizer
from ..pipelines.languages.word_tags import Tag
from ..pipelines.runtimes.tensors import as_tensors
from .grouping import in_groups

_FEMININE = {"he": "she", "him": "her", "his": "her", "himself": "herself"}
_TAG_OF_MASCULINE = {"him": Tag.PRONOUN, "his": Tag.POSSESSIVE}
_WORDS_PER_PASS = 2000
_WORDS_PER_STEP = 256
_WORDS_TO_CARRY_OVER = 60_000
_STEPS_TO_CARRY_OVER = 500
_LEAST_AGREEMENT = 0.9  # with the old tags, on words that were held out
_SURE_OF_A_TYPE = 0.7  # most words head no mention, and have no type to agree on


@dataclass(frozen=True)
class TaggedText:
    words: EncodedWords
    tags: Mapping[int, Tag]  # by word; not all need have one


def as_feminine(text: TaggedText, featurizer: Featurizer) -> TaggedText:
    """*Him* and *his* tell apart what *her* does not, so any text about a man labels *her* once he is a woman."""
    changes = {}
    tags = {}
    for index, spelling in enumerate(text.words.spellings):
        if feminine := _FEMININE.get(spelling.lower()):
            changes[index] = feminine.title() if spelling.istitle() else feminine
        if tag := _TAG_OF_MASCULINE.get(spelling.lower()):
            tags[index] = tag
    return replace(text, words=featurizer.respell(text.words, changes), tags=tags)


@torch.no_grad()
def surroundings(
    model: SpanCorefModel, featurizer: Featurizer, texts: Iterable[TaggedText], encoder: Encoder | None = None
) -> Tensor:
    """What the tagger reads of each tagged word, in the order of the texts' `tags`."""
    rows = []
    for group in in_groups(texts, _WORDS_PER_PASS, lambda text: len(text.words)):
        batch = as_tensors(featurizer.collate([text.words for text in group]), model.device)
        of_texts = surroundings_of_words(model.read(batch, encoder), batch).split([len(text.words) for text in group])
        rows += [own[list(text.tags)].float().cpu() for own, text in zip(of_texts, group, strict=True)]
    return torch.cat(rows)


def fit(tagger: WordTagger, inputs: Tensor, targets: Tensor, steps: int, learning_rate: float) -> WordTagger:
    """`targets` are tags [words] or probabilities [words, tags]."""
    generator = torch.Generator().manual_seed(0)
    optimizer = torch.optim.AdamW(tagger.requires_grad_().parameters(), learning_rate, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    for _ in range(steps):
        chosen = torch.randint(len(inputs), (_WORDS_PER_STEP,), generator=generator)
        kept = torch.rand(_WORDS_PER_STEP, inputs.shape[1], generator=generator) > 0.1  # dropout
        optimizer.zero_grad()
        functional.cross_entropy(tagger(inputs[chosen] * kept / 0.9), targets[chosen]).backward()
        optimizer.step()
        schedule.step()
    return tagger


def carry_over(
    start: SpanCorefModel, tuned: SpanCorefModel, featurizer: Featurizer, texts: Sequence[EncodedWords]
) -> None:
    """Gives a fine-tuned model the taggers of its start, each fitted to tag the training texts as it did before.

    It does not get one for which the encoder has changed too much.
    """
    samples = list(_samples(texts, featurizer))
    before = surroundings(start.eval(), featurizer, samples)
    after = surroundings(tuned.eval(), featurizer, samples)
    if start.word_tagger is not None:
        word_tagger = deepcopy(start.word_tagger).cpu()
        if _refit(word_tagger, before, after):
            tuned.set_word_tagger(word_tagger.to(tuned.device), start.config.word_tags)
    if start.entity_tagger is not None:
        entity_tagger = deepcopy(start.entity_tagger).cpu()  # its leanings read embeddings, which barely move
        if _refit(entity_tagger.types, before, after, _SURE_OF_A_TYPE):
            tuned.set_entity_tagger(entity_tagger.to(tuned.device), start.config.entity_types)


def _refit(tagger: WordTagger, before: Tensor, after: Tensor, least_probability: float = 0.0) -> bool:
    """Whether it then tags held-out words as it did, of those whose tag had `least_probability`."""
    with torch.no_grad():
        targets = tagger(before).softmax(1)
    is_held_out = torch.arange(len(after)) % 10 == 9
    steps = min(_STEPS_TO_CARRY_OVER, 1 + 4 * len(after) // _WORDS_PER_STEP)
    fit(tagger, after[~is_held_out], targets[~is_held_out], steps, 3e-4)
    is_tested = is_held_out & (targets.amax(1) >= least_probability)
    agrees = tagger(after[is_tested]).argmax(1) == targets[is_tested].argmax(1)
    return bool(agrees.sum() >= _LEAST_AGREEMENT * len(agrees))


def _samples(documents: Sequence[EncodedWords], featurizer: Featurizer) -> Iterator[TaggedText]:
    """The openings of the documents with all their words marked, and again with each *him* and *his* as *her*."""
    share = max(_WORDS_PER_PASS // 10, _WORDS_TO_CARRY_OVER // len(documents))
    for document in documents[: _WORDS_TO_CARRY_OVER // share]:
        if words := document[:share]:
            text = TaggedText(words, dict.fromkeys(range(len(words)), Tag.OTHER))
            yield text
            if (swapped := as_feminine(text, featurizer)).tags:
                yield swapped
