import os

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays

from planted import Array, Graph, InputError, Table, read
from planted.io import write
from planted.io.atomic import replacing
from planted.models import ErdosRenyi

ENDINGS = st.sampled_from([".csv", ".tsv", ".txt", ".txt.gz", ".edgelist", ".parquet", ".npz", ".npz.gz"])
AWKWARD = [
    "007",
    "7",
    "1.0",
    "NA",
    "c#",
    "#x",
    "% y",
    "a b",
    "a,b",
    'say "hi"',
    "Łódź",
    "source",
    "to",
    "-3",
    "{}",
]
NAMES = st.none() | st.permutations(AWKWARD)
SIDES = st.integers(2, 7)


def named(names, count):
    return None if names is None else np.array(names[:count], object)


@pytest.fixture(scope="module")
def again(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")

    def again(data, ending, **options):
        write(data, folder / f"data{ending}")
        return read(folder / f"data{ending}", **options)

    return again


@given(arrays(bool, (8, 8)), NAMES, ENDINGS)
def test_a_graph_comes_back_whole(again, contents, joined, names, ending):
    joined[0, 5] = True
    graph = Graph.from_matrix(joined, named(names, 8))
    assert contents(again(graph, ending)) == contents(graph)


def test_a_bipartite_graph_stays_a_graph_with_its_numbering(again):
    graph = Graph.from_edges(12, [0, 0, 1, 1], [2, 11, 2, 11])
    for ending in (".csv", ".txt", ".parquet", ".npy", ".npz"):
        np.testing.assert_array_equal(again(graph, ending).to_numpy(), graph.to_numpy())


@given(arrays(bool, st.tuples(SIDES, SIDES)), NAMES, NAMES, ENDINGS)
def test_a_table_comes_back_whole(again, contents, cells, rows, columns, ending):
    cells[0, 1] = True
    table = Table.from_pairs(cells.shape, *cells.nonzero(), named(rows, len(cells)), named(columns, cells.shape[1]))
    assert contents(again(table, ending)) == contents(table)


@given(st.tuples(SIDES, SIDES), st.integers(0, 99), NAMES, ENDINGS)
def test_a_matrix_comes_back_whole(again, shape, seed, names, ending):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=shape) * 10.0 ** rng.integers(-20, 9, shape)
    values[-1, -1] = np.nan
    labels = tuple(named(names, side) for side in shape) if names else ()
    array = again(Array(values, labels), ending)
    np.testing.assert_array_equal(array.values, values)
    assert [mode.tolist() for mode in array.labels] == [mode.tolist() for mode in labels]


def test_an_archive_keeps_the_kind_and_has_a_version(again, tmp_path):
    assert isinstance(again(np.eye(3), ".npz"), Array)
    assert again(np.ones((2, 3, 4)), ".npz").values.shape == (2, 3, 4)
    np.savez(tmp_path / "later.npz", planted_format=2)
    with pytest.raises(InputError, match="this release reads format 1"):
        read(tmp_path / "later.npz")


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (np.ones((2, 2, 2)), "x.csv"),
        (np.eye(2), "x.doc"),
        (Graph.from_edges(2, [0], [1], np.array(["=1+1", "b"])), "x.csv"),
        (Graph.from_edges(2, [0], [1], np.array([" a", "b"])), "x.txt"),
        (Graph.from_edges(2, [0], [1], np.array(["a", "b"])), "x.npy"),
    ],
)
def test_a_format_that_would_lose_something_is_refused(tmp_path, data, name):
    with pytest.raises(InputError, match=r"\.npz"):
        write(data, tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    path.chmod(0o600)

    def interrupted():
        with replacing(path) as temporary:
            temporary.write_text("half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    with replacing(path) as temporary:
        temporary.write_text("new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)


def test_an_input_is_never_replaced(tmp_path):
    path = tmp_path / "in.csv"
    path.write_text("a,b\n")
    (tmp_path / "link.csv").symlink_to(path)
    os.link(path, tmp_path / "same.csv")
    for name in ("in.csv", "link.csv", "same.csv"):
        with pytest.raises(InputError, match="an input"):
            write(np.eye(2), tmp_path / name, protect=[path, None])
    assert path.read_text() == "a,b\n"


@pytest.mark.parametrize("name", ["graph.csv", "graph.txt", "graph.parquet"])
def test_a_written_graph_is_not_said_to_have_lost_direction(name, tmp_path):
    write(ErdosRenyi(120, 0.1).sample(rng=0).data, tmp_path / name)
    assert not any("Direction" in note for note in read(tmp_path / name).reading.notes)


@pytest.mark.parametrize("name", ["x.csv", "x.parquet", "x.npz", "x.csv.gz"])
def test_a_write_that_finds_no_room_names_its_file(tmp_path, name):
    resource = pytest.importorskip("resource")
    values, before = np.random.default_rng(0).normal(size=(300, 40)), resource.getrlimit(resource.RLIMIT_FSIZE)
    write(values, tmp_path / name)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, before[1]))
    try:
        with pytest.raises(OSError, match=name) as failure:
            write(-values, tmp_path / name)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert failure.value.filename == str(tmp_path / name)
    assert [path.name for path in tmp_path.iterdir()] == [name]
    np.testing.assert_array_equal(read(tmp_path / name).values, values)


@pytest.mark.parametrize("name", ["x.csv", "x.parquet"])
def test_a_label_that_is_no_text_names_the_file(tmp_path, name):
    with pytest.raises(InputError, match=f"{name}: .*surrogate"):
        write(Graph.from_edges(2, [0], [1], ["a\ud800", "b"]), tmp_path / name)


def test_of_two_files_written_together_the_one_that_failed_is_named(tmp_path):
    with pytest.raises(OSError, match=r"inner\.csv"), replacing(tmp_path / "outer"), replacing(tmp_path / "inner.csv"):
        raise OSError(28, "No space left on device")
    assert not list(tmp_path.iterdir())
