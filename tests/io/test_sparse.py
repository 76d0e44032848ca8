"""Sparse matrices stay sparse, from whatever they are read."""

import gzip
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import io as scipy_io, sparse

from planted import Array, InputError, read
from planted.io import limits, write

COUNTS = np.random.default_rng(0).poisson(0.6, (9, 5))
CELLS, GENES = [f"AAC{i}-1" for i in range(9)], [f"gene{j}" for j in range(5)]


def check(array, expected=COUNTS):
    cells = array.values
    assert isinstance(cells, sparse.csr_array)
    assert cells.dtype in (np.float32, np.float64)
    assert cells.has_canonical_format
    assert cells.data.all()
    np.testing.assert_array_equal(cells.toarray(), expected)


def check_single_cell(array, expected=COUNTS):
    check(array, expected)
    assert [mode.tolist() for mode in array.labels] == [CELLS, GENES]
    assert "cells as rows and genes as columns" in " ".join(array.reading.notes)


@pytest.mark.parametrize("form", [sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_array])
@pytest.mark.parametrize("values", [COUNTS, -COUNTS[:5], COUNTS * (2**24 + 1), COUNTS / 3])
def test_counts_and_signed_numbers_stay_sparse(form, values, tmp_path):
    check(read(form(values)), values)
    scipy_io.mmwrite(tmp_path / "x.mtx", form(values))
    check(read(tmp_path / "x.mtx"), values)
    write(read(form(values)), tmp_path / "x.npz")
    check(read(tmp_path / "x.npz"), values)
    for name in ("x.csv", "x.npy", "x.parquet"):
        write(read(form(values)), tmp_path / name)
        np.testing.assert_array_equal(read(tmp_path / name, kind="matrix").values, values)


def test_the_callers_matrix_is_tidied_in_a_copy():
    untidy = sparse.csr_array(([2.0, 0.0, 3.0, 4.0], [2, 1, 0, 0], [0, 4, 4]), shape=(2, 3))
    check(read(untidy), [[7, 0, 2], [0, 0, 0]])
    assert untidy.indices.tolist() == [2, 1, 0, 0]


def test_missing_cells_make_it_dense_and_infinite_ones_are_refused():
    values = np.where(np.arange(45).reshape(9, 5) == 7, np.nan, COUNTS)
    np.testing.assert_array_equal(read(sparse.csr_array(values)).values, values)
    with pytest.raises(InputError, match=r"\[1, 2\].* is infinite"):
        read(sparse.csr_array(np.nan_to_num(values, nan=np.inf, posinf=np.inf)))


def test_the_limits_count_a_whole_run(monkeypatch):
    monkeypatch.setattr(limits, "memory", lambda: 100 * limits.RUN_CELL_BYTES)
    assert read(sparse.coo_array(([2, 3], ([0, 5], [1, 7])), shape=(68_000, 32_000))).values.nnz == 2
    assert isinstance(read(np.full((10, 10), 1.5)), Array)
    with pytest.raises(InputError, match="limit here is 100 cells"):
        read(np.full((11, 10), 1.5))
    with pytest.raises(InputError, match=r"limit here is \d+ entries"):
        read(sparse.csr_array(np.full((20, 30), 1.5)))


@pytest.mark.parametrize(("features", "ending"), [("features.tsv", ".gz"), ("genes.tsv", "")])
def test_a_10x_folder(tmp_path, features, ending):
    opened = gzip.open if ending else open
    with opened(tmp_path / f"matrix.mtx{ending}", "wb") as file:
        scipy_io.mmwrite(file, sparse.coo_array(COUNTS.T))
    with opened(tmp_path / (features + ending), "wt") as file:
        file.writelines(f"ENSG{j}\t{gene}\n" for j, gene in enumerate(GENES))
    with pytest.raises(InputError, match=r"must hold one barcodes\.tsv"):
        read(tmp_path)
    (tmp_path / "barcodes.tsv").write_text("\n".join(CELLS[1:]))
    with pytest.raises(InputError, match=r"9 cells, but .* 8 barcodes"):
        read(tmp_path)
    (tmp_path / "barcodes.tsv").write_text("\n".join(CELLS))
    check_single_cell(read(tmp_path))
    check(read(tmp_path, drop="gene0"), COUNTS[:, 1:])


def test_anndata_and_its_layers(tmp_path, monkeypatch):
    anndata = pytest.importorskip("anndata")
    data = anndata.AnnData(sparse.csr_matrix(COUNTS), pd.DataFrame(index=CELLS), pd.DataFrame(index=GENES))
    data.layers["seen"] = sparse.csc_matrix(COUNTS > 0)
    data.write_h5ad(tmp_path / "x.h5ad")
    for source in (data, tmp_path / "x.h5ad"):
        check_single_cell(read(source))
        check_single_cell(read(source, variable="seen"), COUNTS > 0)
        with pytest.raises(InputError, match="one of 'X', 'seen'"):
            read(source, variable="spliced")
    monkeypatch.setitem(sys.modules, "anndata.io", None)
    with pytest.raises(InputError, match=r"planted\[anndata\]"):
        read(tmp_path / "x.h5ad")
