"""Files whose counts are known."""

import json
from pathlib import Path

import pandas as pd
import pytest

from planted import Array, InputError, Table, read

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


READING = json.loads((CASES / "reading/expected.json").read_text(encoding="utf-8"))
QUESTIONS = {"messages.csv": r"'user_id' \('7037'\).*--columns", "out.cut": "incomplete"}
NOTES = {
    "relations.net": "2 relations were merged",
    "dynamic_weight.gexf": "times were merged",
    "mitab_missing.txt": "'-' was taken for a missing label",
}


@pytest.mark.parametrize("name", READING)
def test_files_as_other_tools_write_them(name, contents):
    expected, path = READING[name], CASES / "reading" / name
    if name in QUESTIONS:
        with pytest.raises(InputError, match=QUESTIONS[name]):
            read(path)
        if "with" not in expected:
            return
    data = read(path, **expected.get("with", {}))
    if isinstance(data, Array):
        found = {"shape": list(data.values.shape), "largest": data.values.max()}
    elif isinstance(data, Table):
        found = {"rows": data.rows, "columns": data.columns, "edges": data.graph.m}
    else:
        found = {"vertices": data.n, "edges": data.m, "pairs": sorted(map(sorted, contents(data)[1]))}
    wanted = {key: value for key, value in expected.items() if key not in ("why", "with", "or", "note", "refuse")}
    assert {key: found.get(key) for key in wanted} == wanted
    assert NOTES.get(name, "") in " ".join(data.reading.notes)


def test_long_ids_are_exact_in_a_file_and_refused_once_pandas_has_made_them_floats():
    path = CASES / "reading/real_ids.csv"
    assert set(read(path).column_labels) == set(pd.read_csv(path, dtype=str)["post"].dropna())
    with pytest.raises(InputError, match=r"above 2\^53"):
        read(pd.read_csv(path))


def test_a_parquet_files_named_index_labels_its_rows():
    assert read(CASES / "reading/named_index.parquet").names(0, [0, 1]) == [905, 17]
