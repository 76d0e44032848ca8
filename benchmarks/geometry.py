"""Whether the default run, told nothing, finds the geometry that is there and no other.

    python benchmarks/geometry.py STUDY [--draws 10] [--first 0] [--only PATTERN] [--sizes 500 5000] [--each]

The studies are whole, groups, matrices, none, real and coordinates. Draw i of a setting has a stream of its own.
"""

import argparse
import re
import zlib
from functools import partial

import numpy as np
from common import f1, network
from geometry_families import NO_GEOMETRY, OUTSIDE_THE_MODEL, WHOLE, agreement, on_sphere, real
from geometry_level import SPATIAL
from scipy.sparse.csgraph import shortest_path

import planted
from planted.models import PlantedGeometry, PlantedLatentGeometry


def outcomes(given, name, trial):
    """One row a draw, or None if the setting was not asked for."""
    if not re.search(given.only, name):
        return None
    rows = []
    for index in range(given.first, given.first + given.draws):
        result, *row = trial(np.random.default_rng([zlib.crc32(name.encode()), index]))
        rows.append(row)
        if given.each:
            first = [(len(g.members), g.kind, g.space, g.dimension, g.dimension_interval) for g in result.groups[:2]]
            print(" ", index, np.array(row, float).round(3), len(result.groups), first, result.shapes, flush=True)
    return np.array(rows, float)


def header(*names):
    print(f"\n| {' | '.join(names)} |\n|---|{'---:|' * (len(names) - 1)}")


def whole(given):
    def trial(family, n, rng):
        graph, points, intrinsic = family(n, rng)
        result = planted.detect(graph, rng=rng, jobs=1)
        if not (result.groups and (first := result.groups[0]).whole and first.positions):
            return result, False, 0
        right = len(result.groups) == 1 and first.intrinsic_dimension == intrinsic
        return result, right, agreement(np.array(first.positions), points[first.indices])

    header("Family", "One shape, right dimension", "Correlation, median", "Least")
    for n in given.sizes:
        for name, family in (WHOLE | OUTSIDE_THE_MODEL).items():
            if (rows := outcomes(given, name := f"{name}, n={n}", partial(trial, family, n))) is not None:
                right, correlations = rows.T
                cells = f"{right.sum():.0f} of {len(rows)} | {np.median(correlations):.3f} | {correlations.min():.3f}"
                print(f"| {name} | {cells} |", flush=True)


def _hidden(given, settings, **options):
    def trial(draw, rng):
        data, members, d = draw(rng)
        result = planted.detect(data, rng=rng, jobs=1, **options)
        if not result.groups:
            return result, False, 0, False
        low, high = (first := result.groups[0]).dimension_interval or (0, 0)
        return result, first.kind == "geometric", f1(first.indices, members), low <= d <= high

    header("Setting", "First group geometric", "F1, median", "Interval covers d")
    for name, draw in settings.items():
        if (rows := outcomes(given, name, partial(trial, draw))) is not None:
            geometric, scores, covered = rows.T
            cells = f"{geometric.sum():.0f} of {len(rows)} | {np.median(scores):.2f} | {covered.sum():.0f}"
            print(f"| {name} | {cells} |", flush=True)


def groups(given):
    def draw(model, rng):
        sample = model.sample(rng=rng)
        return sample.data, sample.truth.members, model.d

    models = {
        f"120 in G(600, {q}), d={d}, a fifth redrawn": PlantedLatentGeometry(600, 120, d, q, noise=0.2)
        for q in (0.2, 0.5)
        for d in (2, 3, 4)
    }
    models["120 in G(600, 0.3), a soft square"] = PlantedLatentGeometry(600, 120, 2, 0.3, flat=True, beta=3)
    models["150 in G(3000, 0.01) at density 0.15, d=3"] = PlantedLatentGeometry(3000, 150, 3, 0.01, 0.15, noise=0.2)
    models["500 in G(3000, 0.002) at density 0.03, a square"] = PlantedLatentGeometry(3000, 500, 2, 0.002, 0.03, True)
    for d, k in ((2, 60), (8, 90), (32, 130), (128, 200)):
        models[f"{k} in G(1000, 0.5), d={d}, no noise"] = PlantedGeometry(1000, k, d, 0.5)
    _hidden(given, {name: partial(draw, model) for name, model in models.items()})


def matrices(given):
    def draw(d, redrawn, added, rng, n=600, k=120):
        """Inner products of unit variance among standard normal cells, with noise `added` or some cells `redrawn`."""
        values, members, points = rng.standard_normal((n, n)), rng.choice(n, k, replace=False), on_sphere(k, d, rng)
        noise = values[np.ix_(members, members)]
        signal = np.sqrt((1 - added) * d) * points @ points.T + np.sqrt(added) * noise
        values[np.ix_(members, members)] = np.where(rng.random((k, k)) < redrawn, noise, signal)
        return np.triu(values, 1) + np.triu(values, 1).T, members, d

    settings = {f"d={d}, a fifth of the cells redrawn": partial(draw, d, 0.2, 0) for d in (2, 3, 4)}
    settings |= {f"d={d}, half of the variance is noise": partial(draw, d, 0, 0.5) for d in (2, 3, 4)}
    _hidden(given, settings, test="geometry")


def none(given):
    def trial(draw, options, rng):
        result = planted.detect(draw(rng), rng=rng, jobs=1, **options)
        return result, any(group.kind == "geometric" for group in result.groups)

    def flat_blocks(rng, n=400):
        labels, noise = np.minimum(rng.permutation(n) // 24, 5), np.triu(rng.standard_normal((n, n)), 1)
        return noise + noise.T + 1.5 * ((labels[:, None] == labels) & (labels < 5) & ~np.eye(n, dtype=bool))

    settings = {name: (draw, {}) for name, draw in NO_GEOMETRY.items()}
    settings["A matrix with 5 raised blocks of 24"] = flat_blocks, {"test": "geometry"}
    settings["College football, by seed"] = lambda _: network("football.gml"), {}
    header("Data", "A geometric group")
    for name, setting in settings.items():
        if (rows := outcomes(given, name, partial(trial, *setting))) is not None:
            print(f"| {name} | {rows.sum():.0f} of {len(rows)} |", flush=True)


def coordinates(given):
    """The level is in `calibration.py geometry`."""

    def trial(family, k, chance, rng, n=1000):
        graph, points, _ = family(n, rng)
        members = rng.choice(n, k, replace=False)
        added = members[np.array(np.triu_indices(k, 1))][:, rng.random(k * (k - 1) // 2) < chance]
        data = planted.Graph.from_edges(n, *np.hstack((graph.pairs, added)))
        result = planted.detect(data, coordinates=points, rng=rng, jobs=1)
        score = f1(result.groups[0].indices, members) if result.groups else 0
        return result, result.detected, score, len(result.groups) > 1

    header("Added to 1,000 vertices", "Found", "F1, median", "Further groups")
    for k, chance in ((6, 1), (25, 1), (15, 0.4), (50, 0.12)):
        for name, family in SPATIAL.items():
            name = f"{k} joined at {chance}, in {name}"
            if (rows := outcomes(given, name, partial(trial, family, k, chance))) is not None:
                found, scores, further = rows.T
                print(f"| {name} | {found.sum():.0f} of {len(rows)} | {np.median(scores):.2f} | {further.sum():.0f} |")


def _scaled_paths(graph):
    """Classical scaling of all path lengths, in two dimensions."""
    from scipy.sparse.linalg import eigsh

    squares = shortest_path(graph.to_scipy(), unweighted=True) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    values, vectors = eigsh(-squares, 2, which="LA")
    return vectors * np.sqrt(values)


def real_places(given):
    header("Network", "Chosen", "Correlation, median", "Least", "Scaling of path lengths")
    for name in filter(re.compile(given.only).search, ("openflights", "minnesota")):
        graph, points, _ = real(name)
        fits = [planted.embed(graph, rng=seed, jobs=1) for seed in range(given.first, given.first + given.draws)]
        found = [agreement(fit.positions, points) for fit in fits]
        chosen = ", ".join(sorted({f"{fit.geometry.space.words} ({fit.best})" for fit in fits}))
        cells = f"{np.median(found):.3f} | {min(found):.3f} | {agreement(_scaled_paths(graph), points):.3f}"
        print(f"| {name} | {chosen} | {cells} |", flush=True)


def main():
    studies = {"whole": whole, "groups": groups, "matrices": matrices, "none": none, "real": real_places}
    studies["coordinates"] = coordinates
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="+", choices=studies)
    parser.add_argument("--draws", type=int, default=10)
    parser.add_argument("--first", type=int, default=0, help="the number of the first draw")
    parser.add_argument("--only", default="", help="a regular expression for the settings' names")
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 5000], help="vertices of the whole networks")
    parser.add_argument("--each", action="store_true", help="print every draw")
    given = parser.parse_args()
    for study in given.studies:
        studies[study](given)


if __name__ == "__main__":
    main()
