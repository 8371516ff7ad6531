"""Pre-trained encoders on SemEval-2010 Task 8 or GUM's entity types, fine-tuned on a seeded share of the training data.

python benchmarks/erica_claim.py erica-small-en erica-masked-words --data-dir corpora --output-dir claim

Finished runs are kept in the output folder, so the command resumes.
"""

import json
import random
from argparse import ArgumentParser
from pathlib import Path
from statistics import fmean, stdev

from huggingface_hub import ModelCard

from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.training import train
from anaphor.training.corpora.relation_records import relation_record
from anaphor.training.corpora.relations import read_relations
from anaphor.training.corpora.typed_mentions import read_typed_mentions

# By percent of the data: passes over it, and sentences in a step. All are one epoch, so that no dev set picks one.
SCHEDULES = {1: (15, 16), 10: (4, 32)}


def semeval_lines(split: str, data_dir: str | None) -> list[tuple[str, str]]:
    """Each example's text, and its line in a training file."""
    return [(each.text, json.dumps(relation_record(each))) for each in read_relations("semeval", split, data_dir)]


def gum_lines(split: str, data_dir: str | None) -> list[tuple[str, str]]:
    return [(each.text, each.model_dump_json()) for each in read_typed_mentions("gum", split, data_dir)]


# The recipe, the reader and the metric.
CORPORA = {"semeval": ("erica-semeval", semeval_lines, "macro-F1"), "gum": ("erica-types", gum_lines, "micro-F1")}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--corpus", default="semeval", choices=CORPORA)
    parser.add_argument("--percents", type=int, nargs="+", choices=SCHEDULES, default=list(SCHEDULES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--output-dir", type=Path, required=True)
    add_data_dir_option(parser)
    arguments = parser.parse_args()

    corpus = arguments.corpus
    recipe, read_lines, metric = CORPORA[corpus]
    sentences = read_lines("train", arguments.data_dir)
    scored = {text for split in ("dev", "test") for text, _ in read_lines(split, arguments.data_dir)}
    usable = [line + "\n" for text, line in sentences if text not in scored]
    arguments.output_dir.mkdir(parents=True, exist_ok=True)

    def score(model: str, percent: int, seed: int) -> float:
        passes, batch_size = SCHEDULES[percent]
        sample = arguments.output_dir / f"{corpus}-{percent}-{seed}.jsonl"
        chosen = random.Random(seed).sample(usable, len(sentences) * percent // 100)
        sample.write_text("".join(chosen * passes), encoding="utf-8")
        folder = arguments.output_dir / f"{Path(model).name}-{corpus}-{percent}-{seed}"
        options = ["--recipe", recipe, "--model", model, "--output-dir", str(folder)]
        options += ["--epochs", "1", "--batch-size", str(batch_size), "--seed", str(seed)]
        options += ["--train-file", str(sample)]
        options += ["--dev", f"{{corpus: {corpus}, documents: 32}}"]
        options += ["--test", f"{{corpus: {corpus}, split: {arguments.split}}}"]
        if arguments.data_dir:
            options += ["--data-dir", arguments.data_dir]
        if train.main(options):
            raise SystemExit(1)
        results = ModelCard.load(folder / "README.md").data.eval_results
        return [each.metric_value for each in results if each.metric_type == metric.lower()][-1]

    for percent in arguments.percents:
        for model in arguments.models:
            values = [score(model, percent, seed) for seed in range(arguments.seeds)]
            spread = stdev(values) if len(values) > 1 else 0
            print(f"{model}, {percent}%, {arguments.split}: {metric} {fmean(values):.1f} ± {spread:.1f}, from {values}")


if __name__ == "__main__":
    main()
