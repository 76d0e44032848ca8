"""Results built from a known truth, so that presenting them is tested apart from finding them."""

import matplotlib
import numpy as np
import pytest

from planted.data import Array, Graph, Table
from planted.results import Component, Explained, Group, Reach, Result, Spectrum, Test

matplotlib.use("agg")

AWKWARD = [
    "<script>alert(1)</script>",
    "=SUM(A1:A9)",
    "\x1b[31mred\x07",
    r"$\notmath{$",
    "[bold]x[/bold]",
    'a, "b" & c',
    "007",
    "Zoë 東京",
    "-5",
    "two\nlines",
    "@home",
    "{{ 7 * 7 }}",
]


def _verdict(detected, name, null):
    rng = np.random.default_rng(0)
    statistic, pvalue = (40.0, 0.005) if detected else (0.3, 0.4)
    draws = rng.normal(size=199).tolist()
    test = Test(name, statistic, statistic, pvalue, "Monte Carlo, 199 null draws", null, null_distribution=draws)
    return {"detected": detected, "pvalue": pvalue, "alpha": 0.05, "null": null, "seed": 7, "tests": [test]}


def _group(labels, indices, **more):
    fields = {
        "kind": "dense",
        "pvalue": 0.005,
        "null": "degrees",
        "found_by": "scan",
        "observed": {"edges": 60.0},
        "expected": {"edges": 20.0},
        "evidence": np.linspace(9, 3, len(indices)).tolist(),
    }
    return Group(members=[labels[i] for i in indices], indices=list(indices), **fields | more)


def _labels(count):
    return np.array([*AWKWARD, *(f"v{i}" for i in range(len(AWKWARD), count))], dtype=object)


@pytest.fixture
def awkward():
    """Labels that a terminal, a browser, Matplotlib or a spreadsheet would take for instructions."""
    return AWKWARD


@pytest.fixture
def network():
    labels = _labels(30)
    graph = Graph.from_matrix(np.triu(np.random.default_rng(0).random((30, 30)) < 0.3, 1), labels)
    angles = np.linspace(0, 6, 12)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]).tolist()
    geometric = {"kind": "geometric", "dimension": 2, "dimension_interval": [2, 3], "positions": circle}
    return Result(
        **_verdict(True, "scan", "degrees"),
        input={"kind": "graph", "vertices": 30, "edges": graph.m, "triangles": 1234},
        groups=[_group(labels, range(12), **geometric), _group(labels, [25, 20, 22], null="fitted blocks")],
        explained=[Explained("density", 100.0, 0.0), Explained("degrees", 667.0, 0.5)],
        extent="groups",
        notes=["A note on <b>\x1b[2J</b>."],
        data=graph,
    )


@pytest.fixture
def nothing():
    return Result(
        **_verdict(False, "triangles", "degrees"),
        input={"kind": "graph", "vertices": 2, "edges": 1, "triangles": 0},
        reach=Reach("A clique of about 9 would have been found.", {"clique": 9}),
        data=Graph.from_edges(2, [0], [1]),
    )


@pytest.fixture
def table():
    rows, columns = _labels(20), np.array([f"v{i}" for i in range(15)], dtype=object)
    data = Table.from_pairs((20, 15), *np.nonzero(np.random.default_rng(0).random((20, 15)) < 0.3), rows, columns)
    items = {"columns": ["v14", "v2"], "column_indices": [14, 2], "column_evidence": [5.0, 4.0]}
    return Result(
        **_verdict(True, "ring", "degrees"),
        input={"kind": "two-mode", "rows": 20, "columns": 15, "edges": data.graph.m, "four_cycles": 99},
        groups=[_group(rows, [14, 1, 3], positions=[[1.0], [-1.0], [1.0]], **items)],
        data=data,
    )


def _array(kind, shape):
    rng = np.random.default_rng(0)
    values = rng.normal(size=shape)
    values[0, 1] = np.nan
    factors = [(factor := rng.normal(size=side)) / np.linalg.norm(factor) for side in shape]
    labels = (_labels(shape[0]), *[None] * (len(shape) - 1))
    return Result(
        **_verdict(True, "eigenvalue", "noise"),
        input={"kind": kind, "shape": list(shape)},
        components=[Component(2.5, 0.005, 0.25, [0.9] * len(shape), [factor.tolist() for factor in factors])],
        spectrum=Spectrum([2.9, 1.9, 1.8], 2.0),
        labels=[None if names is None else names.tolist() for names in labels],
        data=Array(values, labels),
    )


@pytest.fixture
def matrix():
    return _array("matrix", (14, 9))


@pytest.fixture
def tensor():
    return _array("tensor", (13, 5, 4))


@pytest.fixture(params=["network", "nothing", "table", "matrix", "tensor"])
def result(request):
    return request.getfixturevalue(request.param)
