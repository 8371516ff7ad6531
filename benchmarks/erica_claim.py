"""Pre-trained encoders on SemEval-2010 Task 8, fine-tuned on a seeded share of its training sentences.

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

# By percent of the data: passes over it, and sentences in a step. All are one epoch, so that no dev set picks one.
SCHEDULES = {1: (15, 16), 10: (4, 32)}


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+")
    parser.add_argument("--percents", type=int, nargs="+", choices=SCHEDULES, default=list(SCHEDULES))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--split", default="test", choices=["dev", "test"])
    parser.add_argument("--output-dir", type=Path, required=True)
    add_data_dir_option(parser)
    arguments = parser.parse_args()

    sentences = read_relations("semeval", "train", arguments.data_dir)
    scored = {each.text for split in ("dev", "test") for each in read_relations("semeval", split, arguments.data_dir)}
    usable = [json.dumps(relation_record(each)) + "\n" for each in sentences if each.text not in scored]
    arguments.output_dir.mkdir(parents=True, exist_ok=True)

    def macro_f1(model: str, percent: int, seed: int) -> float:
        passes, batch_size = SCHEDULES[percent]
        sample = arguments.output_dir / f"{percent}-{seed}.jsonl"
        chosen = random.Random(seed).sample(usable, len(sentences) * percent // 100)
        sample.write_text("".join(chosen * passes))
        folder = arguments.output_dir / f"{Path(model).name}-{percent}-{seed}"
        options = ["--recipe", "erica-semeval", "--model", model, "--output-dir", str(folder)]
        options += ["--epochs", "1", "--batch-size", str(batch_size), "--seed", str(seed)]
        options += ["--train-file", str(sample)]
        options += ["--dev", "{corpus: semeval, documents: 32}"]
        options += ["--test", f"{{corpus: semeval, split: {arguments.split}}}"]
        if arguments.data_dir:
            options += ["--data-dir", arguments.data_dir]
        if train.main(options):
            raise SystemExit(1)
        return ModelCard.load(folder / "README.md").data.eval_results[-1].metric_value

    for percent in arguments.percents:
        for model in arguments.models:
            values = [macro_f1(model, percent, seed) for seed in range(arguments.seeds)]
            spread = stdev(values) if len(values) > 1 else 0
            print(f"{model}, {percent}%, {arguments.split}: macro-F1 {fmean(values):.1f} ± {spread:.1f}, from {values}")


if __name__ == "__main__":
    main()
