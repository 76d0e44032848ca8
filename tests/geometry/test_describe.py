"""The right description wins, with the right space."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr

import planted
from planted import models
from planted.shapes.describe import IN_DETECT, describe


def described(data, budget=IN_DETECT):
    return describe(data, np.random.default_rng(0), budget)


@pytest.mark.parametrize(
    ("model", "space"),
    [
        (models.LatentGeometry(250, 2, 12, flat=True), ("flat", 2)),
        (models.LatentGeometry(250, 3, 16, flat=True, beta=3), ("flat", 3)),
        (models.LatentGeometry(250, 2, 14, beta=2.5, gamma=2.7), ("sphere", 1)),
        (models.LatentGeometry(120, 4, 24, noise=0.2), ("sphere", 3)),
    ],
)
def test_a_geometry_is_found_with_its_space_and_positions(model, space):
    sample = model.sample(rng=0)
    found = described(sample.data)
    assert (found.is_geometric, found.space) == (True, space)
    assert found.interval[0] <= model.d <= found.interval[1]
    assert spearmanr(pdist(found.geometry.positions), pdist(sample.truth.positions)).statistic > 0.95


@pytest.mark.parametrize("rewired", [0, 0.1])
def test_a_ring_judged_on_a_patch_closes_and_does_not_fold(rewired):
    found = described(
        planted.read(nx.watts_strogatz_graph(500, 10, rewired, seed=0)), IN_DETECT._replace(compared=1000)
    )
    turn = 2 * np.pi * np.arange(500) / 500
    assert (found.is_geometric, found.space) == (True, ("sphere", 1))
    assert spearmanr(pdist(found.geometry.positions), pdist(np.c_[np.cos(turn), np.sin(turn)])).statistic > 0.99


@pytest.mark.parametrize(
    "model", [models.Geometric(110, 32), models.Geometric(160, 128), models.TableGeometry(100, 80, 100, 80, 16)]
)
def test_signed_cycles_give_a_dimension_that_is_too_high_for_the_bound(model):
    found = described(model.sample(rng=0).data)
    assert found.is_geometric
    assert found.space.coordinates == pytest.approx(model.d, rel=0.2)
    assert found.interval[0] <= model.d <= found.interval[1]


@pytest.mark.parametrize(
    ("model", "best"),
    [
        (models.BlockModel(150, 6, 0.5, 0.03), "blocks"),
        (models.BlockModel(300, 3, 0.1, 0.025, spread=5), "blocks"),
        (models.BlockModel(120, 1, 0.25, 0.25, spread=8), "degrees"),
        (models.PlantedRing(80, 60, 20, 15, q=0.15), "blocks"),
    ],
)
def test_blocks_and_hubs_are_no_geometry(model, best):
    assert described(model.sample(rng=0).data).best == best


@pytest.mark.parametrize(("n", "count", "size"), [(30, 6, 8), (100, 15, 18), (150, 80, 5)])
def test_overlapping_cliques_are_no_geometry(n, count, size):
    rng = np.random.default_rng(0)
    graph = nx.compose_all(nx.complete_graph(rng.choice(n, size, replace=False).tolist()) for _ in range(count))
    found = described(planted.read(graph))
    assert (found.best, found.is_clear) == ("cliques", True)


def test_football_is_blocks(real_data):
    found = described(planted.read(real_data / "networks" / "football.gml"))
    assert (found.best, found.is_clear) == ("blocks", True)


@pytest.mark.parametrize("seed", range(2))
def test_a_geometry_that_is_denser_than_its_background_is_one_group(seed):
    sample = models.PlantedLatentGeometry(1200, 120, 3, 0.01, 0.2, noise=0.2).sample(rng=seed)
    (group,) = planted.detect(sample.data, rng=0).groups
    assert (group.kind, group.space, group.dimension) == ("geometric", "sphere", 3)
    assert len(np.setxor1d(group.indices, sample.truth.members)) < 12


@pytest.mark.parametrize(("stretch", "space"), [((3, 1), ("flat", 2)), ((1,), ("flat", 1))])
def test_a_long_flat_shape_is_not_wrapped_round_a_sphere(stretch, space):
    rng = np.random.default_rng(0)
    points = rng.random((300, len(stretch))) * stretch
    lengths = pdist(points) * rng.lognormal(0, 0.3, 300 * 299 // 2)
    found = described(planted.read(squareform(lengths < np.quantile(lengths, 0.06))))
    assert found.space == space
    assert spearmanr(pdist(found.geometry.positions), pdist(points)).statistic > 0.97


def test_a_whole_geometry_is_one_group_and_a_clique_over_it_another():
    graph = models.LatentGeometry(400, 2, 14, flat=True, beta=4).sample(rng=0).data.to_networkx()
    graph.update(nx.complete_graph(14))
    result = planted.detect(graph, rng=0)
    whole, clique = result.groups
    assert (whole.whole, whole.space, whole.dimension, sorted(clique.members)) == (True, "flat", 2, list(range(14)))
    assert result.explained[-1].null == "geometry"


def test_flights_are_mapped_on_a_globe(real_data):
    fit = planted.embed(real_data / "spatial" / "openflights_edges.csv", space="sphere", dimension=3, rng=0)
    places = pl.read_csv(real_data / "spatial" / "openflights_coordinates.csv")[::4]
    north, east = np.radians(places.select("latitude", "longitude").to_numpy().T)
    true = np.c_[np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
    fitted = fit.positions[[fit.labels.index(label) for label in places["vertex"]]]
    assert fit.best == "geometry"
    assert spearmanr(pdist(fitted), pdist(true)).statistic > 0.75


def test_hubs_and_their_spokes_are_blocks():
    assert described(planted.read(nx.bipartite.random_graph(6, 30, 0.7, seed=0), two_mode=False)).best == "blocks"
