"""Power and recovery of the default run on networks, told nothing, beside other ways to find a group.

    python benchmarks/graph_power.py {geometry,others,counts} [--draws 30] [--only TEXT]

The peers give no verdict, so they are compared by F1 alone, and are favoured: each score is cut at the true
size, from whichever end is better, and Leiden is credited with its best community.
"""

import argparse
import random

import numpy as np
from common import DATA, f1, network, to_igraph
from scipy.sparse.linalg import eigsh

import planted
from planted.models import BlockModel, ErdosRenyi, Geometric, HiddenGeometry, PlantedClique, PlantedGeometry
from planted.models.graphs import implant


def geometry():
    cells = [(2, 50), (8, 78), (8, 80), (32, 112), (128, 160), (2, 42), (8, 64), (32, 96), (128, 144)]
    return {f"n=1000, q=0.5, d={d}, k={k}": PlantedGeometry(1000, k, d) for d, k in cells}


def others():
    cells = [(1000, 0.1, 8, 100), (300, 0.3, 4, 45), (600, 0.8, 4, 75), (3000, 0.02, 3, 300)]
    cells += [(1000, 0.5, 8, k) for k in (300, 700, 1000)]
    found = {f"n={n}, q={q}, d={d}, k={k}": PlantedGeometry(n, k, d, q) for n, q, d, k in cells}
    found["Clique of 30, n=1000, q=0.5"] = PlantedClique(1000, 30)
    if DATA.is_dir():
        email = network("email-Eu-core.txt.gz")
        found["On email-Eu-core's degrees, d=4, k=150"] = HiddenGeometry(email, 150, 4, redraw=True)
        found["In email-Eu-core itself, d=2, k=200"] = HiddenGeometry(email, 200, 2)
    return found


def peers(graph, truth, d):
    """The F1 of Leiden, k-core, local clustering and spectral scores."""
    other, k = to_igraph(graph), len(truth)
    degrees = np.maximum(graph.degrees, 1.0)
    residual = (graph.to_scipy().toarray() - np.outer(degrees, degrees) / degrees.sum()) / np.sqrt(
        np.outer(degrees, degrees)
    )
    vectors = eigsh(residual, min(d, 32), which="LA", v0=np.ones(graph.n), tol=1e-3)[1]
    scores = other.coreness(), other.transitivity_local_undirected(mode="zero"), (vectors**2).sum(axis=1)
    cuts = [max(f1(order[:k], truth), f1(order[-k:], truth)) for order in map(np.argsort, scores)]
    return [max(f1(community, truth) for community in other.community_leiden("modularity")), *cuts]


def recovery(models, draws):
    print(
        "| Model | Found | Median F1 | d within 20% | Interval covers d | A second group "
        "| Triangle test | Leiden | k-core | Clustering | Spectral |"
    )
    print("|---" + "|---:" * 10 + "|")
    for name, model in models.items():
        d, rows, rivals = getattr(model, "d", None), [], []
        for seed in range(1000, 1000 + draws):
            sample = model.sample(rng=seed)
            truth, result = sample.truth.members, planted.detect(sample.data, rng=seed, jobs=1)
            best = max(result.groups, key=lambda group: f1(group.indices, truth), default=None)
            low, high = (best and best.dimension_interval) or (0, 0)
            close = bool(d and best and best.dimension and abs(best.dimension - d) <= 0.2 * d)
            score = f1(best.indices, truth) if best else 0
            rows.append([result.detected, score, close, bool(d and low <= d <= high), len(result.groups) > 1])
            if len(rivals) < 5:
                random.seed(seed)
                rivals.append(peers(sample.data, truth, d or 1))
        found, scores, close, covers, second = np.array(rows).T
        null = "density" if hasattr(model, "q") else "degrees"
        trials = 400 if null == "density" else draws
        samples = (model.sample(rng=seed).data for seed in range(trials))
        alone = sum(planted.detect(data, test="triangles", null=null, rng=0, jobs=1).detected for data in samples)
        cells = [f"{found.sum():.0f} of {draws}", f"{np.median(scores):.2f}"]
        cells += [f"{column.sum():.0f}" if d else "" for column in (close, covers)]
        cells += [
            f"{second.sum():.0f}",
            f"{alone / trials:.2f}",
            *(f"{x:.2f}" for x in np.median(rivals, axis=0)),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


def counts(draws, only):
    print("| Model | Outcome | Draws |\n|---|---|---:|")

    def show(name, outcome, results, holds):
        if only not in name:
            return
        marks = [holds(planted.detect(data, rng=seed, jobs=1)) for seed, data in enumerate(results)]
        print(f"| {name} | {outcome} | {sum(marks)} of {len(marks)} |", flush=True)

    def three(n, q, k, d, seed):
        rng = np.random.default_rng(seed)
        graph = ErdosRenyi(n, q).sample(rng=rng).data
        for members in rng.permutation(n)[: 3 * k].reshape(3, k):
            graph = implant(graph, np.sort(members), Geometric(k, d, q).sample(rng=rng).data)
        return graph

    for n, q, k, d in [(600, 0.5, 100, 8), (800, 0.1, 150, 4)]:
        name = f"Three groups, n={n}, q={q}, d={d}, k={k}"
        graphs = (three(n, q, k, d, seed) for seed in range(draws))
        show(name, "three geometric groups", graphs, lambda r: [g.kind for g in r.groups] == ["geometric"] * 3)
    graphs = (PlantedGeometry(120, 50, 3).sample(rng=seed).data for seed in range(10 * draws))
    show("One group, n=120, q=0.5, d=3, k=50", "a second group", graphs, lambda r: len(r.groups) > 1)
    shapes = [
        (2, 0.6, 0.4),
        (2, 0.9, 0.1),
        (3, 0.9, 0.1),
        (5, 0.3, 0.05),
        (10, 0.5, 0.05),
        (20, 0.5, 0.02),
        (20, 0.9, 0.3),
    ]
    for spread in (1, 5):
        models = [BlockModel(400, *shape, spread) for shape in shapes for _ in range(max(draws // 3, 1))]
        graphs = (model.sample(rng=seed).data for seed, model in enumerate(models, 1000))
        name = f"2 to 20 blocks, n=400, vertex weights spread {spread}-fold"
        show(name, "a geometric group", graphs, lambda r: any(g.kind == "geometric" for g in r.groups))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=["geometry", "others", "counts"])
    parser.add_argument("--draws", type=int, default=30)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    if given.study == "counts":
        counts(given.draws, given.only)
    else:
        models = geometry() if given.study == "geometry" else others()
        recovery({name: model for name, model in models.items() if given.only in name}, given.draws)
