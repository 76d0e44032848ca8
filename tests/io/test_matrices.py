import gzip
import io
import pickle
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import io as scipy_io, sparse

from planted import Array, Graph, InputError, Table, read
from planted.io import limits

VALUES = np.array([[1.5, -2, 1234.25], [4, np.nan, 6], [0.5, 8, 9], [-1, 2, 3]])
FRAME = pd.DataFrame(VALUES, index=["g 1", "NA", "007", "é"], columns=["a", "b", "c"])
RING = np.roll(np.eye(6, dtype=int), 1, 0) + np.roll(np.eye(6, dtype=int), -1, 0)
HUGE = {"descr": "<f8", "fortran_order": False, "shape": (10**5,) * 3}
CHOICES = np.array([[1, 1, 0, 0, 0], [1, 0, 1, 0, 1], [0, 0, 0, 0, 1]])


def saved(save, *arguments, **keywords):
    buffer = io.BytesIO()
    save(buffer, *arguments, **keywords)
    return buffer.getvalue()


def labels(array):
    return [None if mode is None else list(map(str, mode)) for mode in array.labels]


@pytest.mark.parametrize(
    "content",
    [
        FRAME.to_csv(),
        "Expression\n\n" + FRAME.rename_axis("gene").to_csv(sep=";", decimal=",", na_rep="NA"),
        FRAME.to_csv(sep="\t", index_label=False, na_rep="#N/A"),
        FRAME.to_csv(sep=" ", index_label=False, na_rep="NA", quoting=2),
        FRAME.to_csv(float_format="{:,}".format).replace("-", "\u2212"),
        FRAME.assign(remark="checked").to_csv(),
        pd.concat([FRAME, FRAME.sum().to_frame("Total").T]).to_csv(),
        saved(FRAME.to_excel, startrow=2, startcol=1),
        saved(pl.DataFrame({"gene": FRAME.index.tolist(), **{c: FRAME[c].to_numpy() for c in FRAME}}).write_parquet),
    ],
    ids=range(9),
)
def test_a_labelled_matrix_however_it_is_saved(load, content):
    array = load(content, kind="matrix")
    np.testing.assert_array_equal(array.values, VALUES)
    assert labels(array) == [list(FRAME.index), list(FRAME.columns)]


@pytest.mark.parametrize(
    "content",
    [
        saved(np.savetxt, VALUES, header="a comment"),
        FRAME.to_csv(header=False, index=False),
        saved(np.save, np.asfortranarray(VALUES).astype(">f4")),
        saved(np.savez_compressed, x=VALUES, y=np.arange(4)),
        saved(scipy_io.savemat, {"X": VALUES, "n": 4, "about": "text"}),
        saved(scipy_io.mmwrite, VALUES),
    ],
    ids=range(6),
)
def test_a_bare_matrix_however_it_is_saved(load, content):
    array = load(content)
    np.testing.assert_array_equal(array.values, VALUES)
    assert array.labels == ()
    assert array.values.flags.c_contiguous


def test_dates_saved_as_serial_numbers_label_the_rows(load):
    array = load(FRAME.set_axis([43834, 43833, 43832, 43831]).rename_axis("Date").to_csv())
    np.testing.assert_array_equal(array.values, VALUES)


def grouped(gap, decimal):
    return lambda value: f"{value:,.2f}".translate({ord(","): gap, ord("."): decimal})


SHOWN = {
    "french": grouped("\u202f", ","),
    "russian": grouped("\u00a0", ","),
    "typed": grouped(" ", ","),
    "swiss": grouped("\u2019", "."),
    "per cent": "{:.0%}".format,
    "spaced per cent": lambda value: grouped("\u00a0", ",")(100 * value) + "\u00a0%",
    "dollars": lambda value: f"${value:,.2f}".replace("$-", "-$"),
    "euros": lambda value: grouped(".", ",")(value) + " €",
}


@pytest.mark.parametrize("shown", SHOWN)
@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("lowest", [-3000, 1000])
def test_a_matrix_saved_as_a_spreadsheet_shows_it(load, shown, separator, labelled, lowest):
    values = np.random.default_rng(0).uniform(lowest, 9000, (12, 7)).round(2)
    frame = pd.DataFrame(values, [f"firm {i}" for i in range(12)], list("abcdefg")).map(SHOWN[shown])
    array = load(frame.to_csv(sep=separator, header=labelled, index=labelled))
    np.testing.assert_allclose(array.values, values)


@pytest.mark.parametrize("shown", ["{} kg", "({})", "CHF {}", "{}°C"])
def test_numbers_with_units_are_not_taken_for_names(load, shown):
    content = pd.DataFrame(np.arange(20).reshape(5, 4) + 0.5).map(shown.format).to_csv(header=False, index=False)
    with pytest.raises(InputError, match="numbers with units"):
        load(content)
    assert load(content, layout="edges").m == 5


@pytest.mark.parametrize("label", ["+1555000{:04}", "555 120 {:03}", "ENSG{:011}.4"])
def test_ids_that_resemble_shown_numbers_stay_labels(load, label):
    rows = [f"{label.format(i)},{label.format((i + 1) % 30)},{100 + i}" for i in range(30)]
    graph = load("\n".join(["caller,callee,seconds", *rows]))
    assert (graph.m, set(graph.labels)) == (30, set(map(label.format, range(30))))


def test_a_workbook_keeps_small_numbers_and_asks_which_sheet(load):
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as book:
        (FRAME * 1e-12).to_excel(book, sheet_name="tiny")
        pd.DataFrame({"from": [7, "007"], "to": ["007", 2**40]}).to_excel(book, sheet_name="links", index=False)
    with pytest.raises(InputError, match="'tiny', 'links'; choose one with sheet"):
        load(buffer.getvalue())
    np.testing.assert_allclose(load(buffer.getvalue(), sheet=1).values, VALUES * 1e-12, rtol=1e-14)
    assert load(buffer.getvalue(), sheet="links").labels.tolist() == ["7", "007", str(2**40)]


def test_frames_keep_their_labels():
    assert labels(read(FRAME)) == [list(FRAME.index), list(FRAME.columns)]
    assert read(pd.DataFrame(VALUES)).labels == ()
    np.testing.assert_array_equal(read(pl.DataFrame(VALUES)).values, VALUES)
    np.testing.assert_array_equal(read(np.ma.masked_equal(np.nan_to_num(VALUES, nan=99), 99)).values, VALUES)


@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (RING, Graph),
        (RING > 0, Graph),
        (RING * 2.5, Graph),
        (RING.tolist(), Graph),
        (np.where(RING, 2.0, np.nan), Graph),
        (sparse.csc_matrix(RING), Graph),
        (pd.DataFrame(RING), Graph),
        (-RING, Array),
        (RING + 1, Array),
        (sparse.csr_array(RING - 3 * np.eye(6)), Array),
        (CHOICES, Table),
        (sparse.coo_array(CHOICES), Table),
        (sparse.coo_array(CHOICES * 3), Array),
        (pd.DataFrame(CHOICES, index=list("abc")), Table),
        (CHOICES * 3, Array),
        (np.ones((2, 3, 4), bool), Array),
    ],
)
def test_what_an_array_is_taken_as(value, kind):
    data = read(value)
    assert type(data) is kind
    if kind is not Array:
        np.testing.assert_array_equal(data.to_scipy().toarray(), RING if kind is Graph else CHOICES)
        assert "--as matrix" in " ".join(data.reading.notes)
        assert type(read(value, kind="matrix")) is Array


@pytest.mark.parametrize("names", [list("abcdef"), list(range(6)), [10, 30, 20, 5, 7, 9]])
@pytest.mark.parametrize("corner", [None, "zone"])
def test_an_adjacency_matrix_with_labels(load, names, corner):
    frame = pd.DataFrame(RING, names, names).rename_axis(corner)
    for content in (frame.to_csv(), frame.iloc[:, ::-1].to_csv(), frame.replace(0, None).to_csv()):
        graph = load(content)
        assert graph.labels.tolist() == list(map(str, names))
        np.testing.assert_array_equal(graph.to_numpy(), RING)


def test_an_adjacency_matrix_under_the_header_of_an_unnamed_frame(load):
    np.testing.assert_array_equal(load(pd.DataFrame(RING).to_csv(index=False)).to_numpy(), RING)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_array])
def test_loops_direction_and_weights_are_counted(form):
    graph = read(form(np.triu(RING) * np.arange(1, 7) + np.diag([9, 0, 0, 0, 0, 0])), min_weight=3)
    assert (graph.n, graph.m, graph.reading.self_loops, graph.reading.repeats) == (6, 5, 1, 0)
    assert "5 pairs are joined one way" in " ".join(graph.reading.notes)


def test_a_square_matrix_can_be_two_mode():
    assert read(RING, two_mode=True).rows == 6
    assert isinstance(read(pd.DataFrame(np.triu(RING), list("abcdef"), list("uvwxyz"))), Table)
    crosstab = pd.crosstab(pd.Series(list("aabc")), pd.Series(list("bccd")))
    with pytest.raises(InputError, match="--one-mode"):
        read(crosstab)
    assert read(crosstab, two_mode=False).labels.tolist() == list("abcd")


@pytest.mark.parametrize("blank", [0, np.nan])
def test_one_triangle_of_a_similarity_matrix_is_mirrored(blank):
    lower = np.tril(np.random.default_rng(0).random((7, 7)), -1)
    array = read(np.where(np.tri(7, dtype=bool), lower, blank))
    np.testing.assert_array_equal(array.values, lower + lower.T)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.array([[1, 2.5], [np.inf, 3]]), r"\[1, 0\].* is infinite"),
        (np.where(np.arange(8).reshape(2, 2, 2) == 5, -np.inf, 1), r"\[1, 0, 1\].* is infinite"),
        (np.where(np.eye(6, k=2), np.nan, RING), r"\[0, 2\].* is missing.*--as graph"),
        (np.ones((3, 3), complex), "real numbers"),
        (np.arange(5), "two axes"),
        (np.empty((0, 4)), "none of them empty"),
        (np.broadcast_to(1.5, (10**4,) * 3), "limit"),
        (sparse.coo_array((10**12, 10**12)), "limit"),
        ({"a": 1}, "type dict"),
    ],
)
def test_refused_objects(value, message):
    with pytest.raises(InputError, match=message):
        read(value)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b,c\n1.5,2,3\n4,inf,6\n", "line 3, column 'b', is infinite"),
        ("1.5,2.5,#DIV/0!\n4.5,5.5,6\n1.5,2,3\n", "line 1, column 3, holds '#DIV/0!'"),
        ("1.5,2.5,3.5\n4.5,5.5,1$2\n1.5,2,3\n", r"line 2, column 3, holds '1\$2'"),
        ("$1.50,$2.50,$3.00\n$4.50,$5.50,$-\n$1.50,$2.00,$3.00\n", r"line 2, column 3, holds '\$-'"),
        ("1.5,2,3\n4.5,5,6\n7,8\n", "line 3 has 2 cells"),
        ("1,500;2,250;3\n4,125;5;6\n", "decimals or thousands"),
        (saved(np.savez, x=VALUES, y=VALUES), "'x', 'y'; choose one with variable"),
        (saved(np.save, VALUES)[:-8], "damaged or incomplete"),
        (
            saved(
                np.lib.format.write_array_header_1_0,
                HUGE,
            ),
            "limit",
        ),
        (b"MATLAB 7.3 MAT-file", "-v7"),
    ],
    ids=range(10),
)
def test_refused_files(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content)


def test_nothing_is_unpickled(load, tmp_path):
    class Witness:
        def __reduce__(self):
            return (tmp_path / "loaded").touch, ()

    objects = np.full((2, 2), Witness())
    for content in (saved(np.save, objects), saved(np.savez, x=objects)):
        with pytest.raises(InputError, match="pickled"):
            load(content)
    for name in ("x.npy", "x.npz", "x.pkl"):
        with pytest.raises(InputError):
            load(pickle.dumps(objects), name)
    assert not (tmp_path / "loaded").exists()


def test_a_small_file_cannot_unpack_past_the_limit(load, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 10_000)
    for content in (gzip.compress(b"1 2\n" * 5000), saved(np.savez_compressed, x=np.zeros((99, 99)))):
        assert len(content) < 10_000
        with pytest.raises(InputError, match="too large"):
            load(content)


def test_a_workbook_with_one_far_cell_is_refused(load):
    book, far = zipfile.ZipFile(io.BytesIO(saved(FRAME.to_excel))), io.BytesIO()
    with zipfile.ZipFile(far, "w") as archive:
        for name in book.namelist():
            archive.writestr(name, book.read(name).replace(b'r="D5"', b'r="XFD1048576"'))
    with pytest.raises(InputError, match="too large"):
        load(far.getvalue())


def test_the_fast_ways_in_load_no_table_library(tmp_path):
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n")
    code = (
        "import sys, numpy, planted.api; planted.read(numpy.eye(3) == 0); planted.read('edges.txt');"
        "assert not {'polars', 'pandas', 'networkx'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


def test_a_few_columns_of_ratings_are_not_taken_for_edges(load):
    content = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 3))).to_csv(header=False, index=False)
    with pytest.raises(InputError, match="--layout matrix"):
        load(content)
    assert load(content, layout="matrix").values.shape == (60, 3)


def test_numbers_can_be_labels(load):
    array = load("country,2001,2002,2003\nA,1.5,2.5,3\nB,4,5,7\nC,3,3,3\n")
    assert labels(array) == [list("ABC"), ["2001", "2002", "2003"]]
    assert labels(load("subject,x,y\n103,0.5,1.5\n101,2.5,-1\n"))[0] == ["103", "101"]


def test_a_matlab_file_with_an_unknown_cell_type_gets_a_message(load):
    content = bytearray(saved(scipy_io.savemat, {"X": VALUES}))
    content[-VALUES.nbytes - 8] = 255
    with pytest.raises(InputError, match="damaged or incomplete"):
        load(bytes(content))
