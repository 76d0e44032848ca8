"""Whether the listed groups can be trusted: false ones, lost ones, and how much the seed matters.

python benchmarks/graph_groups.py {nothing,second,blocks,several,rings,stability} [--draws 20] [--only TEXT]
"""

import argparse
import itertools
import random
import zlib

import graph_level
import numpy as np
import two_mode_level
from common import DATA, f1, network, to_igraph

import planted
from planted import models
from planted.models.graphs import implant


def results(model, draws):
    for seed in range(1000, 1000 + draws):
        sample = model.sample(rng=seed)
        yield sample, planted.detect(sample.data, rng=seed, jobs=1)


def nothing(draws, only):
    """The deep search on the calibration study's null draws. At this level evidence alone decides."""
    for name, draw, options in (*graph_level.settings(), *two_mode_level.settings()):
        if only in name and "test" not in options:
            streams = (np.random.default_rng([zlib.crc32(name.encode()), index]) for index in range(draws))
            found = [planted.detect(draw(rng), alpha=1e-6, rng=rng, jobs=1, **options).log10_evalue for rng in streams]
            yield name, f"largest log10 e in {draws}: {max(each for each in found if each is not None):.1f}"


def second(draws, only):
    for model in (
        models.PlantedClique(200, 14, 0.1),
        models.PlantedDense(1000, 200, 0.2, 0.05),
        models.PlantedDense(400, 240, 0.5, 0.08),
        models.PlantedDense(2000, 30, 0.5, 0.003),
        models.PlantedGeometry(120, 50, 3),
        models.PlantedGeometry(300, 200, 8),
        models.PlantedGeometry(500, 130, 2, 0.1),
        models.PlantedRing(300, 200, 30, 20, p=0.6, camouflage=1),
        models.PlantedRing(100, 100, 40, 30),
        models.TableGeometry(150, 120, 50, 45, 3),
    ):
        if only in str(model):
            counts = np.array([len(result.groups) for _, result in results(model, draws)])
            yield model, f"no group in {np.sum(counts == 0)} and a second in {np.sum(counts > 1)} of {draws}"


def blocks(draws, only):
    shapes = [(2, 0.6, 0.4), (2, 0.3, 0.03), (3, 0.9, 0.1), (5, 0.3, 0.05), (10, 0.5, 0.05), (20, 0.9, 0.3)]
    for model in (models.BlockModel(300, *shape, spread) for shape in shapes for spread in (1, 5)):
        if only in str(model):
            found = [result.groups for _, result in results(model, draws)]
            behind = sum(any(group.null == "fitted blocks" for group in groups) for groups in found)
            more = sum(len(groups) > model.blocks for groups in found)
            listed = np.median([len(groups) for groups in found])
            yield (
                model,
                f"median {listed:g} groups; more than the blocks in {more}, one behind them in {behind} of {draws}",
            )


def several(draws, only):
    for n, q, k, d in [(600, 0.5, 100, 8), (800, 0.1, 150, 4)]:
        right = 0
        for rng in map(np.random.default_rng, range(draws)):
            graph, truths = models.ErdosRenyi(n, q).sample(rng=rng).data, rng.permutation(n)[: 3 * k].reshape(3, k)
            for members in truths:
                graph = implant(graph, np.sort(members), models.Geometric(k, d, q).sample(rng=rng).data)
            groups = planted.detect(graph, rng=rng, jobs=1).groups
            right += len(groups) == 3 and all(max(f1(g.indices, truth) for g in groups) > 0.9 for truth in truths)
        yield f"Three spheres, n={n}, q={q}, d={d}, k={k}", f"those three and no more in {right} of {draws}"


def rings(draws, only):
    """A ring added to the flight routes, in both directions, as origins by destinations."""
    routes = planted.read(DATA / "spatial" / "openflights_edges.csv", two_mode=False)
    u, v = routes.pairs
    table, scores = planted.Table.from_pairs((routes.n, routes.n), np.r_[u, v], np.r_[v, u]), []
    for sample, result in results(models.HiddenRing(table, 35, 18), draws):
        truth = np.r_[sample.truth.members, routes.n + sample.truth.columns]
        scores.append([f1(np.r_[g.indices, np.add(g.column_indices, routes.n)], truth) for g in result.groups])
    places = [int(np.argmax(each)) + 1 for each in scores]
    yield "35 x 18 in the flight routes", f"lowest F1 {min(map(max, scores)):.2f}, at places {places}"


def stability(draws, only):
    """The mean adjusted Rand index between seeds. A vertex counts in its first group, and those in none together."""
    from sklearn.metrics import adjusted_rand_score

    def ours(graph, seed):
        labels = np.zeros(graph.n, int)
        for number, group in reversed(list(enumerate(planted.detect(graph, rng=seed, jobs=1).groups, 1))):
            labels[group.indices] = number
        return labels

    def leiden(graph, seed):
        random.seed(seed)
        return to_igraph(graph).community_leiden("modularity", n_iterations=-1).membership

    for name in ("USAir97.net", "football.gml", "bio-celegans.mtx", "email-Eu-core.txt.gz"):
        if only in name:
            runs = ([method(network(name), seed) for seed in range(draws)] for method in (ours, leiden))
            means = [np.mean([adjusted_rand_score(*two) for two in itertools.combinations(each, 2)]) for each in runs]
            yield name, "planted {:.2f}, Leiden {:.2f}".format(*means)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (nothing, second, blocks, several, rings, stability)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=list(studies))
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    for data, outcome in studies[given.study](given.draws, given.only):
        print(f"| {data} | {outcome} |", flush=True)
