import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from planted import Array, InputError, read
from planted.io.labels import block_numbers, group_rows

GRAPH = read([("7", "007"), ("007", "=x"), ("=x", "Acme, Inc."), ("Acme, Inc.", "La Paz")])


@pytest.mark.parametrize(
    ("group", "rows"),
    [
        ([7, "La Paz", 7], [0, 4]),
        (iter({"007", "=x"}), [1, 2]),
        ("La Paz\nAcme, Inc.\n", [3, 4]),
        ("# suspects\n\n7\r\n007\r\n", [0, 1]),
        ("7 007 =x\n", [0, 1, 2]),
        ("member\nLa Paz\n7\n", [0, 4]),
        ('group,member,evidence\n7,\'=x,2.5\n7,"Acme, Inc.",1\n', [2, 3]),
    ],
)
def test_a_group_is_found_by_label(group, rows):
    assert group_rows(GRAPH, io.StringIO(group) if isinstance(group, str) else group).tolist() == rows


@pytest.mark.parametrize(
    "blocks",
    [
        ["b", "b", "a", "a", "b"],
        np.array([5, 5, 2, 2, 5]),
        {"La Paz": 1, 7: 1, "007": 1, "=x": 0, "Acme, Inc.": 0},
        pd.Series([0, 0, 1, 1, 1], ["=x", "Acme, Inc.", "7", "007", "La Paz"]),
        [("La Paz", 1), (7, 1), ("007", 1), ("=x", 0), ("Acme, Inc.", 0)],
        [{"=x", "Acme, Inc."}, {"7", "007", "La Paz"}],
        "7\tx\n007\tx\n=x\ty\nAcme, Inc.\ty\nLa Paz\tx\n",
        'Id,Size,Community\n7,1,x\n007,2,x\n=x,3,y\n"Acme, Inc.",4,y\nLa Paz,5,x\n',
    ],
)
def test_blocks_in_any_form(blocks):
    assert block_numbers(GRAPH, io.StringIO(blocks) if isinstance(blocks, str) else blocks).tolist() == [
        0,
        0,
        1,
        1,
        0,
    ]


@pytest.mark.parametrize(
    ("resolve", "labels", "message"),
    [
        (group_rows, ["7", "07"], "1 label that the data do not: '07'"),
        (group_rows, io.StringIO("07\n7\n007\n"), "1 label that the data do not: '07'"),
        (group_rows, ["7"], "at least 2"),
        (group_rows, 7, "a file or a collection"),
        (group_rows, "no such file", "no such file: cannot be opened"),
        (group_rows, io.StringIO("group,member\n1,7\n2,007\n"), "several groups"),
        (block_numbers, {"7": 1, "007": None}, "no block for 4 vertices: '007'"),
        (block_numbers, {"8": 1}, "--vertices"),
        (block_numbers, [1, 2], "each of 5 vertices; got 2"),
        (block_numbers, io.StringIO("7 a\n7 b\n"), "'7' in two blocks"),
        (block_numbers, io.StringIO("1\n2\n"), "a vertex and its block"),
    ],
)
def test_refusals(resolve, labels, message):
    with pytest.raises(InputError, match=message):
        resolve(GRAPH, labels)


def test_rows_without_labels_go_by_number():
    assert group_rows(Array(np.ones((4, 3))), io.StringIO("3\n0\n")).tolist() == [0, 3]


@pytest.mark.parametrize("vertices", [["La Paz", "new one", "Acme, Inc."], "La Paz\nnew one\nAcme, Inc.\n"])
def test_a_vertex_list_adds_and_drops(vertices):
    graph = read(GRAPH, vertices=io.StringIO(vertices) if isinstance(vertices, str) else vertices)
    assert (graph.labels.tolist(), graph.m) == (["La Paz", "new one", "Acme, Inc."], 1)
    assert "3 vertices were dropped, with 3 edges" in graph.reading.notes[-1]


def test_departments(real_data):
    graph = read(real_data / "networks/email-Eu-core.txt.gz")
    path = real_data / "networks/email-Eu-core-department-labels.txt.gz"
    blocks, department = block_numbers(graph, path), np.loadtxt(path)[:, 1]
    assert len(set(blocks)) == len(set(zip(blocks, department, strict=True))) == 42


@pytest.mark.parametrize(
    "top", ["sep=;\n", "Who is where\n\n", "sep=;\nExported;today\n\nvertex;block\n", "#vertex;block\n"]
)
def test_blocks_below_a_title(top):
    content = top + "7;x\n007;x\n=x;y\nAcme, Inc.;y\nLa Paz;x\n"
    assert block_numbers(GRAPH, io.StringIO(content)).tolist() == [0, 0, 1, 1, 0]


@pytest.mark.parametrize("top", ["sep=,\n", "Suspects\n\n", "Suspects of May\nmember\n", "Suspects, May\n\nid\n"])
def test_a_list_of_labels_below_a_title(top):
    assert group_rows(GRAPH, io.StringIO(top + "7\nLa Paz\n")).tolist() == [0, 4]
    assert read(GRAPH, vertices=io.StringIO(top + "7\n007\nnew\n")).labels.tolist() == ["7", "007", "new"]


def test_blocks_in_a_workbook_or_in_parquet(tmp_path):
    blocks = {"vertex": ["7", "007", "=x", "Acme, Inc.", "La Paz"], "block": [1, 1, 2, 2, 1]}
    pl.DataFrame(blocks).write_excel(tmp_path / "blocks.xlsx", position=(2, 1))
    pl.DataFrame(blocks).write_parquet(tmp_path / "blocks.parquet")
    for path in tmp_path.iterdir():
        assert block_numbers(GRAPH, path).tolist() == [0, 0, 1, 1, 0]


def test_labels_that_look_alike_are_matched():
    graph = read([("Zo\u00eb Ng", "b"), ("b", "c")], vertices=["Zoe\u0308\u00a0Ng", "b", "c"])
    assert (graph.labels[0], graph.m) == ("Zo\u00eb Ng", 2)
