"""Signs, weights and direction."""

import itertools
import math
from collections import Counter

import networkx as nx
import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chisquare
from tolerance import assert_level

import planted
from planted import InputError, detect, nulls, read
from planted.counting.tie_triangles import triads, triangle_sum
from planted.counting.tilts import faction_ratio, sign_tilts
from planted.data.ties import Ties
from planted.models import PlantedArcs, PlantedFactions, PlantedWeights
from planted.nulls._sign_walks import walked
from planted.nulls.ties import ShuffledWeights
from planted.searches.beliefs import _Beliefs


def f1(found, truth):
    return 2 * len(np.intersect1d(found, truth)) / (len(found) + len(truth))


def test_triangle_sums_agree_with_matrices_and_with_the_triad_census():
    arcs = Ties.arcs_of(PlantedArcs(30, 0, 0.4).sample(rng=0).data)
    values, matrix = np.random.default_rng(0).normal(size=len(arcs)), np.zeros((30, 30))
    matrix[arcs.u, arcs.v] = matrix[arcs.v, arcs.u] = values
    assert triangle_sum(arcs, values) == pytest.approx(np.trace(matrix @ matrix @ matrix) / 6)
    census = nx.triadic_census(nx.DiGraph(zip(*arcs.arcs(), strict=True)))
    mutual = sum(census[name] for name in ("120D", "120U", "120C", "210", "300"))
    assert triads(arcs) == {"feed-forward": census["030T"], "cycles": census["030C"], "mutual-triangles": mutual}


def test_beliefs_on_a_tree_are_the_exact_marginals():
    ties = Ties.summed(6, [0, 1, 1, 3, 3], [1, 2, 3, 4, 5], [1, -1, 1, 1, -1])
    tilt, marginals = sign_tilts(ties, np.linspace(0.2, 0.9, 5))[2], np.zeros((6, 3))
    for states in map(np.array, itertools.product(range(3), repeat=6)):
        inside = (states[ties.u] > 0) & (states[ties.v] > 0)
        ratio = np.where(states[ties.u] == states[ties.v], tilt.same, tilt.opposite)[inside].sum()
        marginals[range(6), states] += np.where(states, 0.15, 0.7).prod() * math.exp(ratio)
    odds = _Beliefs(ties, np.full((6, 2), [0.4, 0.1])).run(tilt, 0.3, 6)
    np.testing.assert_allclose(odds, np.log(marginals[:, 1:] / marginals[:, :1]))


def test_the_ratio_of_signs_has_mean_at_most_one_whatever_the_vertices_effects(monkeypatch):
    monkeypatch.setattr("planted.counting.tilts.STRENGTHS", (1.0,))
    (u, v), sides = np.triu_indices(4, 1), np.array([1, 1, -1, -1])
    every = np.array(list(itertools.product([-1.0, 1.0], repeat=6)))
    ratios = np.exp([faction_ratio(Ties(4, u, v, each), np.arange(4), sides) for each in every])
    for effects in np.random.default_rng(0).normal(0, 2, (200, 4)):
        assert expit(every * (effects[u] + effects[v])).prod(axis=1) @ ratios <= 1
    assert ratios.max() == pytest.approx(expit(2) ** 6 / (1 / 3) ** 2 / (2 / 3) ** 4)


def test_shuffled_signs_are_uniform_among_those_with_each_vertex_s_count():
    u, v = np.array([*itertools.combinations(range(5), 2), (3, 5), (4, 5), (4, 6)]).T
    signs = Ties.summed(7, u, v, [-1, 1, 1, -1, -1, 1, 1, 1, -1, 1, -1, 1, -1])
    wanted, every = signs.per_vertex(signs.values), itertools.product([-1.0, 1.0], repeat=len(u))
    allowed = {each for each in every if (signs.per_vertex(each) == wanted).all()}
    rng = np.random.default_rng(0)
    seen = Counter(tuple(walked(signs, 10, rng).values) for _ in range(2000))
    assert set(seen) == allowed
    assert len(allowed) > 5
    assert chisquare(list(seen.values())).pvalue > 0.001


def disliked(seed, n=30):
    rng, (u, v) = np.random.default_rng(seed), np.triu_indices(n, 1)
    effects = rng.normal(0.75, 1.5, n)
    return Ties(n, u, v, np.sign(effects[u] + effects[v] + rng.logistic(size=len(u)))).as_graph()


def test_disliked_vertices_are_no_evidence_in_a_large_network():
    result = detect(disliked(0, 200), test="factions", resamples=3, alpha=0.25, max_groups=0, rng=0)
    assert result.log10_evalue < 0


def test_directed_shuffles_keep_their_counts_and_are_uniform():
    def counts(graph):
        arcs = set(zip(graph.entries.u.tolist(), graph.entries.v.tolist(), strict=True))
        return [Counter(side) for side in (*zip(*arcs, strict=True), [u for u, v in arcs if (v, u) in arcs])], arcs

    graph = PlantedArcs(40, 0, 0.2, mutual=0.4).sample(rng=0).data
    (before, arcs), (after, moved) = counts(graph), counts(nulls.Directions().fit(graph).sample(rng=0))
    assert before == after
    assert len(arcs & moved) < len(arcs) / 2
    null = nulls.Directions().fit(read([(0, 1), (2, 3), (4, 5), (6, 7), (7, 6), (8, 9), (9, 8)]))
    seen = Counter(frozenset(counts(null.sample(rng=seed))[1]) for seed in range(400))
    assert len(seen) == 6 * 3
    assert chisquare(list(seen.values())).pvalue > 0.001


def test_the_chances_of_being_joined_are_those_of_directed_shuffles():
    graph = PlantedArcs(60, 0, 0.2, hierarchy=2).sample(rng=0).data
    null = nulls.Directions().fit(graph, rng=0)
    chances = null.probabilities.among(np.arange(60))
    np.testing.assert_allclose(chances.sum(axis=1), graph.degrees, rtol=0.01)
    shuffled = np.mean([null.sample(rng=seed).to_numpy() for seed in range(200)], axis=0)
    undirected = nulls.Degrees().fit(graph, rng=0).probabilities.among(np.arange(60))
    assert np.std(shuffled - chances) < 0.04 < np.std(shuffled - undirected)


def test_directed_communities_are_listed_on_evidence():
    pairs = np.array(nx.planted_partition_graph(4, 25, 0.4, 0.02, seed=0, directed=True).edges)
    result = detect(pairs, directed=True, rng=0)
    assert sorted(sorted(group.members) for group in result.groups) == np.arange(100).reshape(4, 25).tolist()
    assert result.pvalue < 1e-6
    assert [test.name for test in result.tests] == ["feed-forward", "cycles", "mutual-triangles", "dense"]


def test_samples_keep_each_strength():
    graph = PlantedWeights(40, 10).sample(rng=0).data
    before, after = Ties.weights_of(graph), Ties.weights_of(nulls.Strengths().fit(graph).sample(rng=0))
    np.testing.assert_allclose(after.per_vertex(after.values), before.per_vertex(before.values), rtol=1e-4)
    assert not np.allclose(after.values, before.values, rtol=0.1)


def poisson_counts(seed):
    rng, (u, v) = np.random.default_rng(seed), np.triu_indices(30, 1)
    strengths = rng.lognormal(0, 0.8, 30)
    return np.repeat(np.c_[u, v], rng.poisson(strengths[u] * strengths[v]), axis=0)


def overdispersed_counts(seed, n=40):
    rng, (u, v) = np.random.default_rng(seed), np.triu_indices(n, 1)
    strengths = rng.lognormal(0, 1, n)
    counts = rng.poisson(strengths[u] * strengths[v] * rng.exponential(size=len(u)) ** 2 / 4)
    return Ties(n, u, v, counts.astype(float)).where(counts > 0).as_graph()


def test_draws_of_weights_keep_the_law_of_each_stratum(monkeypatch):
    null = ShuffledWeights(Ties.weights_of(overdispersed_counts(0, 120)))

    def distance():
        both = null.draw(np.random.default_rng(0)).values, null.observed.values
        return np.std(np.subtract(*(values[np.lexsort((values, null._fit[0]))] for values in both)))

    matched = distance()
    monkeypatch.setattr("planted.nulls.ties._MATCHINGS", 0)
    assert matched < distance() / 2


def test_the_level_holds():
    draws = [
        (lambda seed: PlantedFactions(24, 0, 0.4, negative=0.3).sample(rng=seed).data, {}),
        (disliked, {}),
        (overdispersed_counts, {"weighted": True}),
        (poisson_counts, {"weighted": True}),
        (lambda seed: PlantedArcs(24, 0, 0.3).sample(rng=seed).data, {"directed": True}),
    ]
    few = {"resamples": 3, "alpha": 0.25, "max_groups": 0, "jobs": 1}
    alarms = [
        [detect(draw(seed), rng=seed, **few, **options).detected for seed in range(28)] for draw, options in draws
    ]
    assert_level(*alarms, alpha=0.25)


def test_two_factions_are_listed_as_opposed():
    sample = PlantedFactions(150, 25, 0.4).sample(rng=0)
    result = detect(sample.data, rng=0)
    assert [(group.kind, group.opposes) for group in result.groups] == [("faction", 2), ("faction", 1)]
    for group in result.groups:
        assert f1(group.indices, np.flatnonzero(sample.truth.blocks == sample.truth.blocks[group.indices[0]])) >= 0.9
    assert planted.Result.from_dict(result.to_dict()) == result
    assert "oppose group 2" in result.to_html()


def test_a_balanced_network_is_certain_and_its_ties_alone_are_not():
    sample = PlantedFactions(60, 30, 0.3).sample(rng=0)
    result = detect(sample.data, rng=0)
    assert (result.log10_evalue > 100, result.accuracy, result.tests[0].name) == (True, "bound", "balance")
    assert [len(group.members) for group in result.groups] == [30, 30]
    assert detect(sample.data, signed=False, test="triangles", rng=0).input["kind"] == "graph"


@pytest.mark.parametrize(
    ("model", "options"),
    [(PlantedWeights(120, 25, 0.4), {"weighted": True}), (PlantedArcs(150, 16, p=0.8), {"directed": True})],
)
def test_a_group_is_recovered_from_a_file(model, options, tmp_path):
    sample = model.sample(rng=0)
    planted.io.write(sample.data, tmp_path / "edges.csv")
    result = detect(tmp_path / "edges.csv", rng=0, **options)
    assert f1(list(map(int, result.groups[0].members)), sample.truth.members) >= 0.9
    assert len(result.groups) == 1
    assert ("row to column" if "directed" in options else "Red ties are heavier") in result.to_html()
    (flag,) = options
    assert f"--{flag}" in " ".join(read(tmp_path / "edges.csv").reading.notes)
    assert not [note for note in result.notes if f"{flag}=True" in note]


def test_a_table_has_a_heavy_block():
    rng, (row, column) = np.random.default_rng(0), np.indices((40, 30)).reshape(2, -1)
    weights = rng.lognormal(0, 0.5, 1200) * (1 + row) * np.where((row < 10) & (column < 8), 6, 1)
    (group,) = detect(list(zip(row, 100 + column, weights, strict=True)), weighted=True, rng=0).groups
    assert (sorted(group.members), sorted(group.columns)) == (list(range(10)), list(range(100, 108)))


@pytest.mark.parametrize("law", ["lognormal", "counts"])
def test_a_large_group_in_an_even_background_is_not_taken_for_a_trend(law):
    rng, (u, v) = np.random.default_rng(0), np.triu_indices(72, 1)
    mean = np.where(v < 18, 8.0, 2.0)
    weights = {"lognormal": mean * rng.lognormal(0, 0.5, len(u)), "counts": 1.0 + rng.poisson(mean)}
    (group,) = detect(Ties(72, u, v, weights[law]).as_graph(), weighted=True, rng=0).groups
    assert f1(group.indices, range(18)) >= 0.9


def test_a_column_of_ratings_with_negative_ones_holds_signs(tmp_path):
    (path := tmp_path / "trust.csv").write_text("source,target,rating\na,b,3\nb,c,-2\nc,a,-1\nc,d,0\n")
    assert detect(path, rng=0).input.items() >= {"kind": "signed", "edges": 3, "negative": 2}.items()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (nx.path_graph(5), {"directed": True}, "has none"),
        ([(1, 2, -1), (2, 3, 1)], {"weighted": True}, "positive weights"),
        ([(1, 2, 1), (2, 3, np.nan)], {"weighted": True}, "'2', '3' has none"),
        ([(1, 2), (2, 3)], {"weighted": True, "directed": True}, "one at a time"),
        ([(1, 2), (2, 3)], {"weighted": True, "size": 3}, "does not apply to a weighted network"),
        ([(1, 2), (2, 3)], {"directed": True, "test": len}, "test must be one of"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(InputError, match=message):
        detect(data, **options)


@pytest.mark.parametrize("option", ["signed", "weighted", "directed"])
@pytest.mark.parametrize("edges", [[(1, 2, 1)], [(1, 2, 1), (2, 3, 2)], [(1, 2, 1), (2, 3, 2), (3, 1, 5), (3, 4, 1)]])
def test_the_smallest_networks_hide_nothing(option, edges):
    edges = [(u, v, -w if option == "signed" and w == 1 else w) for u, v, w in edges]
    assert "Nothing found" in str(detect(edges, resamples=19, rng=0, **{option: True}))
