"""The right description wins, with the right space."""

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist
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
