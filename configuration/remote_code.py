"""Makes the code that travels inside a checkpoint.

The loader of remote code follows only `from .module import name`, so the package's folders are flattened:
`modeling/layers/losses.py` becomes `modeling_layers_losses.py`. This module travels too, and flattening flat
code changes nothing, so a checkpoint can be saved again where the package is not installed.
"""

import re
from importlib.util import find_spec, resolve_name
from pathlib import Path

# Everything is loaded through one module. With several, the loader would make each class more than once.
ENTRY_MODULE = "pipelines_remote"

IS_INSTALLED = __name__.endswith(".configuration.remote_code")
_ROOT = __name__[: -len(".configuration.remote_code")]  # the flat name is as long
# Not found with `ast`, whose parser can fail in Python 3.11 when two threads use it.
_RELATIVE_IMPORT = re.compile(r" *from (\.[\w.]*) import ")


def flat_sources() -> dict[str, str]:
    """File names and sources of the entry module and all that it imports."""
    sources: dict[str, str] = {}
    pending = [f"{_ROOT}.{ENTRY_MODULE.replace('_', '.') if IS_INSTALLED else ENTRY_MODULE}"]
    while pending:
        module = pending.pop()
        file_name = f"{_flat_name(module)}.py"
        if file_name in sources:
            continue
        lines = _source_of(module).split("\n")
        for row, line in enumerate(lines):
            if found := _RELATIVE_IMPORT.match(line):
                imported = resolve_name(found[1], module.rpartition(".")[0])
                lines[row] = line.replace(f"from {found[1]} ", f"from .{_flat_name(imported)} ", 1)
                pending.append(imported)
        sources[file_name] = "\n".join(lines)
    return sources


def write_remote_code(folder: Path) -> None:
    for name, source in flat_sources().items():
        (folder / name).write_text(source, encoding="utf-8")


def _flat_name(module: str) -> str:
    return module.removeprefix(f"{_ROOT}.").replace(".", "_")


def _source_of(module: str) -> str:
    spec = find_spec(module)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(module)
    return Path(spec.origin).read_text(encoding="utf-8")
