import json

import matplotlib
import networkx as nx
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner
from matplotlib import pyplot

import planted
from planted import InputError, models
from planted.cli import main

SAMPLE = models.LatentGeometry(100, 3, 12, beta=3).sample(rng=0)


@pytest.fixture(scope="module")
def fit():
    graph = nx.relabel_nodes(SAMPLE.data.to_networkx(), lambda vertex: f"v{vertex}" if vertex else "=<b>$x$")
    graph.add_node("alone")
    return planted.embed(graph, rng=0, jobs=1)


def test_the_fit_names_its_space_and_its_margins(fit):
    assert (fit.best, fit.clear, fit.space, fit.dimension, fit.intrinsic_dimension) == (
        "geometry",
        True,
        "sphere",
        3,
        2,
    )
    assert np.linalg.norm(fit.positions, axis=1) == pytest.approx(np.ones(101), abs=1e-5)
    assert set(fit.margins) == {"degrees", "blocks", "cliques"}
    assert fit.sharpness == pytest.approx(3, rel=0.3)
    assert fit.uncertainty[:-1].max() < fit.uncertainty[-1] == 1
    assert "lies on a sphere's surface" in str(fit)
    assert fit.held_out_auc > 0.9


def test_probabilities_add_up_to_the_edges_and_follow_labels(fit):
    u, v = np.triu_indices(101, 1)
    labels = np.array(fit.labels)
    chances = fit.probability(labels[u], labels[v])
    assert chances.sum() == pytest.approx(SAMPLE.data.m, rel=0.1)
    assert fit.probability("v2", "v1") == pytest.approx(chances[(u == 1) & (v == 2)][0])
    assert fit.probability("v1", ["v1", "v2"])[0] == fit.distance("v1", "v1") == 0
    with pytest.raises(InputError, match="nobody"):
        fit.probability("v1", "nobody")
    with pytest.raises(InputError, match="equally long"):
        fit.probability(["v1", "v2"], ["v1", "v2", "v3"])


def test_exports_carry_the_positions_and_keep_labels_as_text(fit, tmp_path):
    fit.write_positions(tmp_path / "positions.csv")
    fit.write_graphml(tmp_path / "map.graphml")
    table, graph = pl.read_csv(tmp_path / "positions.csv"), nx.read_graphml(tmp_path / "map.graphml")
    assert table["label"][0] == "'=<b>$x$"
    assert table.select("x1", "x2", "x3").to_numpy() == pytest.approx(fit.positions)
    assert [graph.nodes["v5"][axis] for axis in ("x1", "x2", "x3")] == pytest.approx(fit.positions[5])
    assert graph.number_of_edges() == SAMPLE.data.m
    page = fit.to_html()
    assert (page.count("<img"), "<b>" in page, "planted.embed(data, rng=0)" in page) == (2, False, True)
    matplotlib.use("agg")
    assert len(fit.plot().axes) == 2
    pyplot.close("all")


def test_a_given_space_is_kept_and_workers_change_nothing():
    one, two = (planted.embed(SAMPLE.data, dimension=2, rng=1, jobs=jobs) for jobs in (1, 2))
    assert set(one.by_space) == {("sphere", 1), ("flat", 2)}
    assert np.array_equal(one.positions, two.positions)


def test_a_table_has_positions_for_rows_and_columns():
    table = models.TableGeometry(50, 40, 50, 40, 2, q=0.3).sample(rng=0).data
    fit = planted.embed(table, space="sphere", dimension=2, rng=0)
    assert (fit.best, fit.positions.shape) == ("geometry", (90, 2))
    assert np.mean((fit.probability(7, range(40)) > 0.5) == table.to_scipy().toarray()[7]) > 0.9


@pytest.mark.parametrize(
    "graph", [nx.complete_graph(9), nx.star_graph(12), nx.Graph((2 * i, 2 * i + 1) for i in range(6))]
)
def test_shapeless_graphs_get_finite_positions_and_no_claim(graph):
    fit = planted.embed(graph, rng=0)
    assert np.isfinite(fit.positions).all()
    assert fit.best != "geometry"
    assert "lies on" not in str(fit)


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (nx.path_graph(5), {}, "at least 8 vertices"),
        (np.random.default_rng(0).random((20, 9)), {}, "needs a network"),
        (SAMPLE.data, {"space": "torus"}, "space must be"),
        (SAMPLE.data, {"space": "sphere", "dimension": 1}, "2 for a ring"),
        (SAMPLE.data, {"dimension": 65}, "dimension must be"),
    ],
)
def test_what_cannot_be_embedded_is_refused(data, options, message):
    with pytest.raises(InputError, match=message):
        planted.embed(data, **options)


def test_the_command_prints_json_and_spares_its_input(tmp_path):
    nx.write_edgelist(nx.watts_strogatz_graph(40, 6, 0, seed=0), path := tmp_path / "ring.txt", data=False)
    arguments = ["embed", str(path), "--space", "sphere", "--dimension", "2", "--seed", "3"]
    ran = CliRunner().invoke(main, [*arguments, "--json", "--positions", str(tmp_path / "out.csv")])
    stored = json.loads(ran.stdout)
    assert (stored["best"], stored["seed"], len(stored["positions"])) == ("geometry", 3, 40)
    assert pl.read_csv(tmp_path / "out.csv").height == 40
    assert CliRunner().invoke(main, [*arguments, "--positions", str(path)]).exit_code == 2
