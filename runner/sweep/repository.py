"""Adds the recipes and models that the checkout keeps in backends/cadence/sweep/."""

import importlib
import importlib.util
import pkgutil
from collections.abc import Iterator
from types import ModuleType
from typing import TypeVar

PACKAGE = "executorch.backends.cadence.sweep"
T = TypeVar("T")


def with_own(table: str, shipped: dict[str, T]) -> dict[str, T]:
    """An entry of the checkout's `table` replaces ours of that name, and `None` removes it."""
    merged: dict[str, T | None] = dict(shipped)
    files: dict[str, str | None] = {}
    for module in _modules():
        for name, entry in getattr(module, table, {}).items():
            if files.setdefault(name, module.__file__) != module.__file__:
                raise SystemExit(f"error: {module.__file__}: {name} is also in {files[name]}")
            merged[name] = entry
    return {name: entry for name, entry in merged.items() if entry is not None}


def _modules() -> Iterator[ModuleType]:
    if not (package := importlib.util.find_spec(PACKAGE)):
        return
    for found in pkgutil.iter_modules(package.submodule_search_locations):
        if not found.name.startswith("_"):
            module = importlib.import_module(f"{PACKAGE}.{found.name}")
            if not (hasattr(module, "RECIPES") or hasattr(module, "MODELS")):
                advice = "start its name with _ if it only helps other files"
                raise SystemExit(f"error: {module.__file__} has no RECIPES or MODELS; {advice}")
            yield module
