"""Single-cell counts: 10x Genomics folders, AnnData objects and .h5ad files. Cells are rows and genes columns."""

import os
from collections.abc import Collection
from dataclasses import replace
from typing import Any

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io import source as sources
from planted.io.assemble import annotate
from planted.io.formats.market import market_matrix
from planted.io.limits import RUN_CELL_BYTES, check_cells, check_entries
from planted.io.matrices import from_dense, from_sparse
from planted.io.options import ReadOptions, flag
from planted.text import count, quoted, some, were


def read_10x(folder: str, options: ReadOptions) -> Data:
    options.allow(("columns", "drop", "encoding"), "a 10x folder")
    paths = [_member(folder, *names) for names in (["matrix.mtx"], ["barcodes.tsv"], ["features.tsv", "genes.tsv"])]
    barcodes, features = (_records(path, options.encoding) for path in paths[1:])
    with sources.named(paths[0]):
        matrix = market_matrix(sources.load(paths[0]), options.encoding, transposed=True)
    if matrix.shape != (len(barcodes), len(features)):
        raise InputError(
            f"its matrix has {count(matrix.shape[1], 'gene')} and {count(matrix.shape[0], 'cell')}, "
            f"but it lists {count(len(features), 'feature')} and {count(len(barcodes), 'barcode')}"
        )
    genes, notes = [record[:2][-1] for record in features], []
    if repeated := len(genes) - len(set(genes)):
        genes = [record[0] for record in features]
        notes.append(f"Genes go by their ids, since {were(repeated, 'symbol')} repeated.")
    if len(kinds := sorted({record[2] for record in features if record[2:]})) > 1:
        notes.append(f"Features of several types were read together: {some(kinds)}.")
    return annotate(_cells_by_genes(matrix, [record[0] for record in barcodes], genes, options), *notes)


def _member(folder: str, *names: str) -> str:
    """The folder's file of one of these names, which may have a sample's prefix and may be compressed."""
    found = sorted(file for file in os.listdir(folder) if file.removesuffix(".gz").endswith(names) and file[0] != ".")
    if len({file.removesuffix(".gz") for file in found}) != 1:
        holds = f"it holds {some(found)}" if found else "it holds none"
        raise InputError(f"it is a folder, which is read as 10x counts and must hold one {names[0]}; {holds}")
    return os.path.join(folder, found[0])


def _records(path: str, encoding: str | None) -> list[list[str]]:
    with sources.named(path):
        return [line.split("\t") for line in sources.load(path).text(encoding).split("\n") if line.strip()]


def from_anndata(data: Any, options: ReadOptions) -> Data:
    options.allow(("columns", "drop", "variable"), "an AnnData object")
    layers = {name: f"layers/{name}" for name in data.layers if name is not None}
    path = _layer({"X": "X"} if data.X is not None else {}, layers, data.raw is not None, options)
    holder = data.raw if path == "raw/X" else data
    matrix = data.layers[options.variable] if path.startswith("layers/") else holder.X
    matrix = matrix.to_memory() if hasattr(matrix, "to_memory") else matrix
    return _cells_by_genes(matrix, data.obs_names, holder.var_names, options, path)


def read_h5ad(source: sources.Source, options: ReadOptions) -> Data:
    try:
        import h5py
        from anndata.io import read_elem
    except ImportError as error:
        raise InputError("reading an .h5ad file needs AnnData: pip install 'planted[anndata]'") from error
    with sources.damaged("an .h5ad file"), source.seekable() as stream, h5py.File(stream) as file:
        if "obs" not in file or "var" not in file:
            raise InputError("it is HDF5 but not AnnData; load it in Python and pass the array")
        layers = {name: f"layers/{name}" for name in file.get("layers", ())}
        path = _layer({"X": "X"} if "X" in file else {}, layers, "raw/X" in file, options)
        if isinstance(stored := file[path], h5py.Group):
            check_entries(stored["data"].size)
        else:
            check_cells(stored.shape, RUN_CELL_BYTES)
        frames = file["obs"], file["raw/var" if path == "raw/X" else "var"]
        cells, genes = (read_elem(frame[frame.attrs["_index"]]) for frame in frames)
        matrix = read_elem(stored)
    return _cells_by_genes(matrix, cells, genes, options, path)


def _layer(main: dict[str, str], layers: dict[str, str], has_raw: bool, options: ReadOptions) -> str:
    """Where the matrix that was asked for is stored."""
    paths = ({"raw": "raw/X"} if has_raw else {}) | main | layers
    if (name := options.variable or "X") not in paths:
        raise InputError(f"it has no matrix {quoted(name)}; {flag('variable')} must be one of {some(paths, 12)}")
    return paths[name]


def _cells_by_genes(
    matrix: Any, cells: Collection[Any], genes: Collection[Any], options: ReadOptions, path: str | None = None
) -> Data:
    if options.wants_network or options.kind == "tensor":
        raise InputError("single-cell counts are always read as a matrix")
    labels = (np.fromiter(cells, object), np.fromiter(genes, object))
    options = replace(options, kind="matrix")
    if hasattr(matrix, "tocsr"):
        data = from_sparse(matrix, options, labels)
    else:
        data = from_dense(np.asarray(matrix), options, labels)
    return annotate(
        data, f"Read{f' {quoted(path)}' if path else ''} as a matrix with cells as rows and genes as columns."
    )
