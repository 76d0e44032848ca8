"""`write`: data to a file that `read` gives back whole."""

import gzip
import os
from collections.abc import Iterable
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from planted.data import Array, Data, Graph, Table
from planted.data.reading import Labels
from planted.errors import InputError
from planted.io.assemble import ABSENT, looks_two_mode
from planted.io.atomic import PathLike, replacing
from planted.io.formats.stored import kept_entries, write_npz
from planted.io.limits import check_cells
from planted.io.matrices import from_dense
from planted.io.options import ReadOptions
from planted.io.tabular.words import TABLE_HEADER
from planted.text import quoted

if TYPE_CHECKING:
    import polars as pl

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t", ".edges": "\t", ".edgelist": "\t"}
_ENDINGS = (*_SEPARATORS, ".parquet", ".npy", ".npz")
_USE_NPZ = "write it to an .npz file, which holds anything"


def write(data: Data | NDArray[Any], path: PathLike, protect: Iterable[PathLike | None] = ()) -> None:
    """Write `data` in the format that the ending of `path` names, whole or not at all.

    The endings are .csv, .tsv, .txt, .edges, .edgelist, .parquet, .npy and .npz, each with or without
    .gz. Vertices without edges are kept, and a two-mode table stays one. A format that would lose
    something is refused; .npz loses nothing. `protect` names files that must not be replaced.
    """
    name = os.fspath(path).lower()
    ending = Path(name.removesuffix(".gz")).suffix
    if ending not in _ENDINGS:
        raise InputError(f"cannot write to {path}: the name must end in one of {', '.join(_ENDINGS)}")
    if isinstance(data, np.ndarray):
        data = from_dense(data, ReadOptions(kind="matrix" if data.ndim == 2 else "tensor"))
    elif hasattr(data, "tocsr"):
        data = Array(data)
    if not isinstance(data, Graph | Table | Array):
        raise InputError(f"cannot write a {type(data).__name__}; pass it through planted.read first")
    with replacing(path, protect) as temporary, temporary.open("wb") as file:
        if name.endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, file, mtime=0) as packed:
                _write(data, ending, packed)  # type: ignore[arg-type]
        else:
            _write(data, ending, file)


def _write(data: Data, ending: str, file: IO[bytes]) -> None:
    if ending == ".npz":
        write_npz(data, file)
    elif ending == ".npy":
        np.save(file, _cells(data), allow_pickle=False)
    else:
        frame, header = _matrix_frame(data) if isinstance(data, Array) else _edge_frame(data)
        if ending == ".parquet":
            _write_parquet(frame, header, file)
        else:
            _write_text(frame, header, ending, file, is_network=not isinstance(data, Array))


def _cells(data: Data) -> NDArray[Any]:
    if isinstance(data, Table):
        raise InputError(f"an .npy file cannot mark a table as two-mode; {_USE_NPZ}")
    if any(mode is not None for mode in (data.labels if isinstance(data, Array) else [data.labels])):
        raise InputError(f"an .npy file cannot hold labels; {_USE_NPZ}")
    if isinstance(data, Array):
        return _dense(data)
    if kept_entries(data):
        raise InputError(f"an .npy file cannot hold a network's weights or direction; {_USE_NPZ}")
    check_cells((data.n, data.n))
    return data.to_numpy()


def _dense(data: Array) -> NDArray[np.float64]:
    try:
        check_cells(data.values.shape)
    except InputError as error:
        raise InputError(f"{error}; {_USE_NPZ}") from error
    return np.asarray(data.values.astype(np.float64).toarray() if data.is_sparse else data.values)


def _named(labels: Labels, rows: NDArray[Any]) -> "pl.Series":
    import polars as pl

    numbers = pl.Series(rows).replace(ABSENT, None)
    return numbers if labels is None else pl.Series(list(map(str, labels)), dtype=pl.String).gather(numbers)


def _edge_frame(data: Graph | Table) -> "tuple[pl.DataFrame, list[str] | None]":
    import polars as pl

    graph = data.graph if isinstance(data, Table) else data
    entries = kept_entries(graph)
    u, v = (entries.u, entries.v) if entries else (np.minimum(*graph.pairs), np.maximum(*graph.pairs))
    lone = np.flatnonzero(graph.degrees == 0).astype(np.int32)
    details = [
        pl.Series(name, np.r_[column, np.full(len(lone), np.nan)], nan_to_null=True)
        for name, column in (entries.columns if entries else {}).items()
    ]
    if isinstance(data, Table):
        is_row = lone < data.rows
        u = np.concatenate([u, np.where(is_row, lone, ABSENT)])
        v = np.concatenate([v - data.rows, np.where(is_row, ABSENT, lone - data.rows)])
        ends = [_named(data.row_labels, u), _named(data.column_labels, v)]
        frame = pl.DataFrame(dict(zip(TABLE_HEADER, ends, strict=True))).hstack(details)
        return frame, frame.columns
    u, v = np.concatenate([u, lone]), np.concatenate([v, np.full_like(lone, ABSENT)])
    if looks_two_mode(u, v):  # Turning one edge at a busy vertex puts its label in both columns.
        if entries and entries.directed:
            raise InputError(f"arcs that all run from one set to another would read back as a table; {_USE_NPZ}")
        turned = np.argmax(graph.degrees[u] > 1)
        u[turned], v[turned] = v[turned], u[turned]
    frame = pl.DataFrame({"source": _named(data.labels, u), "target": _named(data.labels, v)}).hstack(details)
    return frame, frame.columns


def _matrix_frame(data: Array) -> "tuple[pl.DataFrame, list[str] | None]":
    import polars as pl

    if data.values.ndim > 2:
        raise InputError("a table cannot hold a tensor; write it to an .npy or .npz file")
    frame = pl.from_numpy(_dense(data), orient="row")
    if not data.labels:
        return frame, None
    rows, columns = (list(map(str, data.names(mode, range(size)))) for mode, size in enumerate(data.values.shape))
    return frame.insert_column(0, pl.Series("row", rows)), ["", *columns]


def _write_parquet(frame: "pl.DataFrame", header: list[str] | None, file: IO[bytes]) -> None:
    if header and len(set(header)) < len(header):
        raise InputError(f"Parquet cannot hold repeated column labels; {_USE_NPZ}")
    frame.columns = header or frame.columns
    frame.write_parquet(file)


def _write_text(
    frame: "pl.DataFrame", header: list[str] | None, ending: str, file: IO[bytes], *, is_network: bool
) -> None:
    import polars as pl

    labels = pl.concat([*frame.select(pl.col(pl.String)), pl.Series((header or [])[1:], dtype=pl.String)])
    for_spreadsheets = ending in (".csv", ".tsv")
    lost = labels.str.contains(r"^-?$|^\s|\s$|[\x00-\x1f]")
    if for_spreadsheets:
        lost |= labels.str.contains(r"^[-+=@]") & labels.cast(pl.Float64, strict=False).is_null()
    if lost.any():
        label = quoted(labels.filter(lost)[0])
        raise InputError(f"the label {label} would not stay the same text in a {ending} file; {_USE_NPZ}")
    style: Any = "non_numeric" if labels.str.contains(r"^[#%]|[ ;,|]").any() else "necessary"
    form = {"separator": _SEPARATORS[ending], "include_header": False, "quote_style": style}
    if header and is_network:  # Other tools take a line after # as a comment, and any other as an edge.
        file.write(("# " * (not for_spreadsheets) + form["separator"].join(header) + "\n").encode())
    elif header:
        pl.DataFrame([header], orient="row").write_csv(file, **form)
    frame.write_csv(file, **form)
