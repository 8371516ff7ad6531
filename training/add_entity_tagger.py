"""`python -m anaphor.training.add_entity_tagger`: teaches a span model GUM's types, and the genders of first names."""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from ..modeling.layers.mentions import Mentions
from ..modeling.layers.pair_features import head_words
from ..modeling.layers.windows import Encoder, embedding_size_of
from ..modeling.span.entity_tagger import EntityTagger, spellings
from ..modeling.span.word_tagger import surroundings_of_words
from ..pipelines.command_line import Parser, add_data_dir_option, run_command
from ..pipelines.runtimes.table import runtime_class
from ..pipelines.runtimes.tensors import as_tensors
from ..pipelines.runtimes.torch_runtime import TorchRuntime
from ..pipelines.text.document import Document
from .added_heads import FinishedModel
from .corpora.named import CORPORA
from .entity_labels import ENTITY_TYPES, gendered_names, gum_words, typed_mentions
from .word_tagging import fit

_STEPS = 3000
_PENALTY = 0.1  # on the squared weights for a name's gender, so that an unknown name leans little
_SURE = 1.0  # log odds


class Examples(NamedTuple):
    inputs: Tensor  # [examples, size]
    targets: Tensor  # [examples]


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("model", help="the folder of a span model or of its adapter; the tagger is written into it")
    add_data_dir_option(parser)
    arguments = parser.parse_args(argv)
    return run_command(lambda: add_entity_tagger(arguments.model, arguments.data_dir))


def add_entity_tagger(name: str, data_dir: str | None) -> None:
    finished = FinishedModel(name)
    model = finished.model
    names = gendered_names("train", data_dir)
    known = {name for name, _ in names}
    new_names = [each for each in gendered_names("dev", data_dir) if each[0] not in known]
    torch.manual_seed(0)
    hidden_size = model.config.encoder_config.hidden_size
    tagger = EntityTagger(hidden_size, embedding_size_of(model.encoder), len(ENTITY_TYPES))
    fit(tagger.types, *_types(finished, "train", data_dir), _STEPS, 1e-3)
    _fit_leanings(tagger.leanings, _genders(finished, names))
    tagger.half().float()  # as it is stored

    dev = _types(finished, "dev", data_dir)
    _report("GUM dev, types of mentions", tagger.types(dev.inputs).argmax(1) == dev.targets)
    dev = _genders(finished, new_names)
    leanings = tagger.leanings(dev.inputs)[:, 0]
    is_right = (leanings > 0) == dev.targets
    _report("dev, genders of names that are not in train", is_right)
    _report("those of which it is sure", is_right[leanings.abs() > _SURE])
    finished.store("entity_tagger", tagger, {"entity_types": ENTITY_TYPES})


def _report(title: str, is_right: Tensor) -> None:
    print(f"{title}: {100 * is_right.float().mean():.1f}% of {len(is_right):,} right")


def _types(finished: FinishedModel, split: str, data_dir: str | None) -> Examples:
    inputs, targets = zip(*_types_by_document(finished, split, data_dir), strict=True)
    return Examples(torch.cat(inputs), torch.cat(targets))


@torch.no_grad()
def _types_by_document(finished: FinishedModel, split: str, data_dir: str | None) -> Iterator[Examples]:
    model = finished.model
    featurizer = finished.featurizer
    encoder = _fastest_encoder(finished)
    for path in CORPORA["gum"].files(split, data_dir):
        document, words = gum_words(path)
        if types := typed_mentions(words):
            batch = as_tensors(featurizer.collate([featurizer.encode(document)]), model.device)
            heads = head_words(Mentions.given(torch.tensor(list(types))), batch)
            inputs = surroundings_of_words(model.read(batch, encoder), batch)[heads]
            yield Examples(inputs, torch.tensor([ENTITY_TYPES.index(each) for each in types.values()]))


def _fastest_encoder(finished: FinishedModel) -> Encoder:
    runtime = runtime_class(None, finished.model)(finished.model)
    assert isinstance(runtime, TorchRuntime)
    return runtime.encoder()


@torch.no_grad()
def _genders(finished: FinishedModel, names: Sequence[tuple[str, bool]]) -> Examples:
    words = finished.featurizer.encode(Document.from_sentences([[name] for name, _ in names]))
    batch = as_tensors(finished.featurizer.collate([words]), finished.model.device)
    inputs = spellings(finished.model.encoder, batch, torch.arange(len(names)))
    return Examples(inputs, torch.tensor([is_feminine for _, is_feminine in names]))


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


if __name__ == "__main__":
    sys.exit(main())
