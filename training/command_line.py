"""What the `anaphor` command and the training command share."""

import os
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Callable

from huggingface_hub.utils import logging as hub_logging
from transformers.utils import logging

from ..configuration.errors import AnaphorError, first_line
from .corpora.files import DEFAULT_ENCODING


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default=DEFAULT_ENCODING, help="of the input files (default: UTF-8)")


def add_data_dir_option(parser: ArgumentParser) -> None:
    parser.add_argument("--data-dir", help="holds the named corpora (default: $ANAPHOR_DATA_DIR, or ./corpora)")


def add_hub_options(parser: ArgumentParser) -> None:
    parser.add_argument("--private", action="store_true", default=None, help="make the repo private")
    parser.add_argument("--revision", help="the branch to push to, which is made if it is new")


def run_command(command: Callable[[], None]) -> int:
    """Runs a command and gives its exit status. A cause that the user can fix is one line, not a traceback."""
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    hub_logging.set_verbosity_error()
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: print(f"anaphor: warning: {message}", file=sys.stderr)
            command()
            sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (AnaphorError, OSError) as error:
        print(f"anaphor: error: {first_line(error)}", file=sys.stderr)
        return 1
    except SystemExit as error:  # the command has said why
        return int(error.code or 0)
    except KeyboardInterrupt:
        return 130
    return 0
