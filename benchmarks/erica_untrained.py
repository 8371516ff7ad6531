"""Entity discrimination on Re-DocRED dev, by an encoder before any pre-training.

python benchmarks/erica_untrained.py --data-dir corpora
"""

from argparse import ArgumentParser

import torch
from transformers import AutoTokenizer

from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.training.corpora.relations import read_relations
from anaphor.training.tasks.erica.pretraining import PreTrainingTask


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--encoder", default="distilbert/distilbert-base-uncased")
    parser.add_argument("--dtype", default="bfloat16")
    add_data_dir_option(parser)
    arguments = parser.parse_args()

    model = PreTrainingTask.model_class.from_encoder(arguments.encoder)
    model.eval().to(getattr(torch, arguments.dtype))
    tokenizer = AutoTokenizer.from_pretrained(arguments.encoder)
    documents = read_relations("redocred", "dev", arguments.data_dir)
    predictions = PreTrainingTask.predict(model, tokenizer, documents)
    scores = PreTrainingTask.score(model.config, documents, predictions, [])
    print(f"accuracy: {100 * scores['accuracy']:.1f}")


if __name__ == "__main__":
    main()
