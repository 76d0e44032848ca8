import csv
from dataclasses import replace

import networkx
import polars as pl
import pytest

import planted
from planted.errors import InputError
from planted.results import Result
from planted.text import printable


def rows_of(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_members_come_with_their_evidence_and_positions(network, awkward):
    frame = network.members()
    assert frame["member"].to_list() == [*awkward, "v25", "v20", "v22"]
    assert frame["group"].to_list() == [1] * 12 + [2] * 3
    assert frame["evidence"].to_list() == network.groups[0].evidence + network.groups[1].evidence
    assert frame.select("x1", "x2").rows() == [*map(tuple, network.groups[0].positions), *[(None, None)] * 3]


def test_a_tables_rows_and_columns_stay_apart_when_they_share_a_label(table):
    shared = table.members().filter(pl.col("member") == "v14")
    assert shared.select("side", "evidence").rows() == [("row", 9.0), ("column", 5.0)]


def test_whole_number_labels_stay_numbers(network):
    group = replace(network.groups[1], members=[3, 1, 2])
    assert replace(network, groups=[group]).members()["member"].to_list() == [3, 1, 2]
    group = replace(group, members=[10**20, (1, 2), 2])
    assert replace(network, groups=[group]).members()["member"].to_list() == [str(10**20), "(1, 2)", "2"]


def test_no_label_is_a_formula_in_the_csv_and_no_other_label_changes(network, awkward, tmp_path):
    network.write_members(tmp_path / "members.csv")
    expected = [f"'{label}" if label in ("=SUM(A1:A9)", "@home") else label for label in awkward]
    assert [row["member"] for row in rows_of(tmp_path / "members.csv")][:12] == expected
    assert (tmp_path / "members.csv").read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.parametrize("label", ["+1+1", "-1+1", " =1", "\t1", "\r=1", "\uff1d1", "-5\n=1"])
def test_every_start_of_a_formula_is_defused(network, label, tmp_path):
    group = replace(network.groups[1], members=[label, "a", "b"])
    replace(network, groups=[group]).write_members(tmp_path / "members.csv")
    assert rows_of(tmp_path / "members.csv")[0]["member"] == f"'{label}"


def test_factors_are_listed_by_mode_with_labels(tensor, awkward, tmp_path):
    tensor.write_factors(tmp_path / "factors.csv")
    rows = rows_of(tmp_path / "factors.csv")
    for mode, factor in enumerate(tensor.components[0].factors, 1):
        assert [float(row["component_1"]) for row in rows if row["mode"] == str(mode)] == factor
    assert [rows[i]["label"] for i in (0, 1, 13)] == [awkward[0], "'=SUM(A1:A9)", "0"]


def test_no_finding_gives_a_header_alone(nothing, tmp_path):
    nothing.write_members(tmp_path / "members.csv")
    assert pl.read_csv(tmp_path / "members.csv").shape == (0, 10)
    assert nothing.factors().shape == (0, 3)


def test_graphml_holds_the_whole_network_and_the_groups(network, tmp_path):
    network.write_graphml(tmp_path / "out.graphml")
    graph = networkx.read_graphml(tmp_path / "out.graphml")
    assert (networkx.to_numpy_array(graph) == network.data.to_numpy()).all()
    nodes = [values for _, values in graph.nodes(data=True)]
    assert [node["label"] for node in nodes] == [printable(label) for label in network.data.labels]
    assert [i for i, node in enumerate(nodes) if node["group"] == 2] == [20, 22, 25]
    assert [nodes[3]["x1"], nodes[3]["x2"]] == network.groups[0].positions[3]


def test_graphml_of_a_table_marks_its_sides_and_reads_back(table, tmp_path):
    table.write_graphml(tmp_path / "out.graphml")
    graph = networkx.read_graphml(tmp_path / "out.graphml")
    found = {(node["bipartite"], node["label"]) for node in graph.nodes.values() if node["group"]}
    assert found >= {(0, "v14"), (1, "v14"), (1, "v2")}
    again = planted.read(tmp_path / "out.graphml")
    assert (again.to_scipy() != table.data.to_scipy()).nnz == 0


def test_graphml_needs_edges(matrix, network, tmp_path):
    for result in (matrix, Result.from_dict(network.to_dict())):
        with pytest.raises(InputError, match="GraphML needs a network"):
            result.write_graphml(tmp_path / "out.graphml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("writer", ["json", "members", "factors", "graphml", "report"])
def test_nothing_is_written_over_the_input(nothing, writer, tmp_path):
    source = tmp_path / "edges.csv"
    source.write_text("a,b\n")
    result = replace(nothing, input={**nothing.input, "source": str(source)})
    with pytest.raises(InputError, match="is an input"):
        getattr(result, f"write_{writer}")(source)
    assert source.read_text() == "a,b\n"
