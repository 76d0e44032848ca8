"""A digest of models and detectors that is the same in every process, and changes when they do.

It is a hash of parameters and code, and a sweep's files hold it. A hash of the pickle would not do: a function is
pickled by its name alone, or with its file and line, and a graph with whichever layouts it has cached.
"""

import sys
import types
from collections.abc import Mapping, Set
from dataclasses import fields, is_dataclass
from functools import partial
from typing import Any

import joblib
import numpy as np

from planted.data import Graph
from planted.errors import InputError
from planted.experiments.hypotheses import is_law


def fingerprint(thing: Any) -> str:
    """Digest values by content and the user's functions by their code, with what they refer to."""
    try:
        return str(joblib.hash(repr(_content(thing, ()))))
    except Exception as error:
        raise InputError(f"a sweep must be able to pickle its models and detectors: {error}") from error


def _content(thing: Any, within: tuple[int, ...]) -> Any:
    if id(thing) in within:
        return "itself"
    content = partial(_content, within=(*within, id(thing)))
    if thing is None or isinstance(thing, int | float | str | bytes):
        return thing
    if isinstance(thing, tuple | list):
        return [content(item) for item in thing]
    if isinstance(thing, set | frozenset):
        return sorted(repr(content(item)) for item in thing)
    if isinstance(thing, Mapping):
        return content(list(thing.items()))
    if isinstance(thing, types.ModuleType):
        return thing.__name__
    if isinstance(thing, types.CodeType):
        return content([thing.co_code, thing.co_names, thing.co_consts])
    if isinstance(thing, types.FunctionType):
        return content(_function_parts(thing))
    if isinstance(thing, types.MethodType):
        return content([thing.__func__, thing.__self__])
    if isinstance(thing, partial):
        return content([thing.func, thing.args, thing.keywords])
    if isinstance(thing, type):
        methods = [] if _is_installed(thing) else [getattr(thing, name, None) for name in _METHODS]
        return content([thing.__qualname__, *(m for m in methods if isinstance(m, types.FunctionType))])
    if isinstance(thing, Graph):
        return joblib.hash((thing.n, thing.pairs))
    if is_dataclass(thing):
        return content([type(thing), *(getattr(thing, field.name) for field in fields(thing))])
    if is_law(thing):  # It also holds the global random state.
        return content([thing.dist.name, thing.args, thing.kwds])
    if hasattr(thing, "py_func"):  # A Numba function also holds a random identifier.
        return content(thing.py_func)
    if not _is_installed(type(thing)) and hasattr(thing, "__dict__"):
        return content([type(thing), vars(thing)])
    return joblib.hash(thing)


_METHODS = "sample", "_draw", "null", "__call__"
_VALUES = int, float, complex, str, bytes, tuple, list, range, Set, Mapping, np.ndarray, np.generic, Graph, partial
_LIBRARIES = {"planted", "numpy", "scipy", "networkx", "polars", "pandas", *sys.stdlib_module_names}


def _is_installed(thing: Any) -> bool:
    return str(thing.__module__).partition(".")[0] in _LIBRARIES


def _function_parts(function: types.FunctionType) -> list[Any]:
    if _is_installed(function):
        return [function.__module__, function.__qualname__]
    codes = [function.__code__]
    names: list[str] = []
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, types.CodeType)]
        names += code.co_names
    # Of other functions and classes, only the helpers of its own file are followed, or a whole library would be.
    referred = [
        value
        for value in map(function.__globals__.get, names)
        if isinstance(value, _VALUES) or getattr(value, "__globals__", None) is function.__globals__
    ]
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    return [function.__code__, function.__defaults__, function.__kwdefaults__, enclosed, referred]
