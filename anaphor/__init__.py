"""Coreference resolution for Hugging Face users."""

from pathlib import Path as _Path

__version__ = "0.1.0"

# Python started in a checkout imports this folder, whose sub-packages lie beside it.
_checkout = _Path(__file__).parent.parent
if (_checkout / "configuration" / "remote_code.py").is_file():
    __path__.append(str(_checkout))
