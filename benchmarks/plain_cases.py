"""The share of plain cases that a model passes, by kind. docs/scoring.md has the form of the file.

python benchmarks/plain_cases.py plain-cases.jsonl [--failures]
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from common import add_model_options, load_coreference

from anaphor.checkpoints import DEFAULT_MODEL
from anaphor.pipelines.command_line import add_encoding_option, run_command
from anaphor.training.metrics.plain_cases import format_plain_cases, read_plain_cases
from anaphor.views.terminal import format_terminal, harmless


def report(arguments: Namespace) -> None:
    cases = read_plain_cases(arguments.file, arguments.encoding)[:: arguments.every]
    results = load_coreference(arguments)([case.text for case in cases], resolve=True)
    for case, result in zip(cases, results, strict=True):
        if arguments.failures and not all(case.passes(result).values()):
            print(format_terminal(result, case.kind))
    print(harmless(format_plain_cases(cases, results)))


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--failures", action="store_true", help="show the result of each case that fails")
    add_model_options(parser, DEFAULT_MODEL)
    add_encoding_option(parser)
    arguments = parser.parse_args()
    return run_command(lambda: report(arguments))


if __name__ == "__main__":
    raise SystemExit(main())
