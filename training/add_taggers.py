"""`python -m anaphor.training.add_taggers`: gives a finished span model its word tagger and its entity tagger."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from transformers import AutoTokenizer

from ..checkpoints import HEADS, is_adapter, locate, stored_folder
from ..configuration.errors import AnaphorError
from ..modeling.span.model import SpanCorefModel
from ..pipelines.command_line import Parser, add_data_dir_option, run_command
from ..pipelines.features.words import Featurizer
from ..pipelines.formats.files import DEFAULT_ENCODING, read_text
from ..pipelines.languages.word_tags import Tag
from ..pipelines.text.document import Document
from ..pipelines.text.prose import Prose
from .entity_labels import ENTITY_TYPES
from .recipe import Source
from .taggers import TaggerTrainer
from .texts import read_texts

_WORDS = 150_000  # all that GUM has to train on


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(description=__doc__)
    parser.add_argument("model", help="the folder of a span model or of its adapter; the taggers are written into it")
    parser.add_argument("--texts", help="plain texts or a named corpus, whose him and his add examples of her")
    add_data_dir_option(parser)
    arguments = parser.parse_args(argv)
    return run_command(lambda: add_taggers(arguments.model, arguments.data_dir, arguments.texts))


def add_taggers(name: str, data_dir: str | None, source: str | None) -> None:
    """All other tensors and settings stay as they are."""
    folder = stored_folder(name)
    weights = folder / (HEADS if is_adapter(folder) else "model.safetensors")
    if not weights.is_file():
        raise AnaphorError(f"{weights}: no such file")
    texts = list(read_texts(Source(corpus=source), "train", data_dir, DEFAULT_ENCODING)) if source else []
    model = SpanCorefModel.from_pretrained(locate(name), dtype=torch.float32)
    featurizer = Featurizer.of_model(AutoTokenizer.from_pretrained(locate(name), trust_remote_code=False), model.config)
    encoded = (featurizer.encode(Prose.of(Document.from_text(text)).in_place) for text in texts)

    trainer = TaggerTrainer(model, featurizer, data_dir)
    word_tagger, entity_tagger = trainer.fit(_WORDS, encoded)
    for title, is_right in trainer.rightness_on_dev(word_tagger, entity_tagger, _WORDS).items():
        print(f"dev, {title}: {100 * is_right.float().mean():.1f}% of {len(is_right):,} right")
    _store(weights, word_tagger.state_dict(prefix="word_tagger.") | entity_tagger.state_dict(prefix="entity_tagger."))


def _store(weights: Path, taggers: dict[str, torch.Tensor]) -> None:
    others = {name: tensor for name, tensor in load_file(weights).items() if "_tagger." not in name}
    unfinished = weights.with_suffix(".unfinished")
    save_file(others | {name: tensor.half() for name, tensor in taggers.items()}, unfinished, metadata={"format": "pt"})
    unfinished.replace(weights)
    config = weights.with_name("config.json")
    updated = json.loads(read_text(config)) | {"word_tags": list(Tag), "entity_types": ENTITY_TYPES}
    config.write_text(json.dumps(updated, indent=2, sort_keys=True) + "\n", encoding="utf-8")


if __name__ == "__main__":
    sys.exit(main())
