"""Public names that load on first use."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any


def exports(
    package: str, modules: Mapping[str, list[str]]
) -> tuple[Callable[[str], Any], Callable[[], list[str]], list[str]]:
    """The `__getattr__`, `__dir__` and `__all__` of a package whose `modules` hold these names.

    A module that is given no names is itself exported.
    """
    homes = {name: module for module, names in modules.items() for name in names or [module]}

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        home = import_module(f"{package}.{homes[name]}")
        return getattr(home, name) if modules[homes[name]] else home

    return load, lambda: list(homes), list(homes)
