"""GraphML gives back what the input said, beside what was found."""

import io

import networkx as nx
import numpy as np
import pytest

from planted import detect


@pytest.fixture
def exported(tmp_path):
    def exported(data):
        detect(data, resamples=19, rng=0, jobs=1).write_graphml(tmp_path / "out.graphml")
        return nx.read_graphml(tmp_path / "out.graphml")

    return exported


def test_ids_attributes_and_weights_are_kept(exported):
    club = nx.relabel_nodes(nx.karate_club_graph(), 'm"{}"'.format)
    for i, node in enumerate(club.nodes.values()):
        node.update(label=f"Member {i}", age=20 + i, paid=i % 2 == 0, group="A")
    buffer = io.BytesIO()
    nx.write_graphml(club, buffer)
    graph = exported(io.BytesIO(buffer.getvalue()))
    assert list(graph) == list(club)
    for name, own in club.nodes.items():
        own["input_group"] = own.pop("group")
        assert own.items() <= graph.nodes[name].items()
    np.testing.assert_array_equal(nx.to_numpy_array(graph), nx.to_numpy_array(club))


def test_a_symmetric_matrixs_weights_are_not_doubled(exported):
    weights = nx.to_numpy_array(nx.karate_club_graph())
    np.testing.assert_array_equal(nx.to_numpy_array(exported(weights)), weights)


def test_merged_entries_add_their_weights(exported):
    graph = exported([("a", "b", 2), ("b", "a", 3), ("b", "c", 1.5), ("c", "c", 9), ("c", "d", 1)])
    assert sorted(graph.edges(data="weight")) == [("a", "b", 5), ("b", "c", 1.5), ("c", "d", 1)]
