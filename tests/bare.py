"""A Python that has only what `pip install torch transformers` brings."""

import os
import subprocess
import sys
from functools import cache
from importlib.metadata import distribution

from packaging.requirements import Requirement


def run_python(site, *arguments, cwd):
    """Gives what it printed. `site` is an empty folder, which stands in for site-packages."""
    for name, path in _installed().items():
        (site / name).symlink_to(path)
    command = [sys.executable, "-S", "-P", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(site)}
    done = subprocess.run(command, cwd=cwd, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def requirements(name, extras=()):
    """Those of an installed distribution that hold on this machine."""
    stated = map(Requirement, distribution(name).requires or [])
    return [
        each for each in stated if not each.marker or any(each.marker.evaluate({"extra": e}) for e in ["", *extras])
    ]


@cache
def _installed():
    """The entries of site-packages that belong to torch, transformers and all that they require."""
    entries, seen, pending = {}, set(), [Requirement("torch"), Requirement("transformers")]
    while pending:
        wanted = pending.pop()
        if (key := (wanted.name, frozenset(wanted.extras))) not in seen:
            seen.add(key)
            found = distribution(wanted.name)
            tops = {line.split(",")[0].split("/")[0] for line in found.read_text("RECORD").splitlines()}
            entries |= {top: found.locate_file(top) for top in tops - {"..", "__pycache__"}}
            pending += requirements(wanted.name, wanted.extras)
    return entries
