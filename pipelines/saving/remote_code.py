"""Makes the one file of code that a checkpoint carries: its family's classes, and all that they import.

With several files, the loader of transformers asks for each in turn, and never mends a set that it has half copied.
This module does not travel itself. A model that was loaded from the file saves that same file again.
"""

import json
from collections.abc import Mapping
from string import Template
from textwrap import indent

from ...configuration.base import AnaphorConfig
from ..families import class_named
from .bundler import bundle
from .requirements import INSTALL_COMMAND, LIBRARIES, PYTHON

_FILE = Template('''"""The code of an `$model_type` checkpoint, which runs it where anaphor is not installed.

    AutoModel.from_pretrained(folder_or_repo_id, trust_remote_code=True)

The config names these classes:

$classes

anaphor made this file from its own modules, and makes it again each time that it saves the model. Licence: Apache-2.0.
Each section needs only those above it:

$contents
"""

import sys
from importlib.metadata import version as _installed_version

from packaging.requirements import Requirement as _Requirement

# This comes first, as an old version would fail below, and obscurely.
_INSTALL_COMMAND = "$install_command"
if sys.version_info < $python:
    raise ImportError("this model needs Python $python_name or newer")
for _needed in map(_Requirement, $libraries):
    if not _needed.specifier.contains(_installed_version(_needed.name), prereleases=True):
        raise ImportError(f"this model needs {_needed}, not {_installed_version(_needed.name)}: {_INSTALL_COMMAND}")

$standard_imports

# transformers tries the imports outside `try` before it runs the check above, and old versions bring other libraries.
try:
$library_imports
except ImportError as error:
    raise ImportError(f"{error}: {_INSTALL_COMMAND}") from error


$sections
''')

_LAST_SECTION = Template('''"""A model saved from here gets this same file, and a plain card if it has no other."""

from pathlib import Path

$class_imports
from ...configuration.storage import use_storage
from .storage import CheckpointStorage

_THIS_FILE = Path(__file__).read_text(encoding="utf-8")
_PLAIN_CARDS = {
$plain_cards
}

use_storage(CheckpointStorage(lambda config_class: _THIS_FILE, _PLAIN_CARDS, is_remote_code=True))
''')


def remote_code(config_class: type[AnaphorConfig], plain_cards: Mapping[str, str]) -> str:
    """The file's text. `plain_cards` are by the name of a model's class."""
    models = list(config_class.model_classes.values())
    names = [config_class.__name__, *models, *config_class.pipeline_classes.values()]
    if config_class.resolver_class:
        names.append(config_class.resolver_class)
    last_section = _LAST_SECTION.substitute(
        class_imports="\n".join(map(_import_of, names)),
        plain_cards="\n".join(f'    "{name}": {_as_literal(plain_cards[name])},' for name in models),
    )
    code = bundle(last_section, package=__name__.rpartition(".")[0], entry_title="Saving again")
    return _FILE.substitute(
        model_type=config_class.model_type,
        classes=indent("\n".join(names), "    "),
        contents=indent("\n".join(code.titles), "    "),
        install_command=INSTALL_COMMAND,
        python=tuple(map(int, PYTHON.split("."))),
        python_name=PYTHON,
        libraries=json.dumps(LIBRARIES),
        standard_imports=code.standard_imports,
        library_imports=indent(code.library_imports, "    "),
        sections=code.sections,
    )


def _import_of(class_name: str) -> str:
    within_package = class_named(class_name).__module__.partition(".")[2]
    return f"from ...{within_package} import {class_name}"


def _as_literal(text: str) -> str:
    """A string over several lines, so that it can be read."""
    return '"""' + text.replace("\\", "\\\\").replace('"""', r"\"\"\"") + '"""'
