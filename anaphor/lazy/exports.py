"""Reads where each export lives from the imports that are written for type checkers."""

import ast
from pathlib import Path


def modules_by_name(source_file: str) -> dict[str, str]:
    """`{"show": ".views.page"}` for `from .views.page import show` under the file's `if TYPE_CHECKING:`."""
    statements = ast.parse(Path(source_file).read_bytes()).body
    block = next(each for each in statements if isinstance(each, ast.If) and ast.unparse(each.test) == "TYPE_CHECKING")
    imports = [each for each in block.body if isinstance(each, ast.ImportFrom)]
    return {alias.name: f".{each.module}" for each in imports for alias in each.names}
