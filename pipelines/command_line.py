"""What the `anaphor` command and the training command share."""

import os
import re
import sys
import warnings
from argparse import ArgumentParser
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import NoReturn

from tqdm import tqdm
from wrapt import register_post_import_hook

from ..configuration.errors import AnaphorError, first_line
from .formats.files import DEFAULT_ENCODING

# Control codes, line breaks, the marks that reorder a line, and the bytes of a name that is not UTF-8.
_UNPRINTABLE = re.compile(r"[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """One line that cannot steer a terminal, whatever the names and texts that it quotes."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def report(level: str, message: object) -> None:
    tqdm.write(f"anaphor: {level}: {printable(str(message).strip())}", file=sys.stderr)  # above any progress bar


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # a file whose name starts with a dash is quoted in it


def add_encoding_option(parser: ArgumentParser) -> None:
    parser.add_argument("--encoding", default=DEFAULT_ENCODING, help="of the input files (default: UTF-8)")


def add_data_dir_option(parser: ArgumentParser) -> None:
    parser.add_argument("--data-dir", help="holds the named corpora (default: $ANAPHOR_DATA_DIR, or ./corpora)")


def add_hub_options(parser: ArgumentParser) -> None:
    parser.add_argument("--private", action="store_true", default=None, help="make the repo private")
    parser.add_argument("--revision", help="the branch to push to, which is made if it is new")


def _quieten_transformers(logging: ModuleType) -> None:
    logging.set_verbosity_error()
    logging.disable_progress_bar()


def _quieten_hub(logging: ModuleType) -> None:
    logging.set_verbosity_error()


def run_command(command: Callable[[], None]) -> int:
    """Runs a command and gives its exit status. A cause that the user can fix is one line, not a traceback."""
    register_post_import_hook(_quieten_transformers, "transformers.utils.logging")  # if the command imports it at all
    register_post_import_hook(_quieten_hub, "huggingface_hub.utils.logging")
    warn_once = cache(lambda message: report("warning", message))
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: warn_once(str(message))
            command()
            sys.stdout.flush()
    except BrokenPipeError:  # as after `| head`; Python would complain again when it flushes at exit
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (AnaphorError, OSError) as error:
        report("error", error if isinstance(error, AnaphorError) else first_line(error))
        return 1
    except ModuleNotFoundError as error:  # as in a small container
        package = (error.name or "").partition(".")[0]
        report("error", f"this needs the module {package}, which is not installed" if package else error)
        return 1
    except SystemExit as error:  # the command has said why
        return int(error.code or 0)
    except KeyboardInterrupt:
        return 130
    return 0
