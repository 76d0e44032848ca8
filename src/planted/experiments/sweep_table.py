"""A sweep's tidy table, and its Parquet file."""

import json
import os
from collections.abc import Mapping, Sequence
from io import BytesIO
from typing import Any

import polars as pl

from planted.errors import InputError
from planted.experiments.hypotheses import plain
from planted.experiments.performance import MEASURES, Power
from planted.io.atomic import replacing

FORMAT = 1
_KEY = "planted.sweep"

_RESULT_COLUMNS: dict[str, Any] = {
    "detector": pl.String,
    **{name + end: pl.Float64 for name in MEASURES for end in ("", "_low", "_high")},
    "null_statistic_mean": pl.Float64,
    "statistic_mean": pl.Float64,
    "threshold": pl.Float64,
    "draws": pl.Int64,
    "alpha": pl.Float64,
    "seed": pl.UInt64,
}
_RESERVED = {"model", "found", "found_low", "found_high", *_RESULT_COLUMNS}


def row(result: Power, point: Mapping[str, Any], **more: Any) -> dict[str, Any]:
    """`point` holds the grid's values, which a model made by a function need not keep as fields."""
    parameters = result.parameters | {name: plain(v) for name, v in point.items() if name not in result.parameters}
    values = {f"model_{name}" if name in _RESERVED else name: v for name, v in parameters.items()}
    more |= {"null_statistic_mean": result.null_statistics.mean(), "statistic_mean": result.statistics.mean()}
    for name in MEASURES:
        estimate = getattr(result, name) or (None, None, None)
        more |= dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
    return {name: getattr(result, name, None) for name in ("model", *_RESULT_COLUMNS)} | values | more


def frame(rows: Sequence[Mapping[str, Any]]) -> pl.DataFrame:
    """The model and its parameters come first, then what was found and measured."""
    table = pl.from_dicts(rows, infer_schema_length=None, strict=False)
    found = [name for name in table.columns if name in _RESERVED and name.startswith("found")]
    types = dict.fromkeys(found, pl.Float64) | _RESULT_COLUMNS
    parameters = [name for name in table.columns if name not in _RESERVED]
    return table.cast(pl.Schema(types)).select("model", *parameters, "detector", *found, *list(_RESULT_COLUMNS)[1:])


def write(table: pl.DataFrame, settings: Mapping[str, Any], path: str | os.PathLike[str]) -> None:
    with replacing(path) as temporary, temporary.open("wb") as file:
        table.write_parquet(file, metadata={_KEY: json.dumps(settings)})


def stored(path: str | os.PathLike[str]) -> tuple[pl.DataFrame, dict[str, Any]]:
    """A sweep's table and the settings that made it."""
    with open(path, "rb") as file:
        content = file.read()
    try:
        settings = dict(json.loads(pl.read_parquet_metadata(BytesIO(content))[_KEY]))
        table = pl.read_parquet(BytesIO(content))
    except (pl.exceptions.PolarsError, KeyError, ValueError) as error:
        raise InputError(f"{path} is not a table that a sweep wrote") from error
    if settings.get("format") != FORMAT:
        raise InputError(f"{path} has format {settings.get('format')}; this release reads format {FORMAT}")
    return table, settings


def read_sweep(path: str | os.PathLike[str]) -> pl.DataFrame:
    """Open a sweep's table, checking its format version. Any other Parquet reader opens it too."""
    return stored(path)[0]
