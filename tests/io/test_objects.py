"""Other libraries' objects, and the constructors of our own."""

import io

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from planted import Array, Graph, InputError, Table, read
from planted.io.labels import block_numbers

CALLS = pd.DataFrame({"caller": list("aabcca"), "callee": list("bbcadc"), "weight": [1, 2, 3, 4, 5, 6]})
KARATE = nx.karate_club_graph()


@pytest.mark.parametrize(
    "frame",
    [
        CALLS.groupby(["caller", "callee"]).size(),
        CALLS.groupby(["caller", "callee"]).sum(),
        CALLS.value_counts(["caller", "callee"]),
        CALLS.set_index(["caller", "callee"]),
        CALLS.set_index(["caller", "callee"])[[]],
        CALLS.set_index("caller"),
        CALLS.set_index("caller")["callee"],
        CALLS.rename_axis("id"),
    ],
    ids=range(8),
)
def test_an_index_may_hold_the_ends(contents, frame):
    assert contents(read(frame)) == contents(read(CALLS))


def test_an_index_of_two_levels_over_several_columns_is_asked_about():
    frame = CALLS.groupby(["caller", "callee"])["weight"].agg(["min", "max"])
    with pytest.raises(InputError, match="its index could hold the ends"):
        read(frame)
    assert read(frame, columns="caller,callee", weight="max", min_weight=5).m == 2
    assert read(frame, kind="matrix").names(0, [0]) == [("a", "b")]


def test_numbers_count_the_columns_without_the_index():
    assert read(CALLS.rename_axis("call"), columns=(2, 1), weight=3, min_weight=5).m == 2


def test_a_named_index_labels_a_matrix():
    frame = pd.DataFrame(
        np.random.default_rng(0).normal(size=(4, 3)), pd.Index([9, 5, 7, 8], name="patient"), list("abc")
    )
    assert (read(frame).names(0, range(4)), read(frame).values.shape) == ([9, 5, 7, 8], (4, 3))


@pytest.mark.parametrize("kind", [nx.MultiGraph, nx.MultiDiGraph])
def test_a_multigraphs_keys_are_no_weights(kind):
    graph = kind([(1, 2), (1, 2), (2, 3), (3, 1)])
    assert read(graph.edges).m == read(graph.edges(keys=True, data=True)).m == 3
    with pytest.raises(InputError, match="may or may not be edges"):
        read(list(graph.edges))


@pytest.mark.parametrize(
    "edges",
    [
        np.array([[2.0**53, 5], [5, 6], [6, 7]]),
        np.array([[2.0**25, 5], [5, 6], [6, 7]], np.float32),
        [(1, 2.0**60), (1, "b"), (2, 1)],
        io.StringIO("user,post\nu1,1.3000178970470922e+18\nu2,1.3000085005908774e+18\n"),
    ],
)
def test_floats_too_large_to_be_exact_ids_are_refused(edges):
    with pytest.raises(InputError, match=r"float above 2\^"):
        read(edges)


def test_networkit():
    networkit = pytest.importorskip("networkit")
    graph = networkit.Graph(5, weighted=True)
    graph.addEdge(0, 2, 3.0)
    graph.addEdge(2, 4, 0.5)
    graph.removeNode(1)
    assert (read(graph).labels.tolist(), read(graph).m, read(graph, min_weight=1).m) == ([0, 2, 3, 4], 2, 1)


@pytest.mark.parametrize("write", [None, nx.write_gml, nx.write_graphml, nx.write_gexf])
def test_blocks_may_name_an_attribute(write):
    buffer = io.BytesIO()
    if write:
        write(KARATE, buffer)
    graph = read(io.BytesIO(buffer.getvalue()) if write else KARATE)
    officer = [int(club == "Officer") for _, club in KARATE.nodes(data="club")]
    assert block_numbers(graph, "club").tolist() == officer
    assert block_numbers(read(graph, vertices=[0, 33, 1]), "club").tolist() == [0, 1, 0]
    with pytest.raises(InputError, match=r"one of the attributes .*'club'"):
        block_numbers(graph, "team")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Array(np.array([[1, np.inf], [2, 3]])), "infinite"),
        (lambda: Array(np.ones(3)), "two axes"),
        (lambda: Array(np.ones((2, 2), complex)), "real numbers"),
        (lambda: Array(np.ones((2, 3)), (["a", "b"], ["c"])), "one label for each of 3"),
        (lambda: Table.from_pairs((2, 3), [2], [0]), "rows must be .* 0 and 1; got 2"),
        (lambda: Table.from_pairs((2, 3), [0], [-1]), "columns must be .* got -1"),
        (lambda: Table.from_pairs((2, 3), [0], [0.5]), "dtype float64"),
        (lambda: Table.from_pairs((2, 3), [0], [1], ["a"]), "one label for each of 2"),
        (lambda: Graph.from_edges(3, [0], [3]), "0 and 2; got 3"),
        (lambda: Graph.from_edges(2.5, [0], [1]), "whole number"),
        (lambda: Graph.from_edges(3, [0], [1], ["a"]), "one label for each of 3"),
        (lambda: Graph.from_matrix(np.full((2, 2), np.nan)), "boolean"),
        (lambda: read([("a\ud800", "b")]), "surrogate"),
    ],
)
def test_constructors_check_what_they_are_given(build, message):
    with pytest.raises(InputError, match=message):
        build()
