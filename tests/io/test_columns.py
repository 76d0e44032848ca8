"""Choosing a matrix's columns."""

from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

from planted import InputError, read

GENES = Path(__file__).parents[1] / "arrays/cases/gene_counts.txt"
VALUES = np.random.default_rng(0).integers(2, 90, (8, 4)).astype(float)
FRAME = pd.DataFrame(VALUES, [f"r{i}" for i in range(8)], list("abcd"))


@pytest.mark.parametrize("options", [{}, {"kind": "matrix"}])
def test_an_annotated_table_names_what_to_drop(options):
    with pytest.raises(InputError, match="--drop Chr,Start,End,Strand,Length"):
        read(GENES, **options)
    array = read(GENES, drop="Chr,Start,End,Strand,Length", **options)
    assert (array.values.shape, array.names(0, [0]), array.names(1, [0])) == ((500, 12), ["g0"], ["s0.bam"])
    assert array.values[0, :3].tolist() == [18, 22, 16]


@pytest.mark.parametrize(
    ("options", "kept"),
    [({"drop": "b"}, "acd"), ({"columns": "d,a,b"}, "dab"), ({"columns": ["c", "a"], "kind": "matrix"}, "ca")],
)
def test_columns_by_name(tmp_path, options, kept):
    FRAME.to_csv(tmp_path / "x.csv")
    FRAME.to_excel(tmp_path / "x.xlsx")
    for source in (FRAME, tmp_path / "x.csv", tmp_path / "x.xlsx", read(FRAME)):
        array = read(source, **options)
        np.testing.assert_array_equal(array.values, FRAME[list(kept)])
        assert [mode.tolist() for mode in array.labels] == [list(FRAME.index), list(kept)]


@pytest.mark.parametrize("options", [{"drop": 2}, {"columns": [1, 3, 4]}])
def test_columns_by_number_keep_their_places_as_labels(tmp_path, options):
    np.savetxt(tmp_path / "x.txt", VALUES)
    np.save(tmp_path / "x.npy", VALUES)
    for source in (VALUES, VALUES.tolist(), pl.DataFrame(VALUES), tmp_path / "x.txt", tmp_path / "x.npy"):
        array = read(source, **options)
        np.testing.assert_array_equal(array.values, VALUES[:, [0, 2, 3]])
        assert array.names(1, range(3)) == [0, 2, 3]
    np.testing.assert_array_equal(read(sparse.csr_array(VALUES), **options).values.toarray(), VALUES[:, [0, 2, 3]])


@pytest.mark.parametrize(
    ("options", "message"),
    [({"drop": "e"}, "got 'e'"), ({"drop": "a,b,c,d"}, "leaves no column"), ({"columns": "a,b,a"}, "different")],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        read(FRAME, **options)


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("bfi_items.csv", (2800, 25)),
        ("sc_celseq2.count.csv.gz", (28204, 274)),
        ("sp500_log_returns.csv.gz", (1257, 452)),
    ],
)
def test_public_tables(real_data, name, shape):
    assert read(real_data / "matrices" / name).values.shape == shape


def test_answers_on_one_scale_are_a_matrix(load):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 7)), columns=list("abcdefg"))
    np.testing.assert_array_equal(load(answers.to_csv(index=False)).values, answers)
