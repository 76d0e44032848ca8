"""Groups beyond known distances."""

import math
from itertools import combinations, product

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import planted
from planted import Graph, InputError, Result, models
from planted.cli import main
from planted.searches.overlay import Overlay

SAMPLE = models.LatentGeometry(300, 2, 12, flat=True, beta=3, gamma=3).sample(rng=0)
PLACES, CLIQUE = SAMPLE.truth.positions, list(range(0, 80, 10))
WITH_CLIQUE = Graph.from_edges(300, *np.hstack((SAMPLE.data.pairs, np.transpose(list(combinations(CLIQUE, 2))))))


def test_a_set_s_evidence_has_a_mean_of_at_most_one():
    pairs, chances, mean = np.array(list(combinations(range(4), 2))), np.array([0.01, 0.9, 0.3, 0.05, 0.5, 0.2]), 0
    for joined in map(np.array, product([False, True], repeat=6)):
        overlay = Overlay(Graph(4, pairs=tuple(pairs[joined].T.astype(np.int32))), chances[joined])
        mean += np.where(joined, chances, 1 - chances).prod() * math.exp(overlay.judged(np.arange(4)).log_ratio)
    assert math.exp(-Overlay.SETTINGS) < mean <= 1


@pytest.mark.parametrize("link", [{}, {"beta": 2, "gamma": 2.5, "noise": 0.1}])
def test_distance_explains_a_spatial_network(link):
    for seed in range(3):
        sample = models.LatentGeometry(200, 3, 12, **link).sample(rng=seed)
        result = planted.detect(sample.data, coordinates=sample.truth.positions, rng=seed)
        assert (result.detected, result.null, result.accuracy) == (False, "distance", "approximate")
        assert result.explained[-1].triangles == pytest.approx(result.input["triangles"], rel=0.2)
        assert 3 <= result.reach.limits["clique"] < 10


def test_a_group_across_distance_is_found_and_the_run_repeats():
    result = planted.detect(WITH_CLIQUE, coordinates=PLACES, rng=0)
    (group,) = result.groups
    assert (sorted(group.members), group.kind, group.observed) == (CLIQUE, "dense", {"edges": 28})
    assert group.expected["edges"] < 8
    assert Result.from_dict(result.to_dict()) == planted.detect(WITH_CLIQUE, **result.settings)
    assert "The map" in result.to_html()


def test_activities_do_not_stand_in_for_a_group_where_no_other_edge_is_long():
    sharp = models.LatentGeometry(300, 2, 12, flat=True).sample(rng=0)
    graph = Graph.from_edges(300, *np.hstack((sharp.data.pairs, np.transpose(list(combinations(CLIQUE, 2))))))
    assert sorted(planted.detect(graph, coordinates=sharp.truth.positions, rng=0).groups[0].members) == CLIQUE


def test_a_named_group_is_judged_against_distance():
    assert planted.detect(WITH_CLIQUE, coordinates=PLACES, group=CLIQUE[:4], rng=0).detected
    neighbours = np.argsort(np.linalg.norm(PLACES - PLACES[1], axis=1))[:15].tolist()
    assert not planted.detect(WITH_CLIQUE, coordinates=PLACES, group=neighbours, rng=0).detected


def test_places_are_matched_by_label_in_files_frames_and_mappings(tmp_path):
    graph = nx.relabel_nodes(WITH_CLIQUE.to_networkx(), "v{}".format)
    frame = pd.DataFrame({"town": list(graph), "lon": 10 * PLACES[:, 0], "lat": 10 * PLACES[:, 1]})[::-1]
    frame.to_csv(places := tmp_path / "places.csv", index=False)
    nx.write_edgelist(graph, edges := tmp_path / "edges.txt", data=False)
    for given in (places, frame, frame.set_index("town"), dict(zip(graph, PLACES, strict=True))):
        assert set(planted.detect(graph, coordinates=given, rng=0).groups[0].members) == {f"v{i}" for i in CLIQUE}
    arguments = ["detect", str(edges), "--coordinates", str(places)]
    assert "than distance and the degrees explain" in CliRunner().invoke(main, arguments).stdout
    assert CliRunner().invoke(main, [*arguments, "--members", str(places)]).exit_code == 2


@pytest.mark.parametrize("graph", [nx.complete_graph(6), nx.path_graph(3), nx.star_graph(5), nx.cycle_graph(4)])
def test_tiny_networks_and_shared_places_give_no_finding(graph):
    assert not planted.detect(graph, coordinates=np.arange(len(graph)) % 2, rng=0).detected


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"null": "distance"}, "give coordinates"),
        ({"coordinates": PLACES[1:]}, "299 rows for 300"),
        ({"coordinates": dict(enumerate(PLACES[1:]))}, "no row for 1 vertex"),
        ({"coordinates": {"latitude": 200 * PLACES[:, 0], "longitude": PLACES[:, 1]}}, "beyond 90"),
        ({"coordinates": np.ones((300, 2))}, "the same place"),
        ({"coordinates": PLACES, "null": "density"}, "cannot go with another"),
        ({"coordinates": PLACES, "test": "scan"}, "does not apply"),
        ({"coordinates": PLACES, "resamples": 99}, "evidence alone"),
    ],
)
def test_what_does_not_fit_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        planted.detect(SAMPLE.data, **options)
