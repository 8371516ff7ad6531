"""Joins a module, and all that it imports from its own package, into the text of one Python file.

Each module becomes a section, after those that it needs. What the modules import from elsewhere is merged into one
block. Where two modules give one name different meanings, the later one's gets the module's name added.
Anything that would not work in one file raises a `BundleError`.
"""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from importlib.util import find_spec, resolve_name
from itertools import pairwise
from pathlib import Path
from threading import Lock
from typing import NamedTuple

from .renaming import BundleError, check_renamed, names_bound_by, quote_annotations, rename_globals

_LINE_LENGTH = 120
_RULE = "# " + "=" * (_LINE_LENGTH - 2)
_ABOUT_OWN_FILE = {"__file__", "__package__", "__path__", "__spec__", "globals"}
_PARSING = Lock()  # Python 3.11's parser can fail when two threads use it


class Bundle(NamedTuple):
    standard_imports: str
    library_imports: str
    titles: list[str]  # of the sections, in order
    sections: str


class _Global(NamedTuple):
    """One meaning of a top-level name."""

    name: str
    module: str  # that defines it, or that it is imported from
    imported: str | None = None  # for another package's: its name there, or "" for the module itself


@dataclass
class _Module:
    name: str
    package: str  # that its relative imports start from
    title: str
    source: str
    meanings: dict[str, _Global] = field(default_factory=dict)  # by the name that this module uses
    aliases: dict[str, _Global] = field(default_factory=dict)  # from `from .x import y as z`
    submodule_imports: set[str] = field(default_factory=set)  # from `import x.y`
    postpones_annotations: bool = False


def bundle(entry_source: str, package: str, entry_title: str) -> Bundle:
    """`entry_source` is the last section, and imports as a module of `package` would. Its names are never changed."""
    entry = _Module(f"{package}.entry", package, entry_title, entry_source)
    with _PARSING:
        modules: dict[str, _Module] = {}
        _gather(entry, modules, importers=[])
        names = _final_names(list(modules.values()), entry)
        sections = [_section(module, names) for module in modules.values()]
    submodules = {name for module in modules.values() for name in module.submodule_imports}
    statements = list(_import_statements(names, submodules))
    return Bundle(
        standard_imports="\n".join(text for top, text in statements if top in sys.stdlib_module_names),
        library_imports="\n".join(text for top, text in statements if top not in sys.stdlib_module_names),
        titles=[module.title for module in modules.values()],
        sections="\n\n\n".join(sections),
    )


def _gather(module: _Module, gathered: dict[str, _Module], importers: list[str]) -> None:
    """Finds what each of a module's names means, and adds it to `gathered` after the modules that it imports."""
    tree = ast.parse(module.source)
    _check_module(module, tree, is_entry=not importers)
    for statement in tree.body:
        if isinstance(statement, ast.ImportFrom) and statement.level:
            name = resolve_name("." * statement.level + (statement.module or ""), module.package)
            if name in importers:
                raise BundleError(f"{module.title} and {name} import each other")
            if name not in gathered:
                _gather(_read(name), gathered, [*importers, module.name])
            _note_own_import(module, statement, gathered[name])
        elif isinstance(statement, ast.Import | ast.ImportFrom):
            _note_outside_import(module, statement)
    code = [statement for statement in tree.body if not _is_left_out(statement)]
    declared = {name for node in ast.walk(tree) if isinstance(node, ast.Global) for name in node.names}
    for name in sorted(names_bound_by(code) | declared):
        _bind(module, name, _Global(name, module.name))
    gathered[module.name] = module


def _read(name: str) -> _Module:
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise BundleError(f"there is no module {name}")
    is_package = spec.parent == name
    title = "/".join(name.split(".")[1:]) + ("/__init__.py" if is_package else ".py")
    return _Module(name, str(spec.parent), title, Path(spec.origin).read_text(encoding="utf-8"))


def _check_module(module: _Module, tree: ast.Module, is_entry: bool) -> None:
    own_package = module.name.partition(".")[0]
    code = [statement for statement in tree.body if not _is_for_type_checkers(statement)]
    for statement in code:
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id in _ABOUT_OWN_FILE and not is_entry:
                raise BundleError(f"{module.title}, line {node.lineno}: {node.id} would mean another file")
            if isinstance(node, ast.ImportFrom) and node.level:
                if node is not statement:
                    raise BundleError(f"{module.title}, line {node.lineno}: move this import to the top level")
            elif isinstance(node, ast.Import | ast.ImportFrom):
                sources = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                if any(str(source).partition(".")[0] == own_package for source in sources):
                    raise BundleError(f"{module.title}, line {node.lineno}: import {own_package} as `from .x import y`")
    for statement, following in pairwise(tree.body):
        if statement.end_lineno == following.lineno:
            raise BundleError(f"{module.title}, line {following.lineno}: give each statement a line of its own")


def _note_own_import(module: _Module, statement: ast.ImportFrom, imported: _Module) -> None:
    for alias in statement.names:
        if alias.name not in imported.meanings:
            raise BundleError(
                f"{module.title}, line {statement.lineno}: {imported.title} does not define {alias.name}; "
                "import names one by one, and not whole modules"
            )
        if alias.asname and alias.asname != alias.name:
            module.aliases[alias.asname] = imported.meanings[alias.name]
            _bind(module, alias.asname, _Global(alias.asname, module.name))
        else:
            _bind(module, alias.name, imported.meanings[alias.name])


def _note_outside_import(module: _Module, statement: ast.Import | ast.ImportFrom) -> None:
    for alias in statement.names:
        name = alias.asname or alias.name.partition(".")[0]
        if isinstance(statement, ast.Import):
            _bind(module, name, _Global(name, alias.name if alias.asname else name, imported=""))
            if "." in alias.name and not alias.asname:
                module.submodule_imports.add(alias.name)
        elif statement.module == "__future__":
            module.postpones_annotations |= alias.name == "annotations"
        elif alias.name == "*":
            raise BundleError(f"{module.title}, line {statement.lineno}: import names one by one")
        else:
            _bind(module, name, _Global(name, str(statement.module), alias.name))


def _bind(module: _Module, name: str, meaning: _Global) -> None:
    if module.meanings.setdefault(name, meaning) != meaning:
        raise BundleError(f"{module.title}: {name} is imported, and then given another meaning")


def _final_names(modules: list[_Module], entry: _Module) -> dict[_Global, str]:
    """The entry's names go first, then those of other packages, and then the modules' own, in order."""
    meanings = [meaning for module in modules for meaning in module.meanings.values()]
    meanings.sort(key=lambda meaning: (meaning not in entry.meanings.values(), meaning.imported is None))
    words = {word for module in modules for word in re.findall(r"\w+", module.source)}
    taken = set(dir(builtins))
    names = {}
    for meaning in dict.fromkeys(meanings):
        name = meaning.name
        if name in taken:
            name = next(each for each in _longer_names(meaning) if each not in taken and each not in words)
        taken.add(name)
        names[meaning] = name
    for name, meaning in entry.meanings.items():
        if names[meaning] != name:
            raise BundleError(f"{entry.title}: the name {name} is taken")
    return names


def _longer_names(meaning: _Global) -> Iterator[str]:
    """`_LIMIT` of `text.turns` becomes `_LIMIT_TURNS`, then `_LIMIT_TURNS_TEXT`, and so on."""
    name = meaning.name
    for part in reversed(meaning.module.split(".")):
        if meaning.name.isupper():
            name += f"_{part.upper()}"
        elif meaning.name.islower():
            name += f"_{part}"
        else:
            name += part.title().replace("_", "")
        yield name
    raise BundleError(f"found no free name for {meaning.name} of {meaning.module}")


def _section(module: _Module, names: Mapping[_Global, str]) -> str:
    new_names = {name: names[meaning] for name, meaning in module.meanings.items() if names[meaning] != name}
    tree = ast.parse(module.source)
    lines = module.source.split("\n")
    for statement in reversed(tree.body):
        if _is_left_out(statement):
            del lines[statement.lineno - 1 : statement.end_lineno]
    code = "\n".join(lines).strip("\n")
    if new_names:
        code = rename_globals(code, new_names)
        try:
            check_renamed(code, new_names)
        except BundleError as error:
            raise BundleError(f"{module.title}: {error}") from None
    if module.postpones_annotations:
        code = quote_annotations(code)
    description = (ast.get_docstring(tree) or "").splitlines()
    heading = "\n".join([_RULE, f"# {module.title}", *(f"# {line}".rstrip() for line in ["", *description]), _RULE])
    aliases = "\n".join(f"{new_names.get(name, name)} = {names[meaning]}" for name, meaning in module.aliases.items())
    return "\n\n".join(part for part in (heading, aliases, code) if part)


def _is_left_out(statement: ast.stmt) -> bool:
    """Imports go to the top of the file, a docstring goes into the heading, and `__all__` has no use."""
    if isinstance(statement, ast.Assign):
        return ast.unparse(statement.targets[0]) == "__all__"
    if isinstance(statement, ast.Expr):
        return isinstance(statement.value, ast.Constant)
    return isinstance(statement, ast.Import | ast.ImportFrom) or _is_for_type_checkers(statement)


def _is_for_type_checkers(statement: ast.stmt) -> bool:
    """It never runs, so what it imports stays out of the file."""
    if not isinstance(statement, ast.If) or statement.orelse:
        return False
    return ast.unparse(statement.test) in ("TYPE_CHECKING", "typing.TYPE_CHECKING")


def _import_statements(names: Mapping[_Global, str], submodules: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each with the name of the top-level package that it imports."""
    whole_modules = set(submodules)
    for submodule in submodules:
        top = submodule.partition(".")[0]
        if names[_Global(top, top, imported="")] != top:
            raise BundleError(f"`import {submodule}` needs the name {top}, which is taken")
    by_module = defaultdict(list)
    for meaning, name in names.items():
        if meaning.imported == "":
            whole_modules.add(meaning.module if name == meaning.module else f"{meaning.module} as {name}")
        elif meaning.imported:
            by_module[meaning.module].append(name if name == meaning.imported else f"{meaning.imported} as {name}")
    for module in sorted(whole_modules):
        yield re.split(r"\W", module)[0], f"import {module}"
    for module, members in sorted(by_module.items()):
        statement = f"from {module} import {', '.join(sorted(members))}"
        if len(statement) > _LINE_LENGTH - 4:  # the block may be indented
            statement = f"from {module} import (\n" + "".join(f"    {each},\n" for each in sorted(members)) + ")"
        yield module.partition(".")[0], statement
