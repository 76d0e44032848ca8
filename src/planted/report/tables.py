"""Members and factors as data frames, and as CSV that is safe to open in a spreadsheet."""

from typing import Any

import numpy as np
import polars as pl

from planted.errors import InputError
from planted.io.atomic import PathLike
from planted.report.files import output
from planted.results import Group, Outcome, Result

_MEMBERS = {
    "member": pl.String,
    "group": pl.Int64,
    "side": pl.String,
    "index": pl.Int64,
    "evidence": pl.Float64,
    "kind": pl.String,
    "dimension": pl.Int64,
    "group_pvalue": pl.Float64,
    "group_log10_evalue": pl.Float64,
    "probability": pl.Float64,
}

# A spreadsheet runs text that starts with one of these as a formula, even in quotes. The last four are
# their full-width forms.
_FORMULA = r"^(?:[\t\r\n]|\s*[=+\-@\uff1d\uff0b\uff0d\uff20])"
_NEGATIVE_NUMBER = r"^-[0-9]+(?:\.[0-9]+)?$"


def members(result: Result) -> pl.DataFrame:
    frames = [pl.DataFrame(schema=_MEMBERS).drop("member")]
    labels: list[Any] = []
    for number, group in enumerate(result.groups, 1):
        side = "vertex" if "vertices" in result.input else "row"
        frame = _side(group, number, side, group.indices, group.evidence)
        axes = zip(*group.positions or [], strict=True)
        frames.append(frame.with_columns(pl.Series(f"x{i}", axis, pl.Float64) for i, axis in enumerate(axes, 1)))
        labels += group.members
        if group.columns is not None:
            frames.append(_side(group, number, "column", group.column_indices or [], group.column_evidence))
            labels += group.columns
    return pl.concat(frames, how="diagonal").insert_column(0, label_series("member", labels))


def factors(result: Result) -> pl.DataFrame:
    sides = [len(factor) for factor in result.components[0].factors] if result.components else []
    columns = [
        label_series("label", [label for mode in range(len(sides)) for label in result.factor_labels(mode)]),
        pl.Series("mode", [mode for mode, side in enumerate(sides, 1) for _ in range(side)], pl.Int64),
        pl.Series("index", [index for side in sides for index in range(side)], pl.Int64),
    ]
    for number, component in enumerate(result.components, 1):
        weights = [weight for factor in component.factors for weight in factor]
        columns.append(pl.Series(f"component_{number}", weights, pl.Float64))
    return pl.DataFrame(columns)


def write_denoised(result: Result, path: PathLike) -> None:
    values = result.denoised()
    if str(path).lower().endswith(".npy"):
        with output(result, path) as temporary, temporary.open("wb") as file:
            np.save(file, values)
        return
    if values.ndim > 2:
        raise InputError(f"a tensor has no CSV form: give {path} the ending .npy")
    names = _as_text(label_series("", list(result.factor_labels(1)))).to_list()
    frame = pl.DataFrame(values, orient="row").insert_column(0, label_series("label", list(result.factor_labels(0))))
    # The header is written as a row of text, since the users' names may repeat.
    header = pl.DataFrame([["", *names]], schema=frame.columns, orient="row")
    frame = frame.with_columns(_as_text(frame.to_series()))
    with output(result, path) as temporary, temporary.open("wb") as file:
        accented = _accented(pl.concat([frame.to_series(), pl.Series("label", names)]))
        header.write_csv(file, include_header=False, quote_style="non_numeric", include_bom=accented)
        frame.write_csv(file, include_header=False, quote_style="non_numeric")


def write_csv(result: Outcome, frame: pl.DataFrame, path: PathLike) -> None:
    """Any column of text, and any name, may be the user's own."""
    columns = []
    for column in frame:
        if column.dtype.is_nested() or column.dtype in (pl.Object, pl.Duration, pl.Binary):
            columns.append(
                _as_text(pl.Series(column.name, [x if x is None else str(x) for x in column.to_list()], pl.String))
            )
        else:
            columns.append(column if column.dtype.is_numeric() or column.dtype == pl.Boolean else _as_text(column))
    frame = pl.DataFrame(columns)
    frame.columns = _as_text(names := pl.Series(frame.columns)).to_list()
    accented = any(map(_accented, [names, *frame.select(pl.col(pl.String))]))
    with output(result, path) as temporary:
        frame.write_csv(temporary, quote_style="non_numeric", include_bom=accented)


def _as_text(labels: pl.Series) -> pl.Series:
    """Any label that would run as a formula gets a leading apostrophe."""
    labels = labels.cast(pl.String)
    risky = labels.str.contains(_FORMULA) & ~labels.str.contains(_NEGATIVE_NUMBER)
    return ("'" + labels).zip_with(risky.fill_null(False), labels).alias(labels.name)


def _accented(labels: pl.Series) -> bool:
    """Excel misreads UTF-8 that has no byte-order mark; ASCII needs none, and some scripts trip on one."""
    return bool(labels.str.contains(r"[^\x00-\x7f]").any())


def _side(group: Group, number: int, side: str, indices: list[int], evidence: list[float] | None) -> pl.DataFrame:
    values = {
        "group": number,
        "side": side,
        "index": indices,
        "evidence": evidence or None,
        "kind": group.kind,
        "dimension": group.dimension,
        "group_pvalue": group.pvalue,
        "group_log10_evalue": group.log10_evalue,
        "probability": group.column_probabilities if side == "column" else group.probabilities,
    }
    return pl.DataFrame(values, schema={name: _MEMBERS[name] for name in values})


def label_series(name: str, labels: list[Any]) -> pl.Series:
    """Whole numbers stay numbers, so that the frame joins onto the user's own; all else is text."""
    if labels and all(type(label) is int and abs(label) < 2**63 for label in labels):
        return pl.Series(name, labels, pl.Int64)
    return pl.Series(name, [str(label) for label in labels], pl.String)
