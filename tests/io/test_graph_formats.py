import io

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import io as scipy_io, sparse

from planted import Graph, InputError, Table, read

WRITERS = [nx.write_gml, nx.write_graphml, nx.write_gexf, nx.write_pajek]
GRAPHML = '<graphml><graph><node id="a"/><node id="{}"/><edge source="a" target="b"/></graph></graphml>'


def saved(write, graph):
    buffer = io.BytesIO()
    write(graph, buffer)
    return buffer.getvalue()


@pytest.fixture
def network():
    graph = nx.Graph()
    graph.add_weighted_edges_from([("Köln & co", "007", 1.0), ("007", "c#", 2.5), ("c#", "Köln & co", 3.0)])
    graph.add_node("alone")
    return graph


@pytest.mark.parametrize("write", WRITERS)
def test_formats_are_known_by_their_content(load, contents, network, write):
    content = saved(write, network)
    expected = (set(network), set(map(frozenset, network.edges)))
    assert contents(load(content)) == contents(read(network)) == expected
    assert contents(load(b"\xef\xbb\xbf" + content.replace(b"\n", b"\r"))) == expected
    assert load(content, min_weight=2).m == 2


@pytest.mark.parametrize("write", WRITERS[:3])
def test_a_file_cut_short_is_refused(load, network, write):
    with pytest.raises(InputError, match="damaged or incomplete"):
        load(saved(write, network)[:-4])


@pytest.mark.parametrize("write", WRITERS[:3])
def test_marked_sides_make_a_table(load, contents, write):
    graph = nx.davis_southern_women_graph()
    graph.graph.clear()
    table = read(graph)
    assert (table.rows, table.columns, table.graph.m) == (18, 14, 89)
    assert contents(load(saved(write, graph))) == contents(table)
    assert read(graph, two_mode=False).n == 32


def test_an_undirected_graph_has_no_sides_unless_they_are_marked():
    with pytest.raises(InputError, match="'bipartite' attribute"):
        read(nx.cycle_graph(4), two_mode=True)
    assert read(nx.DiGraph([(0, 1), (1, 0), (1, 2)]), two_mode=True).columns == 3


@pytest.mark.parametrize(
    "content",
    [
        "*vertices 4\n*arcslist\n1 2 3\n2 3\n",
        "% note\n*Network n\n*Vertices 4\n*Matrix\n0 1 1 0\n1 0 1 0\n1 1 0 0\n0 0 0 0\n*Partition p\n*Vertices 4\n1\n",
        "*Vertices 4\n*Arcs\n1 2 1 c Blue\n*Edges\n2 3\n3 1\n",
        "c note\np edge 4 6\ne 1 2\ne 2 3\ne 3 1\n",
        "p sp 4 3\na 1 2 5\na 2 3 5\na 3 1 5\n",
        "%MatrixMarket matrix coordinate pattern symmetric \n% note\n\n4 4 3\n2 1\n3 1\n3 2",
    ],
)
def test_numbered_formats(load, contents, content):
    assert contents(load(content)) == (set("1234"), {frozenset(pair) for pair in ("12", "23", "13")})


def test_two_modes_in_pajek_and_matrix_market(load):
    for content in (
        "*Vertices 5 2\n*Edges\n1 3\n4 1\n2 5\n",
        "%%MatrixMarket matrix coordinate real general\n2 3 3\n1 1 1\n1 2 1\n2 3 1\n",
    ):
        assert load(content).to_scipy().toarray().tolist() == [[1, 1, 0], [0, 0, 1]]


def test_repeated_labels_give_way_to_ids(load):
    graph = load('graph [ node [ id 1 label "x" ] node [ id 2 label "x" ] edge [ source 1 target 2 ] ]')
    assert graph.labels.tolist() == ["1", "2"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("*Vertices 1000000000000\n", "limit"),
        ("p edge 1000000000000 1\ne 1 2\n", "limit"),
        ("%%MatrixMarket matrix array real general\n1000000 1000000\n1\n", "limit"),
        ("%%MatrixMarket matrix coordinate real general\n5 5 1000000000000\n1 2 1\n", "incomplete"),
        ("%%MatrixMarket matrix coordinate real general\n5 5 1\n1 2 0,5\n", "line 3 holds ','"),
        ("p edge 3 3\ne 1 2\n", "declares 3 edges and lists 1"),
        ("p edge 3 1\ne 0 2\n", "line 2 names vertex 0"),
        ("graph [ node [ id 1 ] node [ id 1 ] ]", "declared twice"),
        (GRAPHML.format("c"), "'b', which is no declared vertex"),
        ('<!DOCTYPE graphml [<!ENTITY e "b">]>' + GRAPHML.format("&e;"), "entities"),
    ],
)
def test_refusals(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_xml_opens_no_other_file(load, tmp_path):
    (tmp_path / "entities.dtd").write_text('<!ENTITY e "b">')
    doctype = f'<!DOCTYPE graphml SYSTEM "{(tmp_path / "entities.dtd").as_uri()}">'
    assert load(doctype + GRAPHML.format("b")).m == 1
    with pytest.raises(InputError):
        load(doctype + GRAPHML.format("&e;"))


def test_stored_sparse_matrices(load):
    matrix = sparse.csc_array(nx.to_numpy_array(nx.path_graph(5)))
    for save in (
        sparse.save_npz,
        lambda file, a: scipy_io.savemat(file, {"A": a}),
        lambda file, a: scipy_io.savemat(file, {"Problem": {"A": a, "name": "path"}}),
    ):
        assert load(saved(lambda a, file, save=save: save(file, a), matrix)).m == 4


def test_objects_keep_their_own_labels():
    grid = nx.grid_2d_graph(2, 2)
    assert read(grid).names(range(4)) == read(grid.edges).names(range(4)) == list(grid)
    assert read(nx.MultiDiGraph([(1, 2), (2, 1), (1, 2)])).reading.repeats == 2
    pairs = np.array([[30, 2], [2, 1], [1, 30]])
    for edges in (
        pairs,
        pairs.T,
        pairs * 1.0,
        pairs.tolist(),
        pd.DataFrame(pairs),
        pl.DataFrame(pairs, orient="row"),
    ):
        assert read(edges).names(range(3)) == [1, 2, 30]


def test_frames_of_edges(contents):
    frame = pd.DataFrame({"n": [5, 1, 5, 5], "Target": [2, 3, 1, None], "Source": [1, 2, 3, 4]}, index=list("wxyz"))
    graph = read(frame, weight="n", min_weight=2)
    assert (graph.names(range(4)), graph.m) == ([1, 2, 3, 4], 2)
    bought = {"buyer": ["a", "a", "b"], "product": [1, 2, 1]}
    for table in (pd.DataFrame(bought).astype({"buyer": "category"}), pl.LazyFrame(bought)):
        assert isinstance(read(table), Table)
        assert read(table).names(1, [0, 1]) == [1, 2]


def test_igraph():
    igraph = pytest.importorskip("igraph")
    graph = read(igraph.Graph.TupleList([("a", "b", 1), ("b", "c", 3)], weights=True), min_weight=2)
    assert isinstance(graph, Graph)
    assert (graph.labels.tolist(), graph.m) == (list("abc"), 1)
    assert read(igraph.Graph.Full_Bipartite(2, 3)).columns == 3


PATH = (set("1234"), {frozenset("12"), frozenset("23")})


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ("% note\n4 2\n2\n1 3\n2\n\n", "a.graph"),
        ("4 2 11 2\n7 7 2 5\n7 7 1 5 3 9\n7 7 2 9\n7 7\n", "a.txt"),
        ("4 2 001\n2 5\n1 5 3 9\n2 9\n\n", "a.metis"),
        ("2 pp 1 3\n4\n", "a.sif"),
        ("1 2\n2 3\n4\n", "edges.graph"),
        ("p sp 4 2\na 1 2 0\na 2 3 5\n", "a.gr"),
        ("% sym weighted\n% 2 4 4\n1 2 0\n2 3 0\n", "out.a"),
        ("A title\n*Vertices 4\n*Edges\n1: 1 2\n2: 2 -3\n", "a.net"),
        ("2 1 3\n4\n", "a.adjlist"),
    ],
)
def test_formats_follow_their_specifications(load, contents, content, name):
    assert contents(load(content, name)) == PATH


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("5 4\n2 3 4\n1\n1\n", "a.graph", "incomplete.*METIS"),
        ("3 2\n2\n3 1\n1\n", "a.metis", "both ends"),
        ("a pp b c\nb pp c\nc pp d e f\n", "a.txt", "--format sif"),
        ("# Nodes: 4 Edges: 5\n1\t2\n2\t3\n", "a.txt", "declares 5 edges and lists 2"),
        ("*Vertices 3\n*Matrix\n0 1 0\n1 0 0\n", "a.net", "declares 3 rows"),
        (GRAPHML.format("b").replace("<graph>", '<graph parse.edges="3">'), "a.xml", "declares 3 edges"),
        ('<gexf><graph><nodes count="2"><node id="a"/></nodes></graph></gexf>', "a.xml", "declares 2 vertices"),
        ("%%MatrixMarket matrix coordinate real general\n5 5 1\n1 2 1 234\n", "a.mtx", "more or fewer"),
    ],
)
def test_a_file_that_breaks_its_specification_is_refused(load, content, name, message):
    with pytest.raises(InputError, match=message):
        load(content, name)


def test_konect_declares_both_sides(load):
    table = load("% bip unweighted\n% 3 3 4\n1 1\n1 2\n2 1\n")
    assert table.to_scipy().toarray().tolist() == [[1, 1, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]]


def test_names_in_sif_may_hold_spaces_between_tabs(load):
    graph = load("a b\tbinds to\tc\td e\nc\tblocks\td e\n", "a.sif")
    assert (graph.labels.tolist(), graph.m) == (["a b", "c", "d e"], 3)
    assert "2 relations were merged" in " ".join(graph.reading.notes)
