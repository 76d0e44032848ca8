"""`embed` beside its peers, in one run on one thread, and the geometry's share of the default run.

    python benchmarks/geometry_speed.py mercator PROGRAM [PATTERN]
    python benchmarks/geometry_speed.py spectral | million | share

PROGRAM is D-Mercator's `mercator`, built from github.com/networkgeometry/d-mercator. It needs a connected network.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import best_time, network
from geometry_families import OUTSIDE_THE_MODEL, WHOLE, Placed, agreement, latent, real
from scipy.sparse.csgraph import connected_components

import planted
from planted.groups import kinds, whole
from planted.shapes.describe import describe
from planted.shapes.held_out import area_under_curve, split


def timed(function):
    start = time.perf_counter()
    return function(), time.perf_counter() - start


def connected(placed):
    pieces = connected_components(placed.graph.to_scipy())[1]
    kept = np.flatnonzero(pieces == np.bincount(pieces).argmax())
    return Placed(placed.graph.subgraph(kept), placed.points[kept], placed.intrinsic)


def _by_mercator(program, graph, intrinsic):
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "net.edge"), np.column_stack(graph.pairs), "%d")
        command = [Path(program).resolve(), "-q", "-s", "1", "-d", str(intrinsic), "net.edge"]
        subprocess.run(command, cwd=folder, env=os.environ | {"OMP_NUM_THREADS": "1"}, check=True, capture_output=True)
        rows = np.loadtxt(Path(folder, "net.inf_coord"))
    rows = rows[rows[:, 0].argsort()]
    points = np.c_[np.cos(rows[:, 2]), np.sin(rows[:, 2])] if intrinsic == 1 else rows[:, 3:]
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def mercator(program, pattern=""):
    model = partial(latent, rng=0, beta=2.5, gamma=2.7)
    cases = {"S¹, n=1000": partial(model, 1000, d=2), "S², n=500": partial(model, 500, d=3)}
    cases["openflights"] = partial(real, "openflights")
    print("| Network | Correlation | D-Mercator's | Seconds | D-Mercator's | Times as fast |\n|---|" + "---:|" * 5)
    for name in filter(re.compile(pattern).search, cases):
        graph, points, intrinsic = connected(cases[name]())
        embed = partial(planted.embed, graph, space="sphere", dimension=intrinsic + 1, rng=0, jobs=1)
        ours, seconds = embed().positions, best_time(embed, warm=False)
        theirs, longer = timed(partial(_by_mercator, program, graph, intrinsic))
        cells = f"{agreement(ours, points):.3f} | {agreement(theirs, points):.3f} | {seconds:.2f} | {longer:.0f}"
        print(f"| {name} | {cells} | {longer / seconds:.0f} |", flush=True)


def spectral():
    """The same hidden edges for all. The peers get as many coordinates as `embed` chose, and their better score."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.manifold import spectral_embedding

    families = WHOLE | OUTSIDE_THE_MODEL
    names = "Square", "Soft cube", "S¹, power law", "S³, power law", "Watts-Strogatz at 0.1", "Hyperbolic disc"
    cases = {name: families[name](1000, np.random.default_rng(0)).graph for name in names}
    cases |= {name: real(name).graph for name in ("openflights", "minnesota")}
    cases |= {name: network(name) for name in ("email-Eu-core.txt.gz", "polblogs.gml", "ca-GrQc.txt")}
    print("| Network | Coordinates | `embed` | Laplacian eigenmaps | Adjacency spectral |\n|---|" + "---:|" * 4)
    for name, graph in cases.items():
        seen, hidden, absent = split(graph, 0, np.random.default_rng(0))
        fit, adjacency = planted.embed(seen, rng=0, jobs=1), seen.to_scipy().astype(float)
        adjacency.indices, adjacency.indptr = adjacency.indices.astype(np.int32), adjacency.indptr.astype(np.int32)
        scores = [area_under_curve(fit.probability(*hidden), fit.probability(*absent))]
        modes = spectral_embedding(adjacency, n_components=fit.dimension, eigen_solver="lobpcg", random_state=0)
        svd = TruncatedSVD(fit.dimension, algorithm="arpack", random_state=0).fit(adjacency)
        for x in (modes, svd.components_.T * np.sqrt(svd.singular_values_)):
            products = (np.sum(x[u] * x[v], axis=1) for u, v in (hidden, absent))
            nearness = (-np.linalg.norm(x[u] - x[v], axis=1) for u, v in (hidden, absent))
            scores.append(max(area_under_curve(*products), area_under_curve(*nearness)))
        print(f"| {name} | {fit.dimension} | {' | '.join(f'{score:.3f}' for score in scores)} |", flush=True)


def million(pattern=""):
    """On every core, told nothing."""
    cases = {"S², power law": {"d": 3, "beta": 2.5, "gamma": 2.7}, "Square": {"d": 2, "flat": True}}
    planted.embed(latent(300, 0, 3).graph, rng=0)
    for name in filter(re.compile(pattern).search, cases):
        graph, points, _ = latent(125_000, 0, **cases[name])
        fit, seconds = timed(partial(planted.embed, graph, rng=0))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
        found = f"{fit.geometry.space.words}, correlation {agreement(fit.positions, points):.3f}"
        print(f"{name}, {graph.m:,} edges: {seconds:.0f} s, {peak:.1f} GB, {found}", flush=True)


def share():
    """On every core. Other work may go on beside a comparison."""
    spans = []

    def watched(*arguments, **options):
        found, seconds = timed(partial(describe, *arguments, **options))
        spans.append(seconds)
        return found

    names = ["football.gml", "USAir97.net", "out.opsahl-powergrid", "yeast.gexf", "ca-GrQc.txt", "email-Eu-core.txt.gz"]
    names += ["polblogs.gml", "../spatial/openflights_edges.csv", "cit-HepTh.txt.gz"]
    cases = {Path(name).name: network(name) for name in names}
    cases["100 in G(1000, 0.5), d=8"] = planted.models.PlantedGeometry(1000, 100, 8).sample(rng=0).data
    planted.detect(cases["USAir97.net"], rng=0)
    print("| Network | Edges | Default run, s | Comparing descriptions, s |\n|---|---:|---:|---:|")
    with patch.object(whole, "describe", watched), patch.object(kinds, "describe", watched):
        for name, graph in cases.items():
            spans.clear()
            seconds = timed(partial(planted.detect, graph, rng=0))[1]
            print(f"| {name} | {graph.m:,} | {seconds:.2f} | {sum(spans):.2f} |", flush=True)


if __name__ == "__main__":
    {study.__name__: study for study in (mercator, spectral, million, share)}[sys.argv[1]](*sys.argv[2:])
