"""Bad bytes get a message, never another exception. PLANTED_FUZZ sets the number of tries for each sample."""

import io
import os
import random

import networkx as nx
import pytest

from planted import Array, Graph, InputError, Table, read


def saved(write):
    buffer = io.BytesIO()
    write(nx.path_graph("abcd"), buffer)
    return buffer.getvalue()


SAMPLES = {
    "integers": b"# from\tto\n1\t2\n2\t3\n3\t1\n3\t40\n",
    "weights": b"% sym\n1 2 1.5\n2 3 1\n3 1 2\n3 4 1\n",
    "names": b'Title;;\nsource;target;weight\n"a;b";c;0,5\nc;d;1\nd;;\n',
    "table": b"user,post\nu1,p1\nu1,p2\nu2,p1\n",
    "adjacency": b",a,b,c,d\na,0,1,1,0\nb,1,0,1,0\nc,1,1,0,1\nd,0,0,1,0\n",
    "matrix": b"1.5 -2 3e2\n4 NA 6\n7 8 9.5\n",
    "pajek": b'*Vertices 4 2\n1 "a b"\n2 c\n*Edges\n1 3 2\n*Arcslist\n2 3 4\n*Matrix\n0 1\n1 0\n',
    "dimacs": b"c note\np edge 4 3\ne 1 2\ne 2 3\ne 3 4\n",
    "mtx": b"%%MatrixMarket matrix coordinate real symmetric\n4 4 2\n2 1 1.5\n3 2 1\n",
    "dense mtx": b"%%MatrixMarket matrix array real symmetric\n2 2\n1.5\n-2\n3\n",
    "gml": saved(nx.write_gml),
    "graphml": saved(nx.write_graphml),
    "gexf": saved(nx.write_gexf),
}
PIECES = [
    *(bytes([byte]) for byte in b'\0\t\n\r "#%*,-.01;<>[]{}|\xff\x1c\x0c'),
    *(text.encode() for text in ("\u00a0", "\u2028", "\u00b2", "\u0663", "\ufeff", "nan", "inf", "1e999", "&#0;")),
    b"9" * 25,
    b"9" * 5000,
]
OPTIONS = [{}] * 8 + [
    {"kind": "graph"},
    {"kind": "matrix"},
    {"two_mode": True},
    {"two_mode": False},
    {"min_weight": 1},
    {"header": True},
    {"header": False},
    {"row_labels": True},
    {"columns": "2,1"},
    {"layout": "edges"},
    {"layout": "lists"},
    {"skip": 1},
]


def damage(raw, rng):
    for _ in range(rng.choice([1, 1, 2, 4, 9])):
        start, other = rng.randrange(len(raw) + 1), rng.randrange(len(raw) + 1)
        insert = rng.choice([b"", rng.choice(PIECES), rng.choice(PIECES), raw[other : other + rng.randrange(12)]])
        raw = raw[:start] + insert + raw[start + rng.choice([0, 0, 1, 1, 2, 6, 99]) :]
    return raw


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_files(name):
    rng = random.Random(name)
    for _ in range(int(os.environ.get("PLANTED_FUZZ", "150"))):
        raw, options = damage(SAMPLES[name], rng), rng.choice(OPTIONS)
        try:
            assert isinstance(read(io.BytesIO(raw), **options), Graph | Table | Array)
        except InputError as error:
            message = str(error)
        except BaseException as error:
            error.add_note(f"reading {raw[:400]!r} with {options}")
            raise
        else:
            continue
        assert message.isprintable(), raw


@pytest.mark.parametrize("start", [b"", b"1 2\n", b"graph [", b"*Vertices 2\n", b"%%MatrixMarket", b"<"])
def test_long_runs_do_not_hang_a_pattern(start):
    for piece in (b" ", b"{ ", b'"', b" #", b"%", b"a[", b"<a", b"1."):
        with pytest.raises(InputError):
            read(io.BytesIO(start + piece * 100_000 + b"x #"), min_weight=1)
