"""What `detect` returns, and its JSON form. Every other way to show it is loaded from `report` on use."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from planted.data import Data
from planted.errors import InputError

if TYPE_CHECKING:
    import polars
    from matplotlib.figure import Figure

SCHEMA = 2

Accuracy = Literal["exact", "bound", "approximate"]
"""What a p-value is: a rank among exchangeable draws or an exact law; a proved upper bound; or neither."""

_IN_SCHEMA_1 = """
alpha calibration column_evidence column_indices columns components detected dimension dimension_interval edge
evidence expected explained extent factors found_by groups indices input kind labels limits members name notes null
null_distribution observed overlap positions pvalue reach rejects seed settings share size spectrum statistic
strength tests text threshold triangles values variance_share whole z
"""
"""The names of the fields that every schema holds."""

CLEAR_LEAD = math.log(1000)
"""The nats by which one of the `shapes` must lead the others to win clearly, beyond any sampling error."""

P = TypeVar("P")


class Outcome(Protocol):
    """What a `Result` and an `Embedding` both record of their run."""

    @property
    def input(self) -> dict[str, Any]: ...
    @property
    def settings(self) -> dict[str, Any]: ...
    @property
    def seed(self) -> int: ...
    @property
    def data(self) -> Data | None: ...


@dataclass(frozen=True)
class Test:
    """One statistic against one null.

    `pvalue` pays for every test and size of the same run. `z` is the distance from the null's mean in
    null spreads. `null_distribution` holds the statistic on the null draws, where there were any.
    `threshold` and `rejects` are the rule halfway between noise and a model, given with the model's parameters.
    `log10_evalue` is its evidence, or None where only draws speak.
    """

    __test__ = False

    name: str
    statistic: float
    z: float | None
    pvalue: float
    calibration: str
    null: str
    size: int | None = None
    threshold: float | None = None
    rejects: bool | None = None
    null_distribution: list[float] = field(default_factory=list, repr=False)
    log10_evalue: float | None = None
    accuracy: Accuracy | None = None


@dataclass(frozen=True)
class Coaction:
    """How a group in an event log acts together. Times are in seconds, and `window` is None if time played no part.

    The sharing claim is that the members share more items than their activity explains. The timing claim is that they
    act closer together than each item's own times explain. `entries` numbers the events behind the group in the log,
    from 0, and `occasions` says which meeting on an item each belongs to. `first` counts the occasions that each member
    opened, and `typical_gap` is the median time from one member to the next within an occasion.
    """

    window: float | None
    typical_gap: float | None
    sharing_pvalue: float
    sharing_log10_evalue: float
    timing_pvalue: float
    timing_log10_evalue: float
    first: list[int] = field(repr=False)
    entries: list[int] = field(repr=False)
    occasions: list[int] = field(repr=False)


@dataclass(frozen=True)
class Group:
    """A significant set of vertices or rows, with the `columns` that go with it in a table or matrix.

    `evidence`, `indices` and `positions` follow the order of `members`, which is strongest first.
    `observed` and `expected` share their keys ("edges", "triangles", "mean"); `expected` is under `null`.
    `whole` says that the structure takes in nearly all of the data and is not a group within it.
    `probabilities` are each member's chance of belonging, in the order of `members`. `log10_evalue` is the
    group's evidence, given the groups before it. `shapes` holds the evidence of each rival description.
    `coaction` belongs to a group in an event log, and a faction `opposes` the group of that number, from 1.
    """

    members: list[Any]
    kind: Literal["geometric", "dense", "unclear", "synchronised", "faction", "heavy"]
    pvalue: float
    null: str
    found_by: str
    observed: dict[str, float]
    expected: dict[str, float]
    evidence: list[float] = field(repr=False)
    indices: list[int] = field(repr=False)
    dimension: int | None = None
    dimension_interval: list[int] | None = None
    positions: list[list[float]] | None = field(default=None, repr=False)
    whole: bool = False
    columns: list[Any] | None = None
    column_evidence: list[float] | None = field(default=None, repr=False)
    column_indices: list[int] | None = field(default=None, repr=False)
    log10_evalue: float | None = None
    accuracy: Accuracy | None = None
    probabilities: list[float] | None = field(default=None, repr=False)
    column_probabilities: list[float] | None = field(default=None, repr=False)
    space: Literal["sphere", "flat"] | None = None
    intrinsic_dimension: int | None = None
    shapes: dict[str, float] | None = field(default=None, repr=False)
    coaction: Coaction | None = None
    opposes: int | None = None


@dataclass(frozen=True)
class Component:
    """A significant rank-one term: one unit vector a mode in `factors`.

    `strength` is beta, for noise of variance 1/n, and is corrected for the noise's upward bias.
    `overlap` is, for each mode, the expected |cosine| between the factor and the truth.
    """

    strength: float
    pvalue: float
    variance_share: float
    overlap: list[float]
    factors: list[list[float]] = field(repr=False)


@dataclass(frozen=True)
class Explained:
    """The triangles that one null expects, and the share of the excess over density that it accounts for."""

    null: str
    triangles: float
    share: float | None


@dataclass(frozen=True)
class Reach:
    """Roughly what the run would have found, as a sentence and as numbers. It is an approximation."""

    text: str
    limits: dict[str, float]


@dataclass(frozen=True)
class Spectrum:
    """Eigenvalues or singular values of the prepared array, largest first, and where noise ends."""

    values: list[float] = field(repr=False)
    edge: float


class Estimate(Protocol):
    """The model that was fitted to a matrix or a tensor."""

    def cells(self, rows: Any, columns: Any, *, signal: bool) -> NDArray[np.float64]: ...

    def scales(self) -> list[NDArray[np.float64]]: ...


@dataclass(frozen=True, kw_only=True)
class Result:
    """The verdict on one network, table, matrix or tensor.

    `detected` is `pvalue <= alpha`. `input["kind"]` is graph, two-mode, matrix or tensor. `extent` says
    how a network's structure is spread: in "groups", through the "whole" network in one shape, or
    "diffuse". `labels` names the entries of the components' factors, one list or None a mode.
    `log10_evalue` is the tests' strongest evidence, and `accuracy` says what kind of figure `pvalue` is.
    `settings` holds the options that repeat the run. `data` and `coordinates` are kept for figures and
    `estimate` for `denoised`, and none of them is stored.
    """

    detected: bool
    pvalue: float
    log10_evalue: float | None = None
    accuracy: Accuracy | None = None
    alpha: float
    null: str
    seed: int
    input: dict[str, Any]
    tests: list[Test]
    groups: list[Group] = field(default_factory=list)
    components: list[Component] = field(default_factory=list)
    explained: list[Explained] = field(default_factory=list)
    extent: Literal["groups", "whole", "diffuse"] | None = None
    shapes: dict[str, float] | None = field(default=None, repr=False)
    reach: Reach | None = None
    spectrum: Spectrum | None = field(default=None, repr=False)
    labels: list[list[Any] | None] | None = field(default=None, repr=False)
    notes: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    data: Data | None = field(default=None, repr=False, compare=False)
    coordinates: dict[str, NDArray[np.float64]] | None = field(default=None, repr=False, compare=False)
    estimate: Estimate | None = field(default=None, repr=False, compare=False)

    def __str__(self) -> str:
        """The summary in plain words, as `planted detect` prints it."""
        from planted.report.terminal import summary

        return summary(self)

    def __repr__(self) -> str:
        found = f"groups={len(self.groups)}, components={len(self.components)}"
        return f"<Result detected={self.detected}, pvalue={self.pvalue:.3g}, null={self.null!r}, {found}>"

    def _repr_html_(self) -> str:
        from planted.report.page import render

        return render(self, notebook=True)

    def plot(self) -> "Figure":
        """Draw the report's pictures in a new pyplot figure."""
        from planted.report.figures import plot

        return plot(self)

    def members(self) -> "polars.DataFrame":
        """One row for each member of each group, with its evidence and its position."""
        from planted.report.tables import members

        return members(self)

    def events(self) -> "polars.DataFrame":
        """The log's own rows behind each group, with all their columns, after its number and the occasion's."""
        from planted.report.events import events

        return events(self)

    def factors(self) -> "polars.DataFrame":
        """One row for each entry of each mode, with its weight in every component."""
        from planted.report.tables import factors

        return factors(self)

    def denoised(self, rows: Any = None, columns: Any = None) -> NDArray[np.float64]:
        """The matrix or tensor without its noise, in the data's units: `means()` plus the components.

        Each component is shrunk by as much as noise has bent it. Missing and wild cells are filled in.
        `rows` and `columns` pick positions, as slices or lists, which a large sparse matrix needs.
        """
        return self._fitted().cells(rows, columns, signal=True)

    def means(self, rows: Any = None, columns: Any = None) -> NDArray[np.float64]:
        """What was removed from each cell before the test: the variables' means, any depth, and covariates."""
        return self._fitted().cells(rows, columns, signal=False)

    def scales(self) -> list[NDArray[np.float64]]:
        """One vector a mode, whose outer product is the standard deviation of each cell's noise."""
        return self._fitted().scales()

    def _fitted(self) -> Estimate:
        if self.estimate is None:
            raise InputError(
                "this result has no fitted cells: they come from a run on a matrix or tensor of raw data, "
                "and are not stored with it"
            )
        return self.estimate

    def factor_labels(self, mode: int) -> Sequence[Any]:
        """The labels of the factors' entries along `mode`: the user's own, or else numbers from 0."""
        return (self.labels and self.labels[mode]) or range(self.input["shape"][mode])

    def to_html(self) -> str:
        """The report, as one self-contained page."""
        from planted.report.page import render

        return render(self)

    def write_report(self, path: str | os.PathLike[str]) -> None:
        """Write `to_html()`. Every writer writes whole or not at all, and never over an input."""
        from planted.report.files import write_text

        write_text(self, self.to_html(), path)

    def write_json(self, path: str | os.PathLike[str]) -> None:
        """Write `to_json()`, for `Result.load` to open."""
        from planted.report.files import write_text

        write_text(self, self.to_json() + "\n", path)

    def write_members(self, path: str | os.PathLike[str]) -> None:
        """Write `members()` as CSV."""
        from planted.report.tables import write_csv

        write_csv(self, self.members(), path)

    def write_events(self, path: str | os.PathLike[str]) -> None:
        """Write `events()` as CSV."""
        from planted.report.tables import write_csv

        write_csv(self, self.events(), path)

    def write_factors(self, path: str | os.PathLike[str]) -> None:
        """Write `factors()` as CSV."""
        from planted.report.tables import write_csv

        write_csv(self, self.factors(), path)

    def write_denoised(self, path: str | os.PathLike[str]) -> None:
        """Write `denoised()` with the data's labels: as CSV, or for a name that ends in .npy, as an array."""
        from planted.report.tables import write_denoised

        write_denoised(self, path)

    def write_graphml(self, path: str | os.PathLike[str]) -> None:
        """Write the whole network or table, with each vertex's group, evidence and position."""
        from planted.report.graphml import write

        write(self, path)

    def to_dict(self) -> dict[str, Any]:
        """The result as strict JSON values. Labels that JSON cannot hold become text."""
        stored = {f.name: plain(getattr(self, f.name)) for f in fields(self) if f.compare}
        return {"schema": SCHEMA, **stored}

    def to_json(self) -> str:
        """`to_dict()` as text, in ASCII, so that it is safe on any terminal and in any encoding."""
        return json.dumps(self.to_dict(), allow_nan=False)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """The inverse of `to_dict`. Schema 2 only added fields to schema 1, and a result without them has None."""
        if not isinstance(stored, Mapping) or stored.get("schema") not in range(1, SCHEMA + 1):
            raise InputError(f"this is not a result of schema 1 to {SCHEMA}, the ones that this release reads")
        values = dict(stored)
        schema = values.pop("schema")
        lists = {"tests": Test, "groups": Group, "components": Component, "explained": Explained}
        try:
            for key, part in lists.items():
                values[key] = [_whole(part, item, schema) for item in values[key]]
            values["groups"] = [
                replace(group, coaction=group.coaction and _whole(Coaction, cast(Any, group.coaction), schema))
                for group in values["groups"]
            ]
            for key, single in {"reach": Reach, "spectrum": Spectrum}.items():
                values[key] = None if values[key] is None else _whole(single, values[key], schema)
            if "kind" not in values["input"]:
                raise KeyError("kind")
            return _whole(cls, values, schema)
        except KeyError as error:
            raise InputError(f"the stored result is incomplete or altered: it has no field {error}") from error
        except TypeError as error:
            raise InputError(f"the stored result is incomplete or altered: {error}") from error

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Open a result that `--json` or `to_json` wrote."""
        try:
            stored = json.loads(Path(path).read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(f"cannot read a result from {path}: {error}") from error
        return cls.from_dict(stored)


def _whole(part: type[P], stored: Mapping[str, Any], schema: int) -> P:
    """Every field of a schema is always written, so a default must not stand in for one that was lost."""
    names = [f.name for f in fields(part) if f.compare]  # type: ignore[arg-type]
    if lost := [name for name in names if name not in stored and (schema > 1 or name in _IN_SCHEMA_1.split())]:
        raise TypeError(f"{part.__name__} has no field {lost[0]!r}")
    return part(**stored)


def plain(value: Any) -> Any:
    """`value` as strict JSON values."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value)}
    return str(value)
