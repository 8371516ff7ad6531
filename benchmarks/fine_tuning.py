"""What the default recipe gains on a new domain, the entities of WikiEvents, and what it loses on OntoGUM.

It trains on the 20 dev documents. Options that this does not know go to the training command,
such as `--shared-rate 1`.
"""

import json
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

from common import trained

from anaphor import cli
from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.pipelines.command_line import add_data_dir_option
from anaphor.pipelines.formats.files import DEFAULT_ENCODING
from anaphor.training.corpora.event_records import EventDocument
from anaphor.training.corpora.wikievents import read_wikievents


def entity_record(marked: EventDocument) -> dict[str, object]:
    clusters = defaultdict(list)
    for entity in marked.entities or []:
        clusters[entity.cluster or entity.span].append(entity.span)
    return {"text": marked.document.text, "clusters": list(clusters.values())}


def written_file(split: str, folder: Path, data_dir: str | None) -> str:
    path = folder / f"wikievents-{split}.jsonl"
    records = map(entity_record, read_wikievents(split, data_dir, DEFAULT_ENCODING))
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return str(path)


def main() -> None:
    parser = ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--model", default=DEFAULT_MODEL)
    parser.add_argument("--split", choices=["dev", "test"], default="dev", help="of OntoGUM")
    parser.add_argument("--output-dir", type=Path, required=True)
    add_data_dir_option(parser)
    arguments, options = parser.parse_known_args()

    arguments.output_dir.mkdir(parents=True, exist_ok=True)
    train_file = written_file("dev", arguments.output_dir, arguments.data_dir)
    scored_file = written_file("test", arguments.output_dir, arguments.data_dir)
    tuned = trained("fine-tune", arguments, "--model", arguments.model, "--train-file", train_file, *options)

    data = ["--data-dir", arguments.data_dir] if arguments.data_dir else []
    for model in (arguments.model, tuned):
        for scored in ([scored_file], ["ontogum", "--split", arguments.split, "--scheme", "ontonotes"]):
            print(f"{model} on {scored[0]}", flush=True)
            if cli.main(["evaluate", "--model", model, "--corpus", *scored, *data]):
                raise SystemExit(1)


if __name__ == "__main__":
    main()
