"""The text side runs on plain Python and NumPy."""

import subprocess
import sys

FOLDERS = ["text", "languages", "features", "entities", "formats", "flows", "runtimes.steps"]
SCRIPT = """
import importlib, pkgutil, sys

sys.modules["torch"] = sys.modules["transformers"] = None  # importing either now fails
for folder in sys.argv[1:]:
    package = importlib.import_module(f"anaphor.pipelines.{folder}")
    for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
        print(importlib.import_module(module.name).__name__.removeprefix("anaphor.pipelines."))
"""


def test_every_module_imports_with_torch_and_transformers_blocked(tmp_path):
    done = subprocess.run([sys.executable, "-c", SCRIPT, *FOLDERS], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    imported = done.stdout.split()
    assert all(any(name.startswith(f"{folder}.") for name in imported) for folder in FOLDERS)
    assert "entities.decoders.table" in imported
