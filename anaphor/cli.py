"""The `anaphor` command's arguments. Nothing here may import torch, transformers or training."""

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from importlib import import_module

from . import __version__
from .checkpoints import DEFAULT_MODEL
from .jobs.kinds import OUTPUT_FORMATS
from .pipelines.command_line import Parser, add_data_dir_option, add_encoding_option, add_hub_options, run_command
from .pipelines.entities.chunks.spans import CHUNKINGS
from .pipelines.entities.rewriting.replacements import CHUNKS_MIN_SCORE, DEFAULT_MIN_SCORE
from .pipelines.text.requests import MAX_CHARACTERS
from .serving.limits import Limits

# The readers of these are slow to import, so a test keeps the list in step with them.
_CORPORA = (
    "litbank, gum, ontogum, litbank_original, written, written_zh, written_de, written_es, written_fr, written_nl, "
    "written_no, excerpts, more_excerpts, excerpts_zh, projected_zh, winogrande, "
    "craft, emailcoref, masc, dpr, gap, mmc, pdnc, tne, winobias, winobias-unseen, ancora_es, democrat, fr_litbank, "
    "gerdracor, narc, openboek, koconovel, mmc-zh, cluewsc, ecbplus, wikievents, litbank-events, written-events, "
    "redocred, semeval, fewrel"
)


def main(argv: Sequence[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    return run_command(lambda: _run(arguments))


def _run(arguments: Namespace) -> None:
    """Only now is the command imported, so that none waits for the libraries of another."""
    module = import_module(f".commands.{arguments.command}", __package__)
    getattr(module, arguments.command)(arguments)


def _parser() -> ArgumentParser:
    parser = Parser(prog="anaphor", description="Coreference resolution.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"anaphor {__version__}")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def add_command(name: str, summary: str) -> ArgumentParser:
        return subparsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    _add_predict_arguments(add_command("predict", "Finds the clusters of texts, or their relations."))
    _add_serve_arguments(add_command("serve", "Serves a model over HTTP, with a page on which to try it."))
    _add_export_arguments(add_command("export", "Writes a span model as a folder that runs without torch."))
    _add_score_arguments(add_command("score", "Scores a response file against a key."))
    _add_evaluate_arguments(add_command("evaluate", "Runs a model on a labelled corpus and scores it."))
    _add_push_arguments(add_command("push", "Uploads a checkpoint to the Hugging Face Hub."))
    summary = "Labels plain texts with the facts of a knowledge graph, as data for ERICA's pre-training."
    _add_label_arguments(add_command("label", summary))
    return parser


def _add_predict_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="text, CSV, TSV, Parquet, JSON, CoNLL, CoNLL-U or brat, also as .gz, or a folder; - is standard input",
    )
    parser.add_argument("--text", action="append", default=[], help="a text to resolve")
    parser.add_argument("--task", choices=["entities", "events", "relations"], help="default: the model's, or entities")
    parser.add_argument("--threshold", type=float, metavar="X", help="the score that a relation needs, from 0 to 1")
    _add_coreference_model_option(parser)
    parser.add_argument("--cross-document", action="store_true", help="link all inputs, whose clusters then share ids")
    _add_model_options(parser)
    parser.add_argument("--singletons", action="store_true", help="keep mentions that join no cluster")
    parser.add_argument(
        "--format",
        choices=OUTPUT_FORMATS,
        help="default: by --output's suffix; else text on a terminal, and json in a pipe",
    )
    parser.add_argument("--resolve", action="store_true", help="add the text with names in the place of pronouns")
    parser.add_argument("--chunks", choices=CHUNKINGS, help="add each sentence, rewritten to stand alone")
    parser.add_argument("--speech", action="store_true", help="add each quotation and turn, with its speaker")
    parser.add_argument("--names", metavar="FILE", help='known entities, in JSON: {"Ana Lind": ["Annie"]}')
    parser.add_argument(
        "--language",
        metavar="CODE",
        help="of the texts, such as en; it also picks the default model (default: a guess)",
    )
    parser.add_argument(
        "--text-field", metavar="NAME", help="the column or JSON field that holds the text (default: text)"
    )
    parser.add_argument("--output", metavar="PATH", help="default: standard output")
    parser.add_argument(
        "--max-characters", type=int, default=MAX_CHARACTERS, help="in one document (default: %(default)s)"
    )
    parser.add_argument("--ray", metavar="ADDRESS", help="run the model on a Ray cluster: local, auto or HOST:PORT")
    parser.add_argument("--workers", type=int, metavar="N", help="with --ray (default: one for each GPU, or else CPU)")
    add_encoding_option(parser)


def _add_serve_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--task", choices=["entities", "events"], help="default: the model's, or entities")
    _add_model_options(parser)
    _add_language_of_model(parser)
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes a free one (default: %(default)s)")
    parser.add_argument(
        "--allow-host", action="append", default=[], metavar="NAME", help="a name by which clients reach the server"
    )
    for option, default, meaning in [
        ("--max-bytes", Limits.max_bytes, "in a request's body"),
        ("--max-characters", Limits.max_characters, "in all the documents of a request"),
        ("--max-documents", Limits.max_documents, "in a request"),
        ("--max-queue", Limits.max_queue, "requests that wait or run"),
    ]:
        parser.add_argument(option, type=int, default=default, metavar="N", help=f"{meaning} (default: {default:,})")


def _add_export_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", help="a new one, or that of an earlier export")
    _add_model_source(parser)
    _add_language_of_model(parser)
    parser.set_defaults(task="entities", batch_size=None, device="cpu", dtype="float32", runtime="onnx")


def _add_score_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("key", help="the gold file")
    parser.add_argument("response", help="the predicted file")
    _add_score_options(parser)


def _add_evaluate_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--corpus", required=True, help=f"{_CORPORA}, or a file, folder or dataset id")
    parser.add_argument("--split", default="test", help="train, dev or test (default)")
    parser.add_argument("--train-corpus", help="for the Ign F1 of relations: what the model was trained on")
    parser.add_argument("--raw-text", action="store_true", help="give a relation model no entities")
    _add_coreference_model_option(parser)
    parser.add_argument("--errors", action="store_true", help="add scores by genre, kind and distance, and examples")
    parser.add_argument(
        "--gold-mentions", action="store_true", help="give the model the mentions, to score links alone"
    )
    parser.add_argument("--baseline", action="store_true", help="add the score of linking the same mentions by string")
    add_data_dir_option(parser)
    _add_model_options(parser)
    _add_language_of_model(parser)
    _add_score_options(parser)


def _add_push_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", help="a checkpoint, an adapter or a shipped model's name")
    parser.add_argument("repo_id")
    add_hub_options(parser)
    parser.add_argument("--commit-message")


def _add_label_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("texts", nargs="+", metavar="TEXTS", help='paragraphs, JSON lines with "text", or a dataset id')
    parser.add_argument("--triples", required=True, metavar="FILE", help="lines of head, relation and tail, with tabs")
    parser.add_argument("--output", required=True, metavar="FILE", help="gets JSON lines")
    for option, meaning in [
        ("--aliases", "lines of an entity or a relation and its names, with tabs"),
        ("--drop-pairs-of", "a corpus of relations, whose entity pairs get no label"),
    ]:
        parser.add_argument(option, action="append", default=[], metavar="FILE", help=meaning)
    parser.add_argument("--workers", type=int, default=1, help="processes")
    add_data_dir_option(parser)
    add_encoding_option(parser)


def _add_model_source(parser: ArgumentParser) -> None:
    parser.add_argument("--model", help=f"a shipped model, a folder or a repo id (default: {DEFAULT_MODEL})")
    parser.add_argument("--revision", help="a branch, tag or commit of a model on the Hub")


def _add_model_options(parser: ArgumentParser) -> None:
    _add_model_source(parser)
    parser.add_argument(
        "--min-score",
        type=float,
        metavar="X",
        help=f"that a replacement needs, from 0 to 1 (default: {DEFAULT_MIN_SCORE}; in chunks, {CHUNKS_MIN_SCORE})",
    )
    parser.add_argument("--scheme", help="whose idea of a mention: ontonotes, gum or litbank in the shipped model")
    parser.add_argument("--batch-size", type=int, help="documents at a time")
    parser.add_argument("--device", help="such as cpu or cuda:0 (default: a GPU if there is one, but not a Mac's)")
    parser.add_argument("--dtype", choices=["float32", "bfloat16", "float16"], default="float32")
    parser.add_argument("--runtime", help="for entities: torch is the exact model (default: onnx, where it fits)")


def _add_language_of_model(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--language", metavar="CODE", help="makes the default model a shipped one that reads it, if any"
    )


def _add_coreference_model_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--coreference-model", metavar="MODEL", help=f"finds the entities for relations (default: {DEFAULT_MODEL})"
    )


def _add_score_options(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON, with scores from 0 to 1")
    parser.add_argument("--no-singletons", action="store_true", help="drop one-mention clusters from both sides")
    parser.add_argument(
        "--match", choices=["exact", "head"], help="head: as the CorefUD scorer, for CoNLL-U (default: exact)"
    )
    add_encoding_option(parser)
