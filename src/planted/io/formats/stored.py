"""NumPy and MATLAB files. Nothing is ever unpickled, and shapes are checked before the cells are read."""

import io
import math
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import replace
from importlib import import_module
from typing import IO, Any
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from planted.data import Array, Data, Entries, Graph, Table
from planted.data.reading import Labels
from planted.errors import InputError
from planted.io.assemble import annotate
from planted.io.limits import check_bytes, check_cells, check_entries, check_vertices
from planted.io.matrices import from_dense, from_sparse
from planted.io.objects import from_object
from planted.io.options import ReadOptions, flag
from planted.io.source import Source, damaged
from planted.text import quoted, some

VERSION = 1
"""Of the archives that `write_npz` makes, which hold it as `planted_format`."""

_SPARSE_PARTS = ("data", "indices", "indptr")
_KEPT = ("weight", "time")

Shape = tuple[int, ...]


def read_npy(source: Source, options: ReadOptions) -> Data:
    with damaged("a NumPy array"), source.seekable() as file:
        values = _array(file)
    return from_object(values, _for_arrays(options))


def read_npz(source: Source, options: ReadOptions) -> Data:
    with damaged("a NumPy archive"), source.seekable() as stream, ZipFile(stream) as archive:
        files = {name.removesuffix(".npy"): name for name in archive.namelist() if name.endswith(".npy")}
        notes: list[str] = []
        value: Any
        if "planted_format" in files or {"format", "shape", "data"} <= files.keys():
            options.forbid(("variable",), "an archive that holds one network or sparse matrix")
            if "data" in files:
                check_entries(math.prod(_header(archive.open(files["data"]))[0]))
            if "planted_format" in files:
                value = _own_archive({name: _array(archive.open(file)) for name, file in files.items()})
            else:
                check_vertices(int(_array(archive.open(files["shape"])).max()))
                for file in files.values():
                    _check(archive.open(file))
                stream.seek(0)
                value = import_module("scipy.sparse").load_npz(stream)
        else:
            name, notes = _choose({name: _header(archive.open(file))[0] for name, file in files.items()}, options)
            value = _array(archive.open(files[name]))
    return annotate(from_object(value, _for_arrays(options)), *notes)


def read_mat(source: Source, options: ReadOptions) -> Data:
    from scipy.io import whosmat

    if source.raw.startswith(b"MATLAB 7.3"):
        raise InputError("MATLAB's version 7.3 is not read; save it again with save(..., '-v7')")
    with damaged("a MATLAB file"):
        listed = whosmat(io.BytesIO(source.raw))
        kinds = {name: kind for name, _, kind in listed}
        shapes = {name: shape for name, shape, kind in listed if kind not in ("char", "cell", "function")}
        name, notes = ("Problem", []) if shapes.keys() == {"Problem"} else _choose(shapes, options)
        check_vertices(max(shapes[name])) if kinds[name] == "sparse" else check_cells(shapes[name])
        command = [sys.executable, "-P", "-m", "planted.io.formats.matlab", name]
        child = subprocess.run(command, input=source.raw, capture_output=True, check=False)
        if child.returncode:
            raise ValueError(child.stderr.decode(errors="replace").strip().rpartition("\n")[2] or "bad cells")
    return annotate(read_npz(Source(name, child.stdout), _for_arrays(options)), *notes)


def _for_arrays(options: ReadOptions) -> ReadOptions:
    return ReadOptions(**{**options.given(), "variable": None})


def _header(file: IO[bytes]) -> tuple[Shape, np.dtype[Any]]:
    read = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read(file)
    return shape, dtype


def _check(file: IO[bytes]) -> None:
    shape, dtype = _header(file)
    if dtype.hasobject:
        raise InputError("it holds pickled Python objects, which are never loaded; save plain numbers")
    check_cells(shape)
    check_bytes(int(np.prod(shape)) * dtype.itemsize)


def _array(file: IO[bytes]) -> NDArray[Any]:
    _check(file)
    file.seek(0)
    return npy.read_array(file, allow_pickle=False)


def _choose(shapes: Mapping[str, Shape], options: ReadOptions) -> tuple[str, list[str]]:
    """The variable that was asked for, or the only one that is more than a vector."""
    if options.variable is not None:
        if options.variable not in shapes:
            raise InputError(f"{flag('variable')} must be one of {some(shapes, 12)}; got {quoted(options.variable)}")
        return options.variable, []
    found = [name for name, shape in shapes.items() if sum(side > 1 for side in shape) >= 2]
    if len(found) > 1:
        raise InputError(f"it holds the arrays {some(found, 12)}; choose one with {flag('variable')}")
    if not found:
        raise InputError("it holds no matrix or tensor" + (f", only {some(shapes)}" if shapes else ""))
    others = [name for name in shapes if name != found[0]]
    return found[0], [f"The variable {quoted(found[0])} was read, and not {some(others)}."] * bool(others)


def kept_entries(graph: Graph) -> Entries | None:
    """The entries, if they hold what a file must keep beside the pairs: weights, times or a known direction."""
    if graph.entries is None:
        return None
    columns = {name: x for name, x in graph.entries.columns.items() if name in _KEPT and x.dtype.kind == "f"}
    return replace(graph.entries, columns=columns) if columns or graph.entries.directed else None


def write_npz(data: Data, file: IO[bytes]) -> None:
    parts: dict[str, Any] = {"planted_format": VERSION}
    if isinstance(data, Array) and data.is_sparse:
        parts |= {name: getattr(data.values, name) for name in (*_SPARSE_PARTS, "shape")}
        labels = data.labels
    elif isinstance(data, Array):
        parts["values"], labels = data.values, data.labels
    else:
        graph = data.graph if isinstance(data, Table) else data
        parts["shape"] = (data.rows, data.columns) if isinstance(data, Table) else (data.n,)
        parts["edges"] = np.stack([np.minimum(*graph.pairs), np.maximum(*graph.pairs)], axis=1)
        if entries := kept_entries(graph):
            parts |= {"entries": np.c_[entries.u, entries.v], **entries.columns}
            parts |= {} if entries.directed is None else {"directed": entries.directed}
        labels = (data.row_labels, data.column_labels) if isinstance(data, Table) else (data.labels,)
    for mode, names in enumerate(labels):
        if names is not None:
            items = names.tolist()
            whole = all(type(item) is int and abs(item) < 2**63 for item in items)
            parts[f"labels{mode}"] = np.array(items if whole else list(map(str, items)))
    archive = io.BytesIO()  # A zip archive cannot be written to a stream that is being compressed.
    np.savez(archive, **parts)
    file.write(archive.getbuffer())


def _own_archive(parts: dict[str, NDArray[Any]]) -> Data:
    if (version := parts["planted_format"].item()) != VERSION:
        raise InputError(f"it is in format {quoted(version)}, and this release reads format {VERSION}")
    shape: Shape = parts["values"].shape if "values" in parts else tuple(map(int, parts["shape"]))
    labels: list[Labels] = [parts.get(f"labels{mode}") for mode in range(len(shape))]
    if any(names is not None and names.shape != (side,) for names, side in zip(labels, shape, strict=True)):
        raise ValueError("the labels do not match the shape")
    if "values" in parts:
        return from_dense(parts["values"], ReadOptions(kind="matrix" if len(shape) == 2 else "tensor"), (*labels,))
    if "indptr" in parts:
        from scipy.sparse import csr_array

        matrix = csr_array(tuple(parts[name] for name in _SPARSE_PARTS), shape=shape)
        return from_sparse(matrix, ReadOptions(kind="matrix"), (*labels,))
    check_vertices(sum(shape))
    u, v = parts.get("entries", parts["edges"]).T
    if len(shape) == 1:
        data: Graph | Table = Graph.from_edges(shape[0], u, v, labels[0])
    elif ((u < shape[0]) & (v >= shape[0])).all():
        rows, columns = shape
        data = Table.from_pairs((rows, columns), u, v - rows, *labels)
    else:
        raise ValueError("a pair lies within one side")
    if "entries" in parts:
        kept = {name: parts[name].astype(np.float64).reshape(len(u)) for name in _KEPT if name in parts}
        directed = bool(parts["directed"]) if "directed" in parts else None
        (data if isinstance(data, Graph) else data.graph).entries = Entries(u, v, directed, kept)
    return data
