"""From a file of 10 million edges to a triangle verdict, as whole processes, beside igraph.

The graph has a million vertices and power-law degrees. Its lines are in random order, and some are
repeats or self-loops. With structure, a tenth of them lie within circles of 20. Both
programs must report the same triangles.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

EDGES = 10_000_000

# igraph's fastest reader, which takes ids as vertex numbers and keeps no labels. Its transitivity counts
# the triangles without listing them.
IGRAPH = """
import sys, igraph
graph = igraph.Graph.Read_Edgelist(sys.argv[1], directed=False)
graph.simplify()
wedges = sum(d * (d - 1) // 2 for d in graph.degree())
print(round(graph.transitivity_undirected() * wedges / 3))
"""


def write_edges(path: Path, edges: int, *, circles: bool) -> None:
    rng = np.random.default_rng(0)
    n = edges // 10
    ranks = (n * rng.random((2, edges)) ** 2).astype(np.int64)  # Degrees fall off with exponent 3.
    if circles:
        ranks[1, ::10] = ranks[0, ::10] // 20 * 20 + rng.integers(20, size=edges // 10)
    u, v = rng.permutation(n)[ranks]
    pl.DataFrame({"u": u, "v": v}).write_csv(path, separator=" ", include_header=False)


def timed(command: list[str]) -> tuple[float, str]:
    start = time.perf_counter()
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return time.perf_counter() - start, output


def rows():
    planted = str(Path(sys.executable).with_name("planted"))
    for circles in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "edges.txt"
            command = [planted, "detect", str(path), "--test", "triangles", "--seed", "0", "--json"]
            write_edges(path, EDGES // 20, circles=circles)
            timed(command)  # Compiles the kernels, if they are not cached.
            write_edges(path, EDGES, circles=circles)
            ours, output = timed(command)
            peer, count = timed([sys.executable, "-c", IGRAPH, str(path)])
        verdict = json.loads(output)
        if (verdict["input"]["triangles"], verdict["detected"]) != (int(count), circles):
            raise AssertionError("planted and igraph count different triangles, or the verdict is wrong")
        yield (
            f"File of 10 million edges to triangle verdict, {'with' if circles else 'no'} structure",
            "igraph",
            ours,
            peer,
        )


def times():
    planted = str(Path(sys.executable).with_name("planted"))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "names.csv"
        pairs = np.random.default_rng(0).integers(100, size=(500, 2))
        path.write_text("source,target\n" + "".join(f"user {u},user {v}\n" for u, v in pairs))
        seconds = min(timed([planted, "detect", str(path), "--seed", "0"])[0] for _ in range(3))
    yield "Default run on a CSV file of 500 edges, whole process, warm", seconds
