"""Registers with transformers as soon as both are imported, in either order."""

import importlib.util
import sys
from types import ModuleType

from wrapt import register_post_import_hook


class RegistrationHook:
    """Registering imports our models. If one of them is what imports transformers, it is only half made by then.

    So the hook also stands in `sys.meta_path`, where it finds nothing but learns which of our modules are being
    imported, and it registers when the last of those is whole.
    """

    def __init__(self) -> None:
        self._unfinished: set[str] = set()
        self._has_transformers = False
        self._has_registered = False

    def install(self) -> None:
        register_post_import_hook(self._after_transformers, "transformers")
        sys.meta_path.insert(0, self)  # ahead of wrapt's finder, which acts on the hooks that `find_spec` adds

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name.startswith("anaphor.") and not self._has_registered:
            self._unfinished.add(name)
            register_post_import_hook(self._after_own_module, name)

    def _after_transformers(self, module: ModuleType) -> None:
        # Beside an exported model, it may be there for its tokenizers alone.
        self._has_transformers = importlib.util.find_spec("torch") is not None
        self._register_if_ready()

    def _after_own_module(self, module: ModuleType) -> None:
        self._unfinished.discard(module.__name__)
        self._register_if_ready()

    def _register_if_ready(self) -> None:
        # A module that failed, or was only looked for, is not in `sys.modules`.
        is_importing = any(name in sys.modules for name in self._unfinished.copy())
        if self._has_transformers and not is_importing and not self._has_registered:
            self._has_registered = True
            from ..registration import register

            register()
