"""The share of small collections that an event model gets right, by kind. docs/events.md has the form of the file.

python benchmarks/event_cases.py benchmarks/event-cases.jsonl
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from common import add_model_options, load_as_asked

from anaphor import EventCoreferencePipeline
from anaphor.checkpoints import DEFAULT_MODELS
from anaphor.pipelines.command_line import add_encoding_option, run_command
from anaphor.training.metrics.event_cases import format_event_cases, read_event_cases
from anaphor.views.terminal import harmless


def report(arguments: Namespace) -> None:
    cases = read_event_cases(arguments.file, arguments.encoding)[:: arguments.every]
    events = load_as_asked(EventCoreferencePipeline, arguments)
    results = [events(case.texts, cross_document=True, singletons=True) for case in cases]
    print(harmless(format_event_cases(cases, results)))


def main() -> int:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    add_model_options(parser, DEFAULT_MODELS["event-coreference"])
    add_encoding_option(parser)
    arguments = parser.parse_args()
    return run_command(lambda: report(arguments))


if __name__ == "__main__":
    raise SystemExit(main())
