import json

import networkx as nx
import numpy as np
import pytest
import slow_graphs as slow
from hypothesis import given, settings, strategies as st
from tolerance import assert_level, fewest_successes, most_false_alarms

import planted
from planted import Graph, InputError, models
from planted.theory import signed_triangle_moment

QUICK = {"resamples": 19, "max_groups": 0, "jobs": 1}
SHALLOW = {**QUICK, "effort": 0.01}
"""Draws decide, and what they go through does not depend on the effort."""


def verdicts(model, trials, **options):
    return [planted.detect(model.sample(rng=seed).data, rng=seed, **options).detected for seed in range(trials)]


def detections(model, trials, **options):
    return sum(verdicts(model, trials, **options))


def test_the_default_run_holds_its_level():
    with_hubs = [planted.detect(slow.with_hubs(30, seed), rng=seed, **SHALLOW).detected for seed in range(140)]
    samples = [models.BlockModel(36, 3, 0.5, 0.1).sample(rng=seed) for seed in range(140)]
    in_blocks = [planted.detect(s.data, blocks=s.truth.blocks, rng=seed, **SHALLOW) for seed, s in enumerate(samples)]
    assert {result.null for result in in_blocks} == {"blocks"}
    uniform = (verdicts(model, 140, **SHALLOW) for model in (models.ErdosRenyi(20, 0.5), models.ErdosRenyi(50, 0.04)))
    assert_level(with_hubs, [result.detected for result in in_blocks], *uniform)


def test_the_other_tests_and_nulls_hold_their_level():
    settings = [
        (models.ErdosRenyi(30, 0.8), {"null": "density", **QUICK}),
        (models.ErdosRenyi(30, 0.3), {"density": 0.3, "test": "dense", "size": 8, **QUICK}),
        (models.ErdosRenyi(30, 0.3), {"test": "scan", **QUICK}),
        (models.ErdosRenyi(30, 0.3), {"group": range(10), "resamples": 19, "jobs": 1}),
        (models.ErdosRenyi(15, 0.4), {"test": "exact-dense", "size": 5, **QUICK}),
        (models.ErdosRenyi(12, 0.4), {"test": "exact-scan", "size": 5, **QUICK}),
    ]
    assert_level(*(verdicts(model, 100, **options) for model, options in settings))


@pytest.mark.parametrize(("n", "q"), [(100, 0.5), (450, 0.03)])
def test_the_limit_law_holds_its_level(n, q):
    draws = (models.ErdosRenyi(n, q).sample(rng=seed).data for seed in range(1500))
    tests = [planted.detect(data, test="triangles", null="density").tests[0] for data in draws]
    assert all(test.calibration.startswith("asymptotic") for test in tests)
    for alpha in (0.01, 0.05, 0.2):
        assert sum(test.pvalue <= alpha for test in tests) <= most_false_alarms(1500, alpha)


def test_unequal_degrees_fool_the_density_null_and_not_the_default():
    model = models.BlockModel(150, 1, 0.1, 0.1, spread=30)
    assert detections(model, 20, null="density", test="triangles") == 20
    assert detections(model, 20, **QUICK) <= most_false_alarms(20)


@pytest.mark.parametrize("null", ["degrees", "density"])
def test_vertex_numbers_that_follow_the_edges_are_no_discovery(null):
    def crawled(seed):
        graph = nx.random_regular_graph(3, 600, seed) if null == "degrees" else nx.gnm_random_graph(600, 700, seed)
        order = [vertex for part in nx.connected_components(graph) for vertex in nx.dfs_tree(graph, min(part))]
        return nx.to_scipy_sparse_array(graph, order)

    alarms = sum(planted.detect(crawled(seed), null=null, rng=seed, **QUICK).detected for seed in range(20))
    assert alarms <= most_false_alarms(20)


def test_blocks_are_structure_unless_they_are_given():
    assert planted.detect(models.BlockModel(90, 3, 0.5, 0.1).sample(rng=0).data, rng=0, **QUICK).detected


@pytest.mark.parametrize(
    ("model", "options"),
    [
        (models.PlantedGeometry(200, 60, 4), {"test": "triangles", "null": "density"}),
        (models.PlantedGeometry(200, 70, 4), {"test": "triangles", **QUICK}),
        (models.PlantedGeometry(300, 45, 3), {"test": "scan", "effort": 0.01, **QUICK}),
        (models.PlantedClique(300, 25), {"test": "dense", "effort": 0.01, **QUICK}),
        (models.PlantedClique(60, 9, 0.2), {"test": "exact-dense", "size": 9, "null": "density", **QUICK}),
        (models.PlantedClique(30, 8, 0.2), {"test": "exact-scan", "size": 8, "null": "density", **QUICK}),
    ],
    ids=str,
)
def test_power(model, options):
    assert detections(model, 10, **options) >= fewest_successes(10, 0.95)


def test_the_search_sees_what_the_triangle_test_cannot():
    model = models.PlantedGeometry(1000, 44, 2)
    assert detections(model, 3, test="scan", max_groups=0) == 3
    assert detections(model, 40, test="triangles", null="density") < 20


@pytest.mark.parametrize(
    "graph",
    [
        nx.path_graph(2),
        nx.star_graph(8),
        nx.complete_graph(130),
        nx.empty_graph(5),
        nx.empty_graph(1),
        nx.lollipop_graph(6, 1),
    ],
    ids=str,
)
@pytest.mark.parametrize("options", [{}, {"test": "triangles"}, {"null": "blocks"}], ids=str)
def test_a_graph_that_its_degrees_fix_gives_nothing(graph, options):
    result = planted.detect(graph, rng=0, **options)
    assert not result.detected
    assert not result.groups
    assert json.loads(result.to_json())["pvalue"] > 0.05


@pytest.mark.parametrize("graph", [nx.path_graph(2), nx.complete_graph(130), nx.empty_graph(5)], ids=str)
@pytest.mark.parametrize("test", ["auto", "triangles"])
def test_a_graph_that_its_density_fixes_gives_nothing(graph, test):
    assert planted.detect(graph, null="density", test=test, rng=0).pvalue == 1


@settings(max_examples=120)
@given(
    slow.adjacencies([2, 3, 4, 5, 8, 20]),
    st.sampled_from(["auto", "density", "degrees", "blocks"]),
    st.sampled_from([0.05, 0.6]),
)
def test_no_small_graph_breaks_the_run(a, null, alpha):
    result = planted.detect(Graph.from_matrix(a), null=null, alpha=alpha, resamples=19, rng=0, jobs=1)
    assert 1 / 20 <= result.pvalue <= 1
    assert result.detected or not result.groups
    assert all(result.pvalue <= group.pvalue <= alpha for group in result.groups)
    assert "NaN" not in str(result) + result.to_json()


def test_one_seed_gives_one_answer_whatever_the_workers():
    data = models.PlantedGeometry(250, 60, 3).sample(rng=0).data
    first = planted.detect(data, resamples=19, jobs=1)
    again = planted.detect(data, resamples=19, jobs=3, rng=first.seed)
    assert (first.tests, first.groups, first.explained) == (again.tests, again.groups, again.explained)


def test_nothing_found_comes_with_its_reach():
    result = planted.detect(nx.grid_2d_graph(3, 3), rng=0)
    assert "could hide" in result.reach.text
    limits = planted.detect(
        models.ErdosRenyi(1000).sample(rng=0).data, test="scan", effort=0.01, rng=0, **QUICK
    ).reach.limits
    assert limits["geometric, d=2"] < limits["geometric, d=8"] < 80


@pytest.mark.parametrize(
    ("data", "test"),
    [
        (nx.random_regular_graph(40, 200, seed=0), "triangles"),
        (nx.random_regular_graph(6, 200, seed=0), "auto"),
        (models.RandomTable(60, 50, 0.2).sample(rng=0).data, "auto"),
    ],
    ids=["total", "scans", "table"],
)
def test_a_stricter_level_has_a_shorter_reach(data, test):
    loose, strict = (planted.detect(data, test=test, alpha=alpha, rng=0).reach.limits for alpha in (0.05, 0.001))
    assert loose
    assert all(strict.get(name, np.inf) >= size for name, size in loose.items())
    assert strict != loose


def test_the_papers_thresholds_are_halfway_between_the_means():
    data = models.PlantedGeometry(150, 60, 3).sample(rng=0).data
    known = {"size": 60, "density": 0.5, "rng": 0, "resamples": 19}
    total, scan, dense = planted.detect(data, dimension=3, inside=0.9, **known).tests
    assert total.threshold == scan.threshold == pytest.approx(34220 * signed_triangle_moment(0.5, 3) / 2)
    assert total.statistic == pytest.approx(
        slow.vertex_triangles(data.to_numpy() - 0.5 + np.eye(150) / 2, np.ones(150)).sum() / 3, abs=0.1
    )
    assert (total.rejects, scan.rejects, dense.rejects) == (True, True, False)
    assert dense.threshold == pytest.approx(1770 * 0.7)
    assert 1770 / 2 < dense.statistic < dense.threshold


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"null": "nonsense"}, "null must be one of"),
        ({"test": "exact-scan"}, "size .* is needed"),
        ({"size": 50}, "size must be between 3 and 34"),
        ({"null": "degrees", "density": 0.5}, "cannot go with"),
        ({"samples": 10}, "does not apply to a network"),
        ({"null": "blocks", "test": "scan"}, "needs the blocks"),
        ({"resamples": 10}, "at least 19"),
        ({"alpha": 0}, "alpha must be"),
        ({"effort": 0}, "effort must be"),
    ],
)
def test_options_that_cannot_work_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        planted.detect(nx.karate_club_graph(), **options)
