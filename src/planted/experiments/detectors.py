"""The detectors that an experiment takes: built-in statistics, the whole of `detect`, and the user's own."""

import inspect
import json
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from planted import registry
from planted.api import detect
from planted.engine.protocols import Finding as Finding
from planted.errors import InputError, one_of, whole_number
from planted.experiments.hypotheses import name_of, plain
from planted.experiments.outcomes import outcome
from planted.experiments.performance import check_draws
from planted.experiments.replicates import Draw, Outcome
from planted.experiments.statistics import default_for, told
from planted.searches.supplied import takes_rng

_SET_BY_THE_EXPERIMENT = {"data", "alpha", "rng", "jobs", "cluster", "progress"}
_MAY_FOLLOW_THE_MODEL = {"size", "dimension", "density", "inside", "beta", "samples"}


class Detect:
    """The whole of `planted.detect` as a detector, with any of its options.

    A numeric option may name a parameter of the model, as in `Detect(size="k")`, and then follows it
    through a sweep. The text "detect:null=density,size=k" means the same as the object.
    """

    def __init__(self, **options: Any) -> None:
        allowed = [name for name in inspect.signature(detect).parameters if name not in _SET_BY_THE_EXPERIMENT]
        self.options = {one_of("an option of detect", name, allowed): options[name] for name in sorted(options)}

    @property
    def name(self) -> str:
        given = ",".join(f"{name}={plain(value)}" for name, value in self.options.items())
        return f"detect:{given}" if given else "detect"

    def __repr__(self) -> str:
        return f"Detect({', '.join(f'{name}={value!r}' for name, value in self.options.items())})"


@dataclass(frozen=True)
class Scorer:
    """A detector together with what it is told of the planted model, which is the same on null draws."""

    name: str
    function: Callable[..., Any]
    known: dict[str, Any]

    @property
    def is_built_in(self) -> bool:
        options = getattr(self.function, "keywords", {})
        by_name = all(isinstance(options.get(name, "auto"), str) for name in ("null", "test"))
        return by_name and getattr(self.function, "func", None) is not _own

    def __call__(self, draw: Draw) -> Outcome:
        return outcome(self.function(draw, **self.known), draw, self.name)


def parsed(detector: Any) -> Any:
    """Check a detector, and turn the text form of `Detect` into the object."""
    if detector is detect:
        return Detect()
    if isinstance(detector, Detect) or callable(detector):
        return detector
    if not isinstance(detector, str) or detector.partition(":")[0] != "detect":
        return one_of("a detector that is not a function", detector, ["auto", *registry.measurable(), "detect"])
    options = {}
    for setting in filter(None, detector.partition(":")[2].split(",")):
        name, equals, text = setting.strip().partition("=")
        value: Any = text if equals else True
        with suppress(ValueError):
            value = json.loads(text.lower())
        options[name.replace("-", "_")] = value
    return Detect(**options)


def checked_draws(draws: int | None, scorers: Sequence[Scorer], alpha: float) -> int:
    """The draws of each hypothesis. A built-in statistic needs enough null draws to reach `alpha`."""
    if draws is None:
        slow = any(getattr(each.function, "func", None) is _detect for each in scorers)
        draws = 100 if slow else max(1000, math.ceil(10 / alpha))
    count = whole_number("draws", draws, 2, 1e7)
    if not all(isinstance(each.function, partial) for each in scorers):
        check_draws(count, alpha)
    return count


def scorer(detector: Any, null: Any, model: Any, alpha: float, name: str | None = None) -> Scorer:
    """Fit a `parsed` detector to a model."""
    detector = default_for(null) if isinstance(detector, str) and detector == "auto" else detector
    if isinstance(detector, str) and (entry := registry.detector(detector)):
        name = name or detector
        if entry.statistic:
            statistic = registry.load(entry.statistic)
            return Scorer(name, statistic, told(statistic, null, model))
        function = entry.search and registry.load(entry.search)
        detector = function if callable(function) else Detect(test=detector)
    detector = parsed(detector)
    if not isinstance(detector, Detect):
        return Scorer(name or name_of(detector), partial(_own, detector, takes_rng(detector)), {})
    known = {}
    for option, value in detector.options.items():
        if option in _MAY_FOLLOW_THE_MODEL and isinstance(value, str):
            if not hasattr(model, value):
                raise InputError(f"{option} must be a number or a parameter of {name_of(model)}; got {value!r}")
            known[option] = getattr(model, value)
    return Scorer(name or detector.name, partial(_detect, alpha=alpha, **detector.options), known)


def _detect(draw: Draw, **options: Any) -> Any:
    return detect(draw.sample.data, rng=draw.stream("detector"), jobs=1, **options)


def _own(function: Callable[..., Any], wants_rng: bool, draw: Draw) -> Any:
    data = draw.sample.data
    if isinstance(data, np.ndarray):
        data = data.copy()  # Other detectors see the same sample.
    return function(data, rng=draw.stream("detector")) if wants_rng else function(data)
