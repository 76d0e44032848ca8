"""The public nulls, and a user's own statistic, search and null in `detect`."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import partial

import networkx as nx
import numpy as np
import pytest
import slow_graphs as slow
from scipy import stats
from tolerance import assert_level

import planted
from planted import Candidate, Finding, Graph, InputError, Table, models, nulls

CLUB = nx.relabel_nodes(nx.karate_club_graph(), lambda vertex: f"member {vertex}")
SIDES = dict(CLUB.nodes(data="club"))
QUICK = {"resamples": 19, "jobs": 1}


def labelled_table():
    filled = np.random.default_rng(0).random((12, 9)) < 0.4
    return Table.from_pairs(filled.shape, *np.nonzero(filled), np.array(list("abcdefghijkl")), np.arange(9) + 100)


@dataclass(frozen=True)
class Bernoulli:
    """A user's null."""

    name = "bernoulli"
    keeps = "the density"

    def fit(self, data, *, rng=None):
        return models.ErdosRenyi(data.n, data.density)


@dataclass(frozen=True)
class Draws:
    function: object
    exact: bool = True

    def sample(self, *, rng=None):
        return self.function(rng)


class BusiestNeighbourhoods:
    """A user's search, which reads the null's residual."""

    def candidates(self, data, null):
        residual, joined = null.residual(data).matrices()[0], data.to_numpy()
        vertex = int(((residual @ residual) * residual).sum(axis=1).argmax())
        members = np.flatnonzero(joined[vertex] | (np.arange(data.n) == vertex))
        inside = residual[np.ix_(members, members)].sum() / len(members)
        return [Candidate("triangle count", planted.count_triangles(data)), Candidate("ego", inside, members)]


@pytest.mark.parametrize("null", [nulls.Density(), nulls.Degrees(), nulls.Blocks(SIDES)], ids=lambda null: null.name)
def test_a_networks_samples_keep_its_labels_and_what_the_null_says(null):
    graph = planted.read(CLUB)
    fitted = null.fit(CLUB, rng=0)
    sample, sides = fitted.sample(rng=1), np.array([[SIDES[v] == "Officer", SIDES[v] != "Officer"] for v in CLUB], int)
    assert (list(sample.labels), sample.m, fitted.exact) == (list(CLUB), 78, True)
    assert np.array_equal(sample.degrees, graph.degrees) == (null.name != "density")
    assert np.array_equal(sides.T @ sample.to_numpy() @ sides, sides.T @ graph.to_numpy() @ sides) == (
        null.name == "blocks"
    )
    assert np.array_equal(sample, null.fit(CLUB, rng=0).sample(rng=1))
    assert not np.array_equal(sample, fitted.sample(rng=2))


@pytest.mark.parametrize(
    "null", [nulls.Density(), nulls.Degrees(), nulls.Blocks([set("abcdef"), set("ghijkl")], columns=np.arange(9) // 5)]
)
def test_a_tables_samples_keep_its_labels_and_what_the_null_says(null):
    table = labelled_table()
    fitted = null.fit(table, rng=0)
    samples = [fitted.sample(rng=seed) for seed in range(5)]
    assert (samples[0].names(0, [11]), samples[0].names(1, [0])) == (["l"], [100])
    assert {int(sample.to_scipy().sum()) for sample in samples} == {table.graph.m}
    assert all(np.array_equal(s.graph.degrees, table.graph.degrees) for s in samples) == (null.name != "density")
    assert (len({int(each.to_scipy()[:6, :5].sum()) for each in [table, *samples]}) == 1) == (null.name == "blocks")


def test_a_given_density_lets_the_number_of_edges_vary():
    for data, pairs in (planted.read(CLUB), 561), (labelled_table(), 108):
        fitted = nulls.Density(0.3).fit(data)
        counts = [fitted.sample(rng=seed).to_scipy().sum() / (1 + isinstance(data, Graph)) for seed in range(50)]
        assert np.std(counts) > 1
        assert stats.binomtest(int(sum(counts)), 50 * pairs, 0.3).pvalue > 1e-3


def test_samples_of_one_fit_are_uniform_and_forget_the_data():
    start = Graph.from_edges(6, [0, 0, 0, 1, 1, 2, 4], [1, 2, 3, 2, 4, 5, 5])
    same = [a.tobytes() for a in slow.all_graphs(6) if np.array_equal(a.sum(axis=1), start.degrees)]
    fitted, rng = nulls.Degrees().fit(start, rng=0), np.random.default_rng(0)
    seen = Counter(fitted.sample(rng=rng).to_numpy().tobytes() for _ in range(5 * len(same)))
    assert stats.chisquare([seen[each] for each in same]).pvalue > 1e-3


def test_samples_forget_the_data_where_most_swaps_are_refused():
    sample = models.BlockModel(240, 8, 0.93, 0.002).sample(rng=0)
    fitted, missing = nulls.Blocks(sample.truth.blocks).fit(sample.data, rng=0), ~sample.data.to_numpy()
    missing &= np.equal.outer(sample.truth.blocks, sample.truth.blocks) & ~np.eye(240, dtype=bool)
    rng = np.random.default_rng(0)
    short, long, longest = (
        np.mean([np.mean(~draw().to_numpy()[missing]) for _ in range(6)])
        for draw in (lambda: fitted.draw(rng), lambda: fitted.sample(rng=rng), lambda: fitted.chain.draw(rng, 3000))
    )
    assert short > 2 * longest
    assert long == pytest.approx(longest, abs=4 * np.sqrt(2 * longest / (6 * missing.sum() / 2)))


def test_triangles_are_counted_in_anything_that_can_be_read():
    assert planted.count_triangles(CLUB) == planted.count_triangles(nx.to_numpy_array(CLUB), jobs=1) == 45
    assert planted.count_triangles([("a", "b"), ("b", "c"), ("c", "a")]) == 1
    with pytest.raises(InputError):
        planted.count_triangles(labelled_table())


def test_a_statistic_sees_labels_and_is_ranked_among_the_nulls_draws():
    def within_sides(graph):
        return sum(SIDES[u] == SIDES[v] for u, v in graph.to_networkx().edges)

    result = planted.detect(CLUB, test=within_sides, rng=0, resamples=99)
    (test,) = result.tests
    assert (test.name, test.statistic, test.null, result.pvalue) == ("within_sides", 67, "degrees", 0.01)
    assert len(test.null_distribution) == 99
    assert planted.detect(CLUB, test=within_sides, blocks=SIDES, rng=0).pvalue == 1
    assert planted.detect(CLUB, test=within_sides, null=nulls.Blocks(SIDES), rng=0).pvalue == 1
    assert planted.detect(CLUB, **result.settings) == result == planted.Result.from_dict(json.loads(result.to_json()))
    assert "test=result.settings[&#39;test&#39;]" in result.to_html()


def test_supplied_statistics_and_nulls_hold_the_level():
    def first_edge(graph, rng):
        """Only the order that the edges are stored in could set the data apart."""
        return -float(graph.pairs[0][0] * graph.n + graph.pairs[1][0]) + rng.random()

    def alarms(model, **options):
        samples = (model.sample(rng=seed) for seed in range(150))
        draws = (each.data if isinstance(each, models.Sample) else each for each in samples)
        return [planted.detect(data, rng=seed, **QUICK, **options).detected for seed, data in enumerate(draws)]

    assert_level(
        alarms(Draws(partial(slow.with_hubs, 40)), test=planted.count_triangles),
        alarms(models.ErdosRenyi(200, 0.008), test=first_edge),
        alarms(models.RandomTable(12, 10, 0.3), test=lambda table: (table.to_scipy()[:4, :4]).sum()),
        alarms(models.ErdosRenyi(20, 0.3), null=models.ErdosRenyi(20, 0.3), max_groups=0),
    )


def test_a_finding_becomes_a_described_group():
    def highest_degrees(graph):
        members = np.argsort(-graph.degrees)[:30]
        return Finding(graph.degrees[members].sum(), members)

    def fullest_corner(table):
        return Finding(table.to_scipy()[rows][:, columns].sum(), rows, columns)

    sample = models.PlantedClique(100, 30, 0.1).sample(rng=0)
    (group,) = planted.detect(sample.data, test=highest_degrees, null="density", rng=0, **QUICK).groups
    assert (sorted(group.members), group.kind, group.found_by) == (
        list(sample.truth.members),
        "dense",
        "highest_degrees",
    )
    ring = models.PlantedRing(60, 50, 8, 6).sample(rng=0)
    rows, columns = ring.truth.members, ring.truth.columns
    (group,) = planted.detect(ring.data, test=fullest_corner, rng=0, **QUICK).groups
    assert (sorted(group.members), sorted(group.columns), group.observed["edges"]) == (list(rows), list(columns), 48)


def test_a_users_search_gives_several_tests_and_a_group_on_any_workers():
    sample = models.PlantedClique(150, 14, 0.03).sample(rng=0)
    one, two = (planted.detect(sample.data, test=BusiestNeighbourhoods(), rng=0, resamples=19, jobs=j) for j in (1, 2))
    assert [(test.name, test.pvalue) for test in one.tests] == [("triangle count", 0.05), ("ego", 0.05)]
    assert set(one.groups[0].members) >= set(sample.truth.members)
    assert one == two


def test_a_users_null_serves_the_built_in_searches():
    sample = models.PlantedGeometry(200, 60, 3).sample(rng=0)
    result = planted.detect(sample.data, null=Bernoulli(), rng=0, **QUICK)
    assert (result.null, result.groups[0].null, result.groups[0].dimension) == ("bernoulli", "bernoulli", 3)
    assert slow.f1(result.groups[0].members, sample.truth.members) > 0.95
    assert "takes as given: the density" in str(result)
    ring = models.PlantedRing(80, 60, 12, 10).sample(rng=0)
    result = planted.detect(
        ring.data, null=Draws(lambda rng: models.RandomTable(80, 60).sample(rng=rng), False), rng=0, **QUICK
    )
    assert sorted(result.groups[0].members) == list(ring.truth.members)
    assert "approximate" in result.tests[0].calibration


def test_given_blocks_hide_a_tables_communities_and_not_a_ring_across_them():
    same = np.equal.outer(np.arange(90) % 2, np.arange(70) % 2)
    filled = np.random.default_rng(0).random(same.shape) < np.where(same, 0.3, 0.03)
    sample = models.HiddenRing(Table.from_pairs(same.shape, *np.nonzero(filled)), 12, 12).sample(rng=0)
    result = planted.detect(sample.data, null=nulls.Blocks(np.arange(90) % 2, np.arange(70) % 2), rng=0, **QUICK)
    assert result.null == "blocks"
    assert slow.f1(result.groups[0].members, sample.truth.members) > 0.9


class Fickle:
    def candidates(self, data, null):
        return [Candidate(f"test {planted.count_triangles(data)}", 1.0)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": lambda graph: np.nan}, "finite number"),
        ({"test": lambda graph: graph.degrees}, "got a ndarray"),
        ({"test": lambda graph: Finding(1, ["member 1"])}, "by their numbers"),
        ({"test": len, "size": 5}, "does not apply to a network with test len"),
        ({"test": Fickle()}, "the same tests"),
        ({"test": 3}, "test must be a name"),
        ({"null": nulls.Degrees}, "null must be a name"),
        ({"null": nulls.Blocks()}, "needs the blocks"),
        ({"null": nulls.Degrees(), "density": 0.5}, "cannot go with"),
        ({"null": models.ErdosRenyi(30)}, r"shape \(34,\); got \(30,\)"),
        ({"null": Draws(lambda rng: nx.Graph(list(CLUB.edges)[::-1]))}, "labels in their order"),
    ],
)
def test_what_cannot_be_calibrated_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        planted.detect(CLUB, rng=0, **QUICK, **options)
