"""Edits a module's source so that it can share a file with others. Comments and layout stay as they are."""

import ast
import builtins
import re
import symtable
from collections.abc import Iterable, Iterator, Mapping

Function = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
Scope = Function | Comprehension | ast.ClassDef
Placed = ast.expr | ast.stmt  # a node that knows where it is in the source


class BundleError(RuntimeError):
    """A module does something that would not work in one file. It is a fault of the package, not of its user."""


def names_bound_by(nodes: Iterable[ast.AST]) -> set[str]:
    """The names that `nodes` bind in their own scope."""
    bound: set[str] = set()
    declared_global: set[str] = set()
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            bound.add(node.id)
        elif isinstance(node, Definition | ast.ExceptHandler | ast.MatchAs | ast.MatchStar) and node.name:
            bound.add(node.name)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Global):
            declared_global.update(node.names)
        pending += _split_scope(node)[0] if isinstance(node, Scope) else ast.iter_child_nodes(node)
    return bound - declared_global


def rename_globals(source: str, new_names: Mapping[str, str]) -> str:
    """Renames top-level names and their uses. Locals, attributes, keywords and import statements are left alone."""
    tree = ast.parse(source)
    old_names = frozenset(new_names)
    places = [place for statement in tree.body for place in _uses(statement, old_names, old_names)]
    places += [(node, node.name) for node in tree.body if isinstance(node, Definition) and node.name in old_names]
    for annotation in _annotations(tree):
        places += [(node, name) for node in _quoted_types(annotation) for name in old_names]
    lines = source.encode().splitlines(keepends=True)  # columns count bytes
    for node, name in sorted(places, key=lambda place: place[0].col_offset, reverse=True):
        line = lines[node.lineno - 1]
        is_quoted = isinstance(node, ast.Constant)
        end = line.find(line[node.col_offset : node.col_offset + 1], node.col_offset + 1) if is_quoted else len(line)
        word = rf"(?<![\w.]){name}\b".encode()
        renamed = re.sub(word, new_names[name].encode(), line[node.col_offset : end], count=0 if is_quoted else 1)
        lines[node.lineno - 1] = line[: node.col_offset] + renamed + line[end:]
    return b"".join(lines).decode()


def check_renamed(source: str, new_names: Mapping[str, str]) -> None:
    """Asks Python's own compiler whether `source`, which has lost its imports, still has a global by an old name."""
    pending = [symtable.symtable(source, "<renamed>", "exec")]
    while pending:
        scope = pending.pop()
        pending += scope.get_children()
        for symbol in scope.get_symbols():
            # A class's body reads the global until it has bound the name itself.
            may_be_global = symbol.is_global() or (scope.get_type() == "class" and symbol.is_referenced())
            if symbol.get_name() in new_names and may_be_global:
                raise BundleError(f"{symbol.get_name()} is also another module's name, and cannot be renamed here")


def quote_annotations(source: str) -> str:
    """Does to one module what `from __future__ import annotations` would do to the whole file."""
    lines = source.encode().splitlines(keepends=True)
    for node in sorted(_annotations(ast.parse(source)), key=lambda node: (node.lineno, node.col_offset), reverse=True):
        if isinstance(node, ast.Constant) or (isinstance(node, ast.Name) and hasattr(builtins, node.id)):
            continue
        last = node.end_lineno or node.lineno
        before = lines[node.lineno - 1][: node.col_offset]
        after = lines[last - 1][node.end_col_offset :]
        lines[node.lineno - 1 : last] = [before + repr(ast.unparse(node)).encode() + after]
    return b"".join(lines).decode()


def _uses(node: ast.AST, here: frozenset[str], in_functions: frozenset[str]) -> Iterator[tuple[Placed, str]]:
    """Of the names that mean a global `here`. They differ from those `in_functions` only in a class's body."""
    if isinstance(node, ast.Name) and node.id in here:
        yield node, node.id
    elif isinstance(node, ast.Global):
        yield from ((node, name) for name in node.names if name in here)
    elif isinstance(node, Scope):
        outside, inside = _split_scope(node)
        for child in outside:
            yield from _uses(child, here, in_functions)
        visible = in_functions - names_bound_by(inside)
        if isinstance(node, Function):
            visible -= {each.arg for each in ast.iter_child_nodes(node.args) if isinstance(each, ast.arg)}
        for child in inside:
            yield from _uses(child, visible, in_functions if isinstance(node, ast.ClassDef) else visible)
    else:
        for child in ast.iter_child_nodes(node):
            yield from _uses(child, here, in_functions)


def _split_scope(node: Scope) -> tuple[list[ast.AST], list[ast.AST]]:
    """The parts that run in the scope around `node`, such as defaults and decorators, and those that run in its own."""
    if isinstance(node, Comprehension):
        first, *others = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return [first.iter], [first.target, *first.ifs, *others, *results]
    body: list[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
    return [child for child in ast.iter_child_nodes(node) if child not in body], body


def _annotations(tree: ast.AST) -> Iterator[ast.expr]:
    for node in ast.walk(tree):
        if annotation := getattr(node, "annotation", None) or getattr(node, "returns", None):
            yield annotation


def _quoted_types(node: ast.AST) -> Iterator[ast.Constant]:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        yield node
    elif not (isinstance(node, ast.Subscript) and ast.unparse(node.value).endswith("Literal")):
        for child in ast.iter_child_nodes(node):
            yield from _quoted_types(child)
