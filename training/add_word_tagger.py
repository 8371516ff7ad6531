"""`python -m anaphor.training.add_word_tagger`: gives a span model a word tagger, learned from GUM's tags."""

import random
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import torch

from ..modeling.span.word_tagger import WordTagger
from ..pipelines.command_line import Parser, add_data_dir_option, run_command
from ..pipelines.features.words import Featurizer
from ..pipelines.formats.files import files_under, read_text
from ..pipelines.languages.word_tags import Tag
from ..pipelines.text.document import Document
from ..pipelines.text.prose import Prose
from .added_heads import FinishedModel
from .corpora.named import CORPORA
from .entity_labels import gum_words
from .word_tagging import TaggedText, as_feminine, fit, surroundings

_TREEBANK_TAGS = {
    "PRP": Tag.PRONOUN,
    "PRP$": Tag.POSSESSIVE,
    "NN": Tag.NOUN,
    "NNS": Tag.PLURAL_NOUN,
    "NNP": Tag.NAME,
    "NNPS": Tag.PLURAL_NAME,
} | dict.fromkeys(["VB", "VBD", "VBG", "VBN", "VBP", "VBZ"], Tag.VERB)
_SENTENCES_PER_PRONOUN = 5000  # of plain text, with *him* and with *his*
_SENTENCES_PER_WORD = 200  # that follows the pronoun
_WORDS_AROUND = 14
_STEPS = 12_000


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("model", help="the folder of a span model or of its adapter; the tagger is written into it")
    parser.add_argument("--texts", type=Path, help="a folder of .txt files, whose him and his add examples of her")
    add_data_dir_option(parser)
    arguments = parser.parse_args(argv)
    return run_command(lambda: add_word_tagger(arguments.model, arguments.data_dir, arguments.texts))


def add_word_tagger(name: str, data_dir: str | None, texts: Path | None) -> None:
    finished = FinishedModel(name)
    model = finished.model
    featurizer = finished.featurizer

    train = list(_gum(featurizer, "train", data_dir))
    train += [as_feminine(text, featurizer) for text in _sentences_about_men(train, texts, featurizer)]
    torch.manual_seed(0)
    tagger = WordTagger(model.config.encoder_config.hidden_size, len(Tag))
    fit(tagger, surroundings(model, featurizer, train), _targets(train), _STEPS, 1e-3)
    tagger.half().float()  # as it is stored

    dev = list(_gum(featurizer, "dev", data_dir))
    her = [text for each in dev for text in (_only_her(each), as_feminine(each, featurizer)) if text.tags]
    for title, part in ("all words", dev), ("her, with him and his made her", her):
        right = tagger(surroundings(model, featurizer, part)).argmax(1) == _targets(part)
        print(f"GUM dev, {title}: {100 * right.float().mean():.1f}% of {len(right):,} right")
    finished.store("word_tagger", tagger, {"word_tags": list(Tag)})


def _gum(featurizer: Featurizer, split: str, data_dir: str | None) -> Iterator[TaggedText]:
    for path in CORPORA["gum"].files(split, data_dir):
        document, words = gum_words(path)
        tags = [_TREEBANK_TAGS.get(word["xpos"], Tag.OTHER) for word in words]
        yield TaggedText(featurizer.encode(document), dict(enumerate(tags)))


def _sentences_about_men(gum: list[TaggedText], texts: Path | None, featurizer: Featurizer) -> list[TaggedText]:
    """Those in which a word follows *him* or *his*. First come the words that follow both, as *back* does."""
    encoded = [text.words for text in gum]
    for path in files_under(texts, lambda file: file.suffix == ".txt") if texts else []:
        encoded.append(featurizer.encode(Prose.of(Document.from_text(read_text(path))).in_place))
    found: dict[str, dict[str, list[TaggedText]]] = {"him": defaultdict(list), "his": defaultdict(list)}
    for words in encoded:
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
        hard = [text for word in by_word if word in doubtful for text in by_word[word][:_SENTENCES_PER_WORD]]
        easy = [text for word in by_word if word not in doubtful for text in by_word[word][:_SENTENCES_PER_WORD]]
        chance.shuffle(easy)
        chosen += (hard + easy)[:_SENTENCES_PER_PRONOUN]
    return chosen


def _only_her(text: TaggedText) -> TaggedText:
    return TaggedText(text.words, {at: tag for at, tag in text.tags.items() if text.words.spellings[at] == "her"})


def _targets(texts: Iterable[TaggedText]) -> torch.Tensor:
    return torch.tensor([list(Tag).index(tag) for text in texts for tag in text.tags.values()])


if __name__ == "__main__":
    sys.exit(main())
