"""The models that an experiment takes: built-in ones, the user's own, and plain functions."""

from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from typing import Any

import numpy as np

from planted import registry
from planted.data import Graph, Table
from planted.errors import InputError


@dataclass(frozen=True)
class _Sampler:
    function: Callable[[np.random.Generator], Any]

    def sample(self, *, rng: np.random.Generator) -> Any:
        return self.function(rng)


def hypotheses(model: Any, null: Any = None) -> tuple[Any, Any]:
    """The null and the planted model, each with a `sample(rng=)` method."""
    model = _as_model(model, "model")
    if null is None and not hasattr(model, "null"):
        raise InputError("this model has no null() method, so give its null hypothesis as null=")
    return _as_model(model.null() if null is None else null, "null"), model


def _as_model(model: Any, role: str) -> Any:
    if isinstance(model, type):
        raise InputError(f"{role} needs its parameters, as in {model.__name__}(...); got the bare class")
    if callable(model) and not hasattr(model, "sample"):
        return _Sampler(model)
    if not hasattr(model, "sample"):
        raise InputError(f"{role} must have a sample(rng=) method or be a function of rng; got {model!r}")
    return model


def name_of(thing: Any) -> str:
    """A short name for a model or a function."""
    return registry.name_of(thing.function if isinstance(thing, _Sampler) else thing)


def parameters_of(model: Any) -> dict[str, Any]:
    """A model's fields as JSON values. One that is neither a number nor text is described."""
    if not is_dataclass(model) or isinstance(model, _Sampler):
        return {}
    return {field.name: plain(getattr(model, field.name)) for field in fields(model)}


def is_law(value: Any) -> bool:
    """Whether `value` is a frozen SciPy distribution."""
    return hasattr(value, "dist") and hasattr(value, "kwds")


def plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, tuple | list):
        return [plain(item) for item in value]
    if isinstance(value, Graph | Table):
        return value.reading.source or repr(value)
    if is_law(value):
        given = [*map(str, value.args), *(f"{name}={each}" for name, each in value.kwds.items())]
        return f"{value.dist.name}({', '.join(given)})"
    return value if value is None or isinstance(value, int | float | str) else name_of(value)
