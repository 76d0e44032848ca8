"""`sweep`: many detectors on many models."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, product
from numbers import Integral
from pathlib import Path
from typing import Any

import polars as pl

from planted import __version__
from planted.engine import Progress, Run
from planted.engine.cluster import on_cluster
from planted.errors import InputError, one_of, real_number, whole_number
from planted.experiments import journal as journals, sweep_table as tables
from planted.experiments.bisection import bisect
from planted.experiments.cells import Cell, measure
from planted.experiments.detectors import checked_draws, parsed, scorer
from planted.experiments.fingerprint import fingerprint
from planted.experiments.hypotheses import hypotheses, name_of
from planted.io.atomic import check_output
from planted.runtime import single_threaded_blas

_MOST_MODELS = 100_000


def sweep(
    model: Any,
    grid: Mapping[str, Any] | None = None,
    detectors: Any = "auto",
    *,
    find: str | None = None,
    target: float = 0.9,
    null: Any = None,
    draws: int | None = None,
    alpha: float = 0.05,
    output: str | os.PathLike[str] | None = None,
    rng: Any = None,
    jobs: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> pl.DataFrame:
    """Measure each detector on each model, and return a table with one row for each pair.

    `model` is a model class, or any function that makes a model from keywords. `grid` maps each keyword to
    one value or to a list, range or array of them, and every combination is tried. Without a grid, `model`
    is a list of models. `detectors` is one detector, a list, or a mapping from names to detectors.
    The other options are those of `planted.power`, and with the same seed a row equals its result.

    `find` names a parameter whose entry in `grid` is the two ends of a range. Each row then gives, as
    `found`, the value in that range at which power crosses `target`, between `found_low` and `found_high`.

    With `output`, the table is also written to that Parquet file. Draws are saved as they finish, in
    `output` + ".journal", so the same call resumes an interrupted sweep, or reads a finished one.
    A call with other settings is refused.

    >>> from planted.models import PlantedGeometry
    >>> sweep(PlantedGeometry, {"n": 100, "k": [50, 60], "d": 4}, draws=100, rng=0)["power"].to_list()
    [1.0, 1.0]
    """
    run = Run.start(rng, alpha=alpha, jobs=jobs, progress=progress)
    whole_number("a sweep's seed", run.seed, 0, 2**63)
    searching = {"find": find, "target": find and real_number("target", target, run.alpha, 1, strict=True)}
    lines = _lines(model, grid, detectors, null, find, run.alpha)
    cells = [line.cell(end) for line in lines for end in line.ends]
    draws = checked_draws(draws, [cell.scorer for cell in cells], run.alpha)
    settings: dict[str, Any] = {
        "format": tables.FORMAT,
        "release": __version__,
        "seed": run.seed,
        "draws": draws,
        "alpha": run.alpha,
        **searching,
        "detectors": fingerprint([(name, getattr(each, "options", each)) for name, each in _named(detectors)]),
        "models": fingerprint([(cell.null, cell.model) for cell in cells]),
    }
    if output is not None and Path(output).suffix.lower() not in (".parquet", ".pq", ""):
        raise InputError(f"a sweep is written as Parquet, so its name should end in .parquet; got {output}")
    path = None if output is None else check_output(output)
    with journals.opened(path and check_output(f"{path}.journal")) as journal:
        if path and path.exists():
            table, earlier = tables.stored(path)
            _agreed(settings, earlier, rng is None, path)
            _agreed(earlier, journal.settings, False, Path(f"{path}.journal"))
            return table
        settings = _agreed(settings, journal.settings, rng is None, Path(f"{path}.journal"))
        journal.begin(settings)
        with single_threaded_blas(), on_cluster(replace(run, seed=settings["seed"]), cluster) as run:
            if find is None:
                results = measure(cells, draws, run, journal, "draws")
                rows = [tables.row(result, line.point) for line, result in zip(lines, results, strict=True)]
            else:
                rows = _search(lines, target, draws, run, journal)
        table = tables.frame(rows)
        if path:
            tables.write(table, settings, path)
    return table


@dataclass(frozen=True)
class _Line:
    """What one row of the table measures. `ends` is the range of the parameter to `find`, if there is one."""

    make: Any
    point: dict[str, Any]
    null: Any
    name: str | None
    detector: Any
    alpha: float
    find: str | None
    ends: Sequence[Any]

    def cell(self, value: Any) -> Cell:
        keywords = self.point | ({self.find: value} if self.find else {})
        try:
            made = self.make(**keywords) if keywords else self.make
        except TypeError as error:
            raise InputError(f"the grid does not fit the model: {error}") from error
        null, model = hypotheses(made, self.null)
        return Cell(null, model, scorer(self.detector, null, model, self.alpha, self.name))


def _lines(
    model: Any, grid: Mapping[str, Any] | None, detectors: Any, null: Any, find: str | None, alpha: float
) -> list[_Line]:
    if grid is not None and not (isinstance(grid, Mapping) and callable(model)):
        raise InputError("a grid maps parameters to their values, and goes with a model's class")
    axes = {name: _listed(values) for name, values in (grid or {}).items()}
    ends = [None] if find is None else axes.pop(one_of("find", find, axes))
    if find is not None and not (len(ends) == 2 and len({real_number(find, end) for end in ends}) == 2):
        raise InputError(f"to find {find}, give the two ends of its range; got {ends}")
    makers = [model] if grid else _listed(model)
    whole_number("the number of models", len(makers) * math.prod(map(len, axes.values())), 1, _MOST_MODELS)
    points = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return [
        _Line(make, point, null, name, detector, alpha, find, ends)
        for make, point, (name, detector) in product(makers, points, _named(detectors))
    ]


def _listed(values: Any) -> list[Any]:
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def _named(detectors: Any) -> list[tuple[str | None, Any]]:
    if isinstance(detectors, Mapping):
        named: list[tuple[str | None, Any]] = [(str(name), parsed(each)) for name, each in detectors.items()]
    else:
        named = [(None, parsed(each)) for each in _listed(detectors)]
    names = [name or (each if isinstance(each, str) else name_of(each)) for name, each in named]
    if not names or len(set(names)) < len(names):
        raise InputError(f"detectors must have different names, which a dict can give them; got {names}")
    return named


def _agreed(settings: dict[str, Any], earlier: dict[str, Any] | None, unseeded: bool, path: Path) -> dict[str, Any]:
    """The settings to run with, if they match the `earlier` ones. An unseeded run takes the earlier seed."""
    if earlier is None:
        return settings
    settings = settings | {"seed": earlier["seed"]} if unseeded else settings
    for name, value in settings.items():
        if earlier.get(name) != value:
            what = f"other {name}" if name in ("models", "detectors") else f"{name}={earlier.get(name)}, not {value}"
            raise InputError(f"{path} holds a sweep with {what}; choose another output, or delete that file")
    return settings


def _search(
    lines: Sequence[_Line], target: float, draws: int, run: Run, journal: journals.Journal
) -> list[dict[str, Any]]:
    """Bisect every line in step, so that each round gives the workers many draws."""
    searches = [bisect(line.ends[0], line.ends[1], _is_whole(line), target) for line in lines]
    trying = {number: next(search) for number, search in enumerate(searches)}
    rows = {}
    for step in count(1):
        if not trying:
            break
        cells = [lines[number].cell(value) for number, value in trying.items()]
        results = measure(cells, draws, run, journal, f"bisection, step {step}")
        for number, result in zip(list(trying), results, strict=True):
            try:
                trying[number] = searches[number].send(result)
            except StopIteration as finished:
                at, low, high, there = finished.value
                rows[number] = tables.row(there, lines[number].point, found=at, found_low=low, found_high=high)
                del trying[number]
    return [rows[number] for number in sorted(rows)]


def _is_whole(line: _Line) -> bool:
    """Whether the parameter is an integer: by the model's own type for it, or else by the ends given."""
    kind = getattr(type(line.cell(line.ends[0]).model), "__annotations__", {}).get(line.find)
    return kind in (int, "int") if kind else all(isinstance(end, Integral) for end in line.ends)
