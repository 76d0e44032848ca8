import json

import networkx as nx
import numpy as np
import pytest
from slow_graphs import f1, triangles

import planted
from planted import models
from planted.models.graphs import implant
from planted.models.pairs import PairProbabilities
from planted.searches.exact import densest_subgraph


def detect(data, **options):
    return planted.detect(data, **{"rng": 0, **options})


@pytest.mark.parametrize(
    "model",
    [
        models.PlantedGeometry(400, 70, 2),
        models.PlantedGeometry(400, 90, 8),
        models.PlantedGeometry(600, 150, 4, 0.1),
        models.PlantedGeometry(300, 220, 16),
        models.PlantedGeometry(400, 120, 4, 0.8),
    ],
    ids=str,
)
def test_a_geometric_group_is_recovered_with_its_dimension(model):
    sample = model.sample(rng=0)
    result = detect(sample.data)
    group = result.groups[0]
    assert (group.kind, group.whole, result.extent) == ("geometric", False, "groups")
    assert f1(group.members, sample.truth.members) > 0.95
    assert group.dimension == pytest.approx(model.d, rel=0.3)
    assert group.dimension_interval[0] <= model.d <= group.dimension_interval[1] <= 2 * model.d
    assert group.evidence == sorted(group.evidence, reverse=True)
    inside = sample.data.to_numpy()[np.ix_(group.members, group.members)]
    assert group.observed == {"edges": inside.sum() // 2, "triangles": triangles(inside)}
    probabilities = PairProbabilities.fit(sample.data).among(np.array(group.members))
    assert group.expected["edges"] == pytest.approx(probabilities.sum() / 2)


def test_a_sphere_that_is_also_dense_is_recovered():
    samples = [models.PlantedGeometry(500, 80, 3, 0.05, p=0.3).sample(rng=seed) for seed in range(5)]
    groups = [detect(sample.data, max_groups=1).groups[0] for sample in samples]
    assert np.median([f1(g.members, s.truth.members) for g, s in zip(groups, samples, strict=True)]) > 0.9
    assert np.median([group.dimension or 0 for group in groups]) == 3


def test_a_sphere_through_the_whole_network_is_reported_as_that_with_positions():
    sample = models.Geometric(300, 3, 0.2).sample(rng=0)
    result = detect(sample.data)
    (group,) = result.groups
    assert (result.extent, group.whole, group.dimension, len(group.members)) == ("whole", True, 3, 300)
    found, truth = np.array(group.positions), sample.truth.positions[group.indices]
    assert np.corrcoef((found @ found.T).ravel(), (truth @ truth.T).ravel())[0, 1] > 0.95


@pytest.mark.parametrize("model", [models.PlantedClique(400, 30), models.PlantedDense(2000, 40, 0.5, 0.003)], ids=str)
def test_a_dense_group_is_called_dense(model):
    sample = model.sample(rng=0)
    group = detect(sample.data).groups[0]
    assert (group.kind, group.dimension) == ("dense", None)
    assert f1(group.members, sample.truth.members) > 0.95


@pytest.mark.parametrize(("n", "q", "k"), [(500, 0.5, 90), (700, 0.1, 140)])
def test_three_groups_come_back_as_three(n, q, k):
    graph, truths = models.ErdosRenyi(n, q).sample(rng=0).data, np.arange(3 * k).reshape(3, k)
    for seed, members in enumerate(truths):
        graph = implant(graph, members, models.Geometric(k, 4, q).sample(rng=seed + 1).data)
    groups = detect(graph).groups
    assert len(groups) == 3
    assert all(max(f1(group.members, truth) for group in groups) > 0.95 for truth in truths)


@pytest.mark.parametrize(
    "model",
    [
        models.PlantedGeometry(100, 50, 3),
        models.PlantedClique(60, 14, 0.2),
        models.PlantedDense(150, 40, 0.4, 0.04),
        models.PlantedDense(200, 100, 0.5, 0.06),
        models.PlantedDense(300, 170, 0.6, 0.08),
    ],
    ids=str,
)
def test_one_group_lends_its_evidence_to_no_other(model):
    """The structureless rest has far more edges than its degrees explain, until the null is refitted to it."""
    for seed in range(4):
        sample = model.sample(rng=seed)
        (group,) = detect(sample.data, rng=seed, jobs=1).groups
        assert f1(group.members, sample.truth.members) > 0.85


def test_a_clique_inside_a_community_comes_after_it():
    community = models.PlantedDense(600, 150, 0.25, 0.02).sample(rng=0)
    clique = community.truth.members[:20]
    outer, inner = detect(implant(community.data, clique, models.ErdosRenyi(20, 1).sample().data)).groups
    assert f1(outer.members, community.truth.members) > 0.95
    assert sorted(inner.members) == clique.tolist()


def test_every_group_is_listed_and_the_summary_shows_the_first():
    sample = models.BlockModel(600, 40, 0.8, 0.002).sample(rng=0)
    result = detect(sample.data)
    assert sorted(len(set(sample.truth.blocks[group.members])) for group in result.groups) == [1] * 40
    assert len({group.pvalue for group in result.groups}) > 30
    assert result.members()["group"].max() == 40
    assert result.members()["probability"].min() > 0.5
    assert "20 more groups" in " ".join(str(result).split())
    few = detect(sample.data, max_groups=3)
    assert (few.pvalue, few.groups) == (result.pvalue, result.groups[:3])


def test_members_probabilities_count_the_mistakes():
    expected = made = 0
    for seed in range(10):
        sample = models.PlantedDense(400, 70, 0.36, 0.1).sample(rng=seed)
        group = detect(sample.data, max_groups=1, jobs=1).groups[0]
        expected += len(group.members) - sum(group.probabilities)
        made += len(np.setdiff1d(group.members, sample.truth.members))
    assert made >= 8
    assert 1 / 3 < expected / made < 3


def test_a_faint_clique_is_found_from_its_members_neighbourhoods():
    samples = [models.PlantedClique(1000, 22).sample(rng=seed) for seed in range(2)]
    for sample in samples:
        assert sorted(detect(sample.data, test="dense", max_groups=1).groups[0].members) == list(sample.truth.members)


@pytest.mark.parametrize(("blocks", "p", "q"), [(2, 0.9, 0.1), (3, 0.9, 0.1), (12, 0.6, 0.03)])
@pytest.mark.parametrize("spread", [1, 4])
def test_communities_are_dense_and_not_geometric(blocks, p, q, spread):
    sample = models.BlockModel(240, blocks, p, q, spread).sample(rng=0)
    groups = detect(sample.data).groups
    assert {group.kind for group in groups} == {"dense"}
    assert all(len(set(sample.truth.blocks[group.members])) == 1 for group in groups)


def test_a_named_group_is_tested_without_a_search():
    sample = models.PlantedGeometry(400, 20, 3).sample(rng=0)
    result = planted.detect(sample.data, group=sample.truth.members, rng=0)
    assert sorted(result.groups[0].members) == sample.truth.members.tolist()
    assert result.groups[0].found_by == "group"


def test_a_known_size_is_kept():
    sample = models.PlantedGeometry(400, 60, 3).sample(rng=0)
    assert sorted(detect(sample.data, size=60).groups[0].members) == sample.truth.members.tolist()


def test_fitted_blocks_never_decide_the_verdict():
    result = detect(models.BlockModel(120, 3, 0.6, 0.05).sample(rng=0).data, null="blocks")
    assert (result.detected, result.null, result.groups) == (True, "degrees", [])


def test_the_karate_club_has_its_factions():
    club = nx.karate_club_graph()
    groups = planted.detect(club, rng=0).groups
    assert len(groups) >= 2
    for group in groups:
        sides = [club.nodes[member]["club"] for member in group.members]
        assert max(map(sides.count, sides)) >= len(sides) - 1


@pytest.mark.parametrize("seed", range(10))
def test_cliques_strung_together_are_no_sphere(seed):
    assert {group.kind for group in planted.detect(nx.les_miserables_graph(), rng=seed).groups} == {"dense"}


def test_football_is_its_conferences(real_data):
    path = real_data / "networks" / "football.gml"
    result, graph = planted.detect(path, rng=0), nx.read_gml(path)
    conferences = [[team for team, value in graph.nodes(data="value") if value == c] for c in range(12)]
    assert np.median([max(f1(group.members, c) for group in result.groups) for c in conferences]) > 0.9
    assert {group.kind for group in result.groups} == {"dense"}
    assert result.explained[-1].share > 0.8


def test_hubs_explain_most_triangles_of_the_air_network(real_data):
    result = detect(real_data / "networks" / "USAir97.net")
    assert result.explained[1].triangles > result.input["triangles"] / 2
    assert result.groups
    assert all(len(group.members) < 166 or (group.whole and group.kind == "geometric") for group in result.groups)


def test_the_smaller_side_of_a_split_is_the_group(real_data):
    """The hubs are in the east, so by density alone it is the east that stands out."""
    groups = detect(real_data / "networks" / "airlines.graphml").groups
    assert groups
    assert min(group.observed["edges"] / group.expected["edges"] for group in groups) > 2


def test_two_seeds_give_the_air_network_the_same_groups(real_data):
    one, other = (detect(real_data / "networks" / "USAir97.net", rng=seed).groups for seed in (1, 2))
    assert np.median([max(f1(group.indices, each.indices) for each in other) for group in one]) > 0.95


def test_the_power_grid_has_regions_and_its_triangles_are_evidence(real_data):
    result = detect(real_data / "networks" / "out.opsahl-powergrid")
    assert result.tests[0].log10_evalue > 100
    assert len(result.groups) > 10
    assert {group.dimension for group in result.groups} == {None}


def test_the_departments_of_an_email_network_are_not_spheres(real_data):
    groups = detect(real_data / "networks" / "email-Eu-core.txt.gz", rng=1).groups
    assert len(groups) > 5
    assert all(group.dimension is None for group in groups)


def test_communities_that_invent_triangles_get_no_share(real_data):
    explained = detect(real_data / "networks" / "p2p-Gnutella08.txt.gz", max_groups=1).explained
    assert [row.null for row in explained] == ["density", "degrees", "communities"]
    density, degrees, communities = explained
    assert degrees.share == pytest.approx((degrees.triangles - density.triangles) / (2383 - density.triangles))
    assert (communities.triangles > 1.1 * 2383, communities.share) == (True, None)


def test_a_group_hidden_in_a_real_network_is_found_behind_its_communities(real_data):
    sample = models.HiddenGeometry(real_data / "networks" / "email-Eu-core.txt.gz", k=200, d=2).sample(rng=0)
    best = max(detect(sample.data).groups, key=lambda group: f1(group.indices, sample.truth.members))
    assert f1(best.indices, sample.truth.members) > 0.8
    assert best.null == "fitted blocks"


def test_the_exact_dense_scan_finds_the_clique_of_brock200_2(real_data):
    graph = planted.read(real_data / "cliques" / "brock200_2.clq")
    clique = json.loads((real_data / "facts.json").read_text())["cliques/brock200_2.clq"]["planted_clique"]
    value, vertices = densest_subgraph(graph, 12)
    assert (value, sorted(map(int, graph.names(vertices)))) == (66, clique)
