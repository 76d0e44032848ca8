"""Files and other libraries' objects, in and out.

Names load on first use, so that `planted.io.atomic` and `planted.io.options` bring no heavy library.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planted.io.reader import read
    from planted.io.writer import write

__all__ = ["read", "write"]

_HOMES = {"read": "reader", "write": "writer"}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"planted.io.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'planted.io' has no attribute {name!r}")
