"""The `anaphor` command's arguments."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Sequence

from . import __version__, commands, erica_commands
from .checkpoints import DEFAULT_MODEL
from .jobs.predict import FORMATS
from .jobs.predict import predict as predict_command
from .pipelines.coreference import RUNTIMES
from .pipelines.entities.rewriting.rewrite import DEFAULT_MIN_SCORE
from .pipelines.text.requests import MAX_CHARACTERS
from .training.command_line import Parser, add_data_dir_option, add_encoding_option, add_hub_options, run_command


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    return run_command(lambda: arguments.command(arguments))


def _parser() -> ArgumentParser:
    parser = Parser(prog="anaphor", description="Coreference resolution.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"anaphor {__version__}")
    subparsers = parser.add_subparsers(required=True, metavar="COMMAND")

    def add_command(command: Callable[[Namespace], None]) -> ArgumentParser:
        name = command.__name__
        subparser = subparsers.add_parser(name, help=command.__doc__, description=command.__doc__, allow_abbrev=False)
        subparser.set_defaults(command=command)
        return subparser

    predict = add_command(predict_command)
    predict.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="text, CSV, TSV, Parquet, JSON lines, CoNLL or CoNLL-U, also as .gz, or a folder; - is standard input",
    )
    predict.add_argument("--text", action="append", default=[], help="a text to resolve")
    predict.add_argument("--task", choices=["entities", "events"], help="default: the model's, or entities")
    predict.add_argument("--cross-document", action="store_true", help="link all inputs, whose clusters then share ids")
    _add_model_options(predict)
    predict.add_argument("--singletons", action="store_true", help="keep mentions that join no cluster")
    predict.add_argument(
        "--format",
        choices=FORMATS,
        help="default: by --output's suffix; else text on a terminal, and json in a pipe",
    )
    predict.add_argument("--resolve", action="store_true", help="add the text with names in the place of pronouns")
    predict.add_argument("--language", metavar="CODE", help="of the texts, such as en (default: told from each text)")
    predict.add_argument(
        "--text-field", metavar="NAME", help="the column or JSON field that holds the text (default: text)"
    )
    predict.add_argument("--output", metavar="PATH", help="default: standard output")
    predict.add_argument(
        "--max-characters", type=int, default=MAX_CHARACTERS, help="in one document (default: %(default)s)"
    )
    add_encoding_option(predict)

    score = add_command(commands.score)
    score.add_argument("key", help="the gold file")
    score.add_argument("response", help="the predicted file")
    _add_score_options(score)

    evaluate = add_command(commands.evaluate)
    corpora = ", ".join(commands.CORPUS_TASKS)
    evaluate.add_argument("--corpus", required=True, help=f"{corpora}, or a file, folder or dataset id")
    evaluate.add_argument("--split", default="test", help="train, dev or test (default)")
    evaluate.add_argument("--train-corpus", help="for the Ign F1 of relations: what the model was trained on")
    evaluate.add_argument("--errors", action="store_true", help="add scores by genre, kind and distance, and examples")
    evaluate.add_argument(
        "--gold-mentions", action="store_true", help="give the model the mentions, to score links alone"
    )
    add_data_dir_option(evaluate)
    _add_model_options(evaluate)
    _add_score_options(evaluate)

    push = add_command(commands.push)
    push.add_argument("folder", help="a checkpoint, an adapter or a shipped model's name")
    push.add_argument("repo_id")
    add_hub_options(push)
    push.add_argument("--commit-message")

    label = add_command(erica_commands.label)
    label.add_argument("texts", nargs="+", metavar="TEXTS", help='paragraphs, JSON lines with "text", or a dataset id')
    label.add_argument("--triples", required=True, metavar="FILE", help="lines of head, relation and tail, with tabs")
    label.add_argument("--output", required=True, metavar="FILE", help="gets JSON lines")
    for option, meaning in [
        ("--aliases", "lines of an entity or a relation and its names, with tabs"),
        ("--drop-pairs-of", "a corpus of relations, whose entity pairs get no label"),
    ]:
        label.add_argument(option, action="append", default=[], metavar="FILE", help=meaning)
    label.add_argument("--workers", type=int, default=1, help="processes")
    add_data_dir_option(label)
    add_encoding_option(label)
    return parser


def _add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help=f"a shipped model, a folder or a repo id (default: {DEFAULT_MODEL})")
    parser.add_argument("--revision", help="a branch, tag or commit of a model on the Hub")
    parser.add_argument(
        "--min-score",
        type=float,
        metavar="X",
        help=f"that a pronoun's replacement needs, from 0 to 1 (default: {DEFAULT_MIN_SCORE})",
    )
    parser.add_argument("--scheme", help="whose idea of a mention: ontonotes, gum or litbank in the shipped model")
    parser.add_argument("--batch-size", type=int, help="documents at a time")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: an accelerator if there is one)")
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="float32")
    parser.add_argument(
        "--runtime", choices=RUNTIMES, help="for entities (default: onnx, where it is installed and fits)"
    )


def _add_score_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    parser.add_argument("--no-singletons", action="store_true", help="drop one-mention clusters from both sides")
    add_encoding_option(parser)
