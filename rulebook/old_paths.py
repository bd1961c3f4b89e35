"""Keeps the import paths of earlier releases working, from the table in old_paths.txt."""

import sys
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

_MODULES: dict[str, str] = {}
_NAMES: dict[str, dict[str, str]] = defaultdict(dict)  # by old module, then name


class _Alias(Loader):
    def __init__(self, target: str) -> None:
        self.target = target

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(self.target)  # `import` returns what it finds here


class _WithMovedNames:
    """A module's own loader, which also answers for the names that have left the module."""

    def __init__(self, loader: Loader) -> None:
        self.loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self.loader, name)

    def exec_module(self, module: ModuleType) -> None:
        def moved(name: str) -> Any:
            if home := _NAMES[module.__name__].get(name):
                return getattr(import_module(home), name)
            raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}")

        vars(module)["__getattr__"] = moved
        self.loader.exec_module(module)


class _Finder(MetaPathFinder):
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        package, _, leaf = name.rpartition(".")
        if name in _MODULES or package in _MODULES:
            return ModuleSpec(name, _Alias(_MODULES.get(name) or f"{_MODULES[package]}.{leaf}"))
        if name in _NAMES and (spec := PathFinder.find_spec(name, path)) and spec.loader:
            spec.loader = _WithMovedNames(spec.loader)  # type: ignore[assignment]
            return spec
        return None


def install() -> None:
    for row in Path(__file__).with_suffix(".txt").read_text().splitlines():
        if not row.startswith("#"):
            old, new, *names = row.split()
            if names:
                _NAMES[old].update(dict.fromkeys(names, new))
            else:
                _MODULES[old] = new
    sys.meta_path.insert(0, _Finder())
