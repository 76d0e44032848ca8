"""What the user asked a plan to do."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields
from typing import Any

from numpy.typing import NDArray

from planted.errors import InputError, one_of, real_number, whole_number


@dataclass(frozen=True)
class Options:
    """The statistical options of `detect`, which documents them.

    `group` holds row numbers, `blocks` one block number a vertex, and `covariates` one row of numbers an
    observation: labels are resolved before this. `null` and `test` are names, or the user's own objects.
    """

    null: Any = "auto"
    test: Any = "auto"
    blocks: NDArray[Any] | None = None
    coordinates: dict[str, NDArray[Any]] | None = None
    group: NDArray[Any] | None = None
    size: int | None = None
    dimension: int | None = None
    density: float | None = None
    inside: float | None = None
    samples: int | None = None
    independent: bool = False
    variables: str | None = None
    covariates: NDArray[Any] | None = None
    known_noise: bool = False
    beta: float | None = None
    max_groups: int | None = None
    effort: float | None = None
    window: float | None = None
    signed: bool | None = None
    weighted: bool = False
    directed: bool = False

    def __post_init__(self) -> None:
        for name, least in {"size": 2, "dimension": 1, "samples": 3, "max_groups": 0}.items():
            if getattr(self, name) is not None:
                object.__setattr__(self, name, whole_number(name, getattr(self, name), least))
        if self.variables is not None:
            one_of("variables", self.variables, ("columns", "rows", "none"))
        if self.density is not None:
            real_number("density", self.density, 0, 1, strict=True)
        if self.inside is not None:
            real_number("inside", self.inside, 0, 1)
        if self.effort is not None:
            real_number("effort", self.effort, 0.01, 10_000)
        if self.window is not None:
            object.__setattr__(self, "window", _seconds(self.window))
        if self.beta is not None:
            real_number("beta", self.beta, 0, strict=True)

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        values = {f.name: (getattr(self, f.name), f.default) for f in fields(self)}
        return {
            name: value
            for name, (value, default) in values.items()
            if (value is not None if default is None else value != default)
        }

    def allow(self, names: Collection[str], subject: str) -> None:
        """Refuse any option outside `names`, which would otherwise be ignored in silence."""
        for name in self.given():
            if name not in names:
                raise InputError(f"{name} (--{name.replace('_', '-')}) does not apply to {subject}")


def _seconds(window: Any) -> float:
    """A number of seconds, or text such as "90s", "5min" or "2 days"."""
    if isinstance(window, str):
        units = {"": 1, "ms": 1e-3, "s": 1, "sec": 1, "second": 1, "m": 60, "min": 60, "minute": 60}
        units |= {"h": 3_600, "hour": 3_600, "d": 86_400, "day": 86_400, "w": 604_800, "week": 604_800}
        found = re.fullmatch(rf"(\d+\.?\d*) *(ms|{'|'.join(filter(None, units))}|)s?", window.strip().lower())
        if not found:
            raise InputError(f"window (--window) must be a time such as 30s, 5min, 2h or 1d; got {window!r}")
        window = float(found[1]) * units[found[2]]
    return real_number("window", window, 0)
