import bz2
import csv
import gzip
import io
import lzma
import zipfile

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from planted import Graph, InputError, Table, read
from planted.io.tabular import integers, text
from planted.io.tabular.dialect import Dialect
from planted.io.tabular.grid import tokenise

PAIRS = [("ann", "bo"), ("bo", "cy"), ("cy", "ann"), ("cy", "di")]
NUMBERS = [("1", "2"), ("2", "30"), ("30", "1"), ("30", "4")]


def lines(form, pairs):
    return "".join(form.format(u, v, i=i) for i, (u, v) in enumerate(pairs, 1))


def said(data):
    return " ".join(data.reading.notes)


@pytest.mark.parametrize("pairs", [PAIRS, NUMBERS])
@pytest.mark.parametrize(
    ("top", "form"),
    [
        ("", "{} {}\n"),
        ("", "  {}\t \t{}  \r\n"),
        ("", "{},{}\r"),
        ("", "{} , {}\n\n"),
        ("", '"{}";"{}"\n;\n'),
        ("", "{}|{}|0.5\n"),
        ("", "{};{};0,5\n"),
        ("", "{},{},\n"),
        ("", ",{},{}\n"),
        ("", "{} {} # seen twice, in May\n"),
        ("", "{} {} {{'weight': 2, 'kind': 'a b'}}\n"),
        ("\ufeff", "{}\t{}\n"),
        ("# a, b; c\n% d\n#e\n", "{} {}\n"),
        ("My contacts\n\n", "{},{}\n"),
        ("sep=;\nExported;today\nFrom;To\n", "{};{}\n"),
        ("Who knows whom, 2024\nSource Target\n", "{} {}\n"),
        ("| source | target |\n|---|---|\n", "| {} | {} |\n"),
        ("#source,target\n", "{},{}\n"),
        ("# weight\tdst\tsrc\n", "2\t{1}\t{0}\n"),
        ("node1,node2\n", "{},{}\n"),
        ("date,person,friend\n", "2024-01-0{i},{},{}\n"),
        ("id,Target ID,Note,Source ID\n", '{i},{1},"a ""b"",\nc",{0}\n'),
        ('"from" "to"\n', '"{i}" "{}" "{}"\n'),
        (",0,1\n", "{i},{},{}\n"),
        ("left,right,weight\n", "{},{},2\n"),
    ],
)
def test_the_way_a_file_is_saved_changes_nothing(load, pairs, top, form):
    clean, saved = load(lines("{} {}\n", pairs)), load(top + lines(form, pairs))
    assert saved.labels.tolist() == clean.labels.tolist()
    np.testing.assert_array_equal(saved.pairs, clean.pairs)


def zipped(raw):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("edges.txt", raw)
    return buffer.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
def test_compressed_files_are_read_whole_or_not_at_all(load, pack):
    packed = pack(lines("{} {}\n", PAIRS).encode())
    assert load(packed).m == 4
    with pytest.raises(InputError, match="damaged or incomplete"):
        load(packed[:-6])


def test_streams_and_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(b"a b\nb c\n"))))
    graph = read("-")
    assert (graph.m, graph.reading.source) == (2, "standard input")
    assert read(io.StringIO("é b\nb c")).labels.tolist() == ["b", "c", "é"]


@pytest.mark.parametrize(
    ("content", "message", "options", "edges"),
    [
        ("left,right\na,b\nb,c\nc,a\n", "--no-header", {"header": True}, 3),
        ("x9,y9\na,b\nb,c\nc,a\n", "--no-header", {"header": False}, 4),
        (
            "12 11\n" + lines("{} {}\n", [(i, i + 1) for i in range(10)] + [(0, 5)]),
            "--header",
            {"skip": 1},
            11,
        ),
        ("1 2\n2 3\n1 3 4\n3 4\n", "line 3 .*--layout lists", {"layout": "lists"}, 5),
        ("a pp b\nb pp c\n", "line 1 .*--columns", {"columns": "1,3"}, 2),
        ("mon,a,b\ntue,b,c\nwed,c,a\n", "2 and 3 have more in common.*--columns", {"columns": (2, 3)}, 3),
        ("1 2 1\n2 3 0\n3 1 1\n3 4 0\n", "--weight 3", {"weight": 3}, 2),
        (lines("{} {} 5 6 7 8\n", NUMBERS), "--layout edges", {"layout": "edges"}, 4),
        ("a b 0,5\nb c 1,5\n", "--separator space", {"separator": "space"}, 2),
        ("0704.0001 0704.0002\n0704.0002 0704.0003\n", "--layout edges", {"layout": "edges"}, 2),
        (lines("{i}000 {} {}\n", [(i, (i + 1) % 20) for i in range(20)]), "2 and 3", {"columns": "2,3"}, 20),
        ("a:b\nb:c\n", "--separator", {"separator": ":"}, 2),
        ("é,b\nb,c\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}, 2),
        ("1\t2\n2\t3\n".encode("utf-16"), "--encoding", {"encoding": "utf-16"}, 2),
    ],
)
def test_an_ambiguous_file_names_the_option_that_settles_it(load, content, message, options, edges):
    with pytest.raises(InputError, match=message):
        load(content)
    assert load(content, **options).m == edges


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("source,target\na,b\nAcme, Inc.,b\n", {}, "line 3 has 3 cells"),
        ('source,target\na,b\n"b,c\nc,d\n', {}, "line 3 has a quotation mark"),
        ('source,target\n"a,b\nb",c\n', {}, "line 2 .* line end"),
        ("source,target\n1.23457E+17,5\n5,6\n", {}, "line 2 .* rounded"),
        ("a a\nb b\n", {}, "no edges, only self-loops"),
        ("<!DOCTYPE html>\n<title>Not found</title>\n", {}, "a web page"),
        ("*Vertices 3\n*Edges\n", {}, "no edges"),
        ("account,post\n", {}, "no edges"),
        ("a b\n", {"min_weight": 1}, "needs weights"),
        ("from,to,weight\na,b,2\nb,c,\n", {"min_weight": 1}, "'b', 'c' has none"),
        ("from,to,weight\na,b,2\nb,c,big\n", {"min_weight": 1}, "line 3, column 'weight', holds 'big'"),
        ("from,to\na,b\n", {"columns": "from,into"}, "one of 'from', 'to' .* got 'into'"),
        ("from,to\na,b\n", {"kind": "matrix"}, "cannot be read as a matrix"),
        ("a b\n", {"sheet": 1}, "--sheet.* does not apply"),
        ("a b\n", {"encoding": "hex"}, "must name an encoding"),
    ],
)
def test_refusals(load, content, options, message):
    with pytest.raises(InputError, match=message):
        load(content, **options)


def test_everything_dropped_is_counted(load):
    graph = load("source,target,weight\na,b,2\nb,a,1\na,a,1\nb,c,-1\nc,d,0\nsource,target,weight\ne,,\nTotal,,3\n")
    assert (graph.labels.tolist(), graph.m) == (list("abcde"), 2)
    assert (graph.reading.self_loops, graph.reading.repeats) == (1, 1)
    for phrase in (
        "1 self-loop was dropped",
        "1 entry was merged",
        "1 entry was dropped for a weight of 0",
        "1 entry was kept in spite of a negative weight",
        "1 row was dropped for repeating the header",
        "1 row was dropped for holding totals",
        "1 entry was taken as a vertex",
        "The weights of 4 entries were ignored",
        "Direction, if any, was ignored",
    ):
        assert phrase in said(graph)


def test_a_least_weight_drops_edges_and_keeps_vertices(load):
    graph = load("from;to;calls\na;b;1.200,5\nb;c;0,5\nc;a;3\nc;d;1\n", weight="Calls", min_weight=2)
    assert (graph.n, graph.m) == (4, 2)
    assert load("a b {'weight': 3}\nb c {'weight': np.float64(1.0)}\n", min_weight=2).m == 1


def test_one_name_in_two_spellings_is_one_vertex(load):
    assert load("Zo\u00eb,a\na,b\nb,Zoe\u0308\n").labels.tolist() == ["Zo\u00eb", "a", "b"]
    assert load("source,target\n1,2.0\n2,3.0\n3,1.0\n4,\n").labels.tolist() == list("1234")


def test_a_decimal_comma_between_blanks_is_no_separator(load):
    assert load("1 2 0,5\n2 3 1,5\n").labels.tolist() == list("123")


def test_hashtags_and_addresses_are_names(load):
    assert load("10.0.0.1,10.0.0.2\n10.0.0.2,10.0.0.3\n").m == 2
    assert load("# tags\n#a #b\n#b c\nc #a\n").labels.tolist() == ["#a", "#b", "c"]


def test_columns_that_share_no_label_are_a_table(load, contents):
    content = "account,post\nu1,p1\nu1,p2\nu2,p1\nu2,p1\nu3,\n,p3\n"
    table = load(content)
    assert contents(table) == (
        {"u1", "u2", "u3"},
        {"p1", "p2", "p3"},
        {("u1", "p1"), ("u1", "p2"), ("u2", "p1")},
    )
    assert table.reading.repeats == 1
    assert "two_mode=False (--one-mode)" in said(table)
    assert load(content, two_mode=False).n == 6


@pytest.mark.parametrize("content", ["a b\n", "a b\na c\na d\n", "a b\nc d\ne f\n", "a b\nc b\n"])
def test_an_edge_a_star_and_a_matching_are_graphs(load, content):
    assert isinstance(load(content), Graph)


def test_two_modes_may_use_the_same_ids(load, contents):
    content = "1 1\n1 2\n2 1\n"
    expected = ({"1", "2"}, {"1", "2"}, {("1", "1"), ("1", "2"), ("2", "1")})
    assert contents(load(content, two_mode=True)) == contents(load("% bip unweighted\n" + content)) == expected


IDS = st.integers(0, 12) | st.sampled_from([10**7, 2**31, 2**63 - 1, 2**63, 10**19, 2**64 + 1, "007", "07", "-1"])
ROWS = st.lists(st.tuples(IDS.map(str), IDS.map(str)), min_size=1, max_size=12).map(
    lambda pairs: [("3", "5"), ("5", "8"), *pairs]
)


@given(ROWS, st.randoms())
def test_labels_and_numbering_survive_any_row_order(load, contents, pairs, random):
    graph = load(lines("{} {}\n", pairs))
    labels = {label for pair in pairs for label in pair}
    assert contents(graph) == (labels, {frozenset(pair) for pair in pairs if pair[0] != pair[1]})
    shuffled = load("source,target\n" + lines("{},{}\n", random.sample(pairs, len(pairs))))
    assert shuffled.labels.tolist() == graph.labels.tolist()
    np.testing.assert_array_equal(shuffled.pairs, graph.pairs)


@given(
    st.lists(st.tuples(*[st.integers(0, 9) | st.just(2**40)] * 2), min_size=5, max_size=30),
    st.sampled_from([" ", "\t", ",", " ; "]),
    st.sampled_from(["\n", "\r\n", "\r", " \n\n"]),
    st.sampled_from([None, "1", "1.00", "10", "0.1", "2.5"]),
)
def test_the_fast_reader_agrees_with_the_general_one(load, contents, pairs, separator, end, weight):
    rows = [(3, 5), *pairs]
    content = end.join(separator.join(map(str, [*row, weight] if weight else row)) for row in rows)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(integers, "_PIECE", 16)
        patch.setattr("planted.io.tabular.grid.tokenise", None)
        fast = load(content, jobs=2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(text, "read_integers", lambda *_: None)
        general = load(content)
    assert contents(fast) == contents(general)
    assert fast.reading == general.reading
    assert isinstance(fast, Table) or fast.labels.tolist() == general.labels.tolist()


def test_an_odd_label_far_down_is_still_kept_apart(load):
    graph = load(lines("{} {}\n", [(i, i + 1) for i in range(500)]) + "007 7\n")
    assert (graph.n, graph.m) == (502, 501)


def test_a_time_of_zero_is_an_edge_and_a_weight_of_zero_is_none(load):
    rows = "".join(f"{i} {i + 1} {60 * i}\n" for i in range(20))
    assert load(rows).m == load(rows + "a 1 5\n").m - 1 == 20
    assert load("from to weight\n" + rows).m == 19


CELLS = st.text('ab ,;"\n#\u00a0', max_size=4)


@settings(max_examples=200)
@given(st.lists(st.lists(CELLS, min_size=1, max_size=4), max_size=6), st.sampled_from(",;\t"), st.booleans())
def test_the_tokeniser_reads_what_the_csv_module_writes(rows, separator, quote_all):
    expected, content = [], io.StringIO()
    writer = csv.writer(content, delimiter=separator, lineterminator="\n", quoting=int(quote_all))
    for row in rows:
        content.write('% a "remark\n' if row[0] == "a" else "")
        expected.append((content.getvalue().count("\n") + 1, [cell.strip() for cell in row]))
        writer.writerow(row)
    whole = content.getvalue().encode()
    for pieces in ([whole], whole.splitlines(keepends=True)):
        assert tokenise(pieces, Dialect(separator, "%")).rows() == [row for row in expected if any(row[1])]


@given(st.lists(st.text("ab1 ,\t", max_size=8), min_size=1, max_size=5), st.sampled_from(", \t"))
def test_plain_lines_are_split_as_the_tokeniser_would(lines, separator):
    dialect = Dialect(separator, "#")
    assert dialect.rows(lines) == tokenise(["\n".join([*lines, ""]).encode()], dialect).rows()


@pytest.mark.parametrize("line", ['5" disk,"b, c"', ' "5"" disk" , "b, c" '])
def test_a_quotation_mark_may_be_part_of_a_name(load, line):
    graph = load(f'source,target\n{line}\n"Al" Smith,5" disk\n')
    assert graph.labels.tolist() == ['"Al" Smith', '5" disk', "b, c"]


@pytest.mark.parametrize("row", ["{age},{sex}", "P{i},{sex}", "P{i},{age},{sex}"])
def test_subjects_with_measurements_are_not_taken_for_pairs(row, load):
    rows = [row.format(i=i, age=20 + i % 17, sex="mf"[i % 2]) + f",1.{i},{i}.5" for i in range(40)]
    header = ",".join(["first", "second", "third", "height", "income"][-2 - len(row.split(",")) :])
    content = "\n".join([header, *rows])
    with pytest.raises(InputError, match="--layout matrix"):
        load(content)
    assert len(load(content, layout="matrix").values) == 40
    assert load(content, columns="1,2", two_mode=True).columns >= 2
