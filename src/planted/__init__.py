"""Find hidden structure in networks, matrices and tensors.

Public names load on first use, so importing the package costs almost nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from planted import models, theory
    from planted.api import detect
    from planted.data import Array, Graph, Table
    from planted.errors import InputError
    from planted.experiments import power, sweep
    from planted.io import read
    from planted.results import Result

__version__ = "0.1.0"
__all__ = [
    "Array",
    "Graph",
    "InputError",
    "Result",
    "Table",
    "detect",
    "models",
    "power",
    "read",
    "sweep",
    "theory",
]

_HOMES = {
    "Array": "data",
    "Graph": "data",
    "InputError": "errors",
    "Result": "results",
    "Table": "data",
    "detect": "api",
    "power": "experiments",
    "read": "io",
    "sweep": "experiments",
}


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"planted.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"planted.{name}")
    raise AttributeError(f"module 'planted' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
