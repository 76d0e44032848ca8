import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from planted import Array, InputError, read
from planted.io.covariates import design_matrix

NAMES = ["s1", "s2", "s3", "s4"]
BARE = Array(np.arange(12.0).reshape(4, 3))
NAMED = Array(BARE.values, (NAMES, None))
FRAME = pd.DataFrame({"batch": list("abab"), "age": [30, 41.5, 52, 63]}, NAMES)
DESIGN = np.array([[1, 0, 30], [0, 1, 41.5], [1, 0, 52], [0, 1, 63]])
SHUFFLED = pd.concat([pd.DataFrame({"batch": ["c"], "age": [np.nan]}, ["extra"]), FRAME[::-1]])


def design(data, covariates, mode=0):
    found = design_matrix(data, io.StringIO(covariates) if isinstance(covariates, str) else covariates, mode, None)
    assert found.dtype == np.float64
    np.testing.assert_array_equal(design_matrix(data, found.tolist(), mode, None), found)
    return found


@pytest.mark.parametrize(
    "covariates",
    [
        SHUFFLED,
        SHUFFLED.reset_index(),
        SHUFFLED.to_csv(),
        SHUFFLED.to_csv(index_label=False),
        FRAME[::-1].to_csv(header=False),
        "Samples\n\n" + SHUFFLED.to_csv(sep=";", decimal=",", index_label="sample"),
        pl.DataFrame(SHUFFLED.reset_index().to_dict("list")),
        {name: list(row) for name, row in SHUFFLED.iterrows()},
        dict(SHUFFLED.items()),
    ],
    ids=range(9),
)
def test_rows_are_matched_by_label(covariates):
    np.testing.assert_array_equal(design(NAMED, covariates), DESIGN)
    np.testing.assert_array_equal(design(Array(BARE.values.T, (None, NAMES)), covariates, 1), DESIGN)


@pytest.mark.parametrize("data", [BARE, NAMED])
@pytest.mark.parametrize(
    "covariates",
    [
        FRAME,
        FRAME.reset_index(drop=True),
        FRAME.to_csv(),
        FRAME.to_csv(index=False),
        FRAME.to_csv(index=False, header=False),
        FRAME.to_dict("list"),
        FRAME.to_numpy(),
        FRAME.to_numpy().astype(str),
        FRAME.to_numpy().tolist(),
    ],
    ids=range(9),
)
def test_rows_are_matched_by_position(data, covariates):
    np.testing.assert_array_equal(design(data, covariates), DESIGN)


@pytest.mark.parametrize(
    "covariates",
    [
        list("abab"),
        np.array([False, True, False, True]),
        pd.Series([1, 2, 1, 2], dtype="category"),
        pd.Categorical([1, 2, 1, 2]),
        pl.Series(list("abab"), dtype=pl.Categorical),
        {"s4": "b", "s3": "a", "s2": "b", "s1": "a"},
        "batch\na\nb\na\nb\n",
        "a\nb\na\nb\n",
    ],
)
def test_categories_become_indicators(covariates):
    np.testing.assert_array_equal(design(NAMED, covariates), DESIGN[:, :2])


@pytest.mark.parametrize(
    ("covariates", "message"),
    [
        (FRAME[:3], "no row for 1 observation: 's4'"),
        (FRAME.rename(str.upper).to_csv(), "no row for 4 observations"),
        (pd.concat([FRAME, FRAME[:1]]).to_csv(), "several rows for 's1'"),
        ([1, 2, 3], "each of 4 observations; got 3"),
        ("batch\na\nb\na\n", "each of 4 observations; got 3"),
        ([1, 2, np.nan, 4], "'s3', is missing"),
        ("id,batch\ns1,a\ns2,NA\ns3,a\ns4,b\n", "'s2', is missing"),
        (list("wxyz"), "no row for|is a label"),
        (np.ones((4, 2, 2)), "one or two"),
    ],
    ids=range(9),
)
def test_refusals(covariates, message):
    with pytest.raises(InputError, match=message):
        design(NAMED, covariates)


def test_a_network_has_no_covariates():
    with pytest.raises(InputError, match=r"covariates \(--covariates\) does not apply to a network"):
        design(read([(1, 2), (2, 3)]), [1, 2, 3])
