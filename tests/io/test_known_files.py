"""Files whose counts are known."""

import json
from pathlib import Path

import pytest

from planted import InputError, read

CASES = Path(__file__).with_name("cases")
EXPECTED = json.loads((CASES / "expected.json").read_text(encoding="utf-8"))
REFUSALS = {
    "says that the file has no edges": "has no edges",
    "says that the file is damaged or incomplete": "damaged or incomplete",
    "names the limit, at once": "the limit is 50,000,000",
}


def counts(graph):
    from scipy.sparse import tril

    lower = tril(graph.to_scipy()).tocsr()
    return {"vertices": graph.n, "edges": graph.m, "triangles": (lower @ lower * lower).sum()}


@pytest.mark.parametrize("name", EXPECTED)
def test_awkward_files(name):
    expected = EXPECTED[name]
    if "refuse" in expected:
        with pytest.raises(InputError, match=f"{name}: .*{REFUSALS[expected['refuse']]}"):
            read(CASES / name)
        return
    graph = read(CASES / name)
    assert counts(graph).items() <= expected.items()
    if "labels" in expected:
        assert sorted(graph.names(range(graph.n))) == expected["labels"]


def test_public_networks(real_data):
    facts = json.loads((real_data / "facts.json").read_text())
    networks = {name: known for name, known in facts.items() if "triangles" in known}
    assert len(networks) == 17
    for name, known in networks.items():
        graph = read(real_data / name)
        assert {**counts(graph), "self_loops": graph.reading.self_loops}.items() <= known.items(), name


def test_public_arrays(real_data):
    khan = read(real_data / "matrices/Khan_xtrain.csv")
    assert khan.values.shape == (63, 2308)
    assert khan.names(1, [0, 2307]) == ["V1", "V2308"]
    assert read(real_data / "matrices/schaefer_200_mean_connectivity_matrix.csv").values.shape == (200, 200)
    assert read(real_data / "matrices/COVID19_data.npy").values.shape == (438, 6, 11)
