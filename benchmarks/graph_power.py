"""Power and recovery of the default run on networks, told nothing, beside other ways to find a group.

    python benchmarks/graph_power.py {geometry,faint,others} [--draws 40] [--only TEXT] [--effort X]

In a random background the run stops at its first group, which changes neither that group nor the verdict. The peers
give no verdict, so they are compared by F1 alone, and are favoured: each score is cut at the true size, from whichever
end is better, and Leiden is credited with its best community.
"""

import argparse
import random

import numpy as np
from common import DATA, f1, network, to_igraph
from scipy.sparse.linalg import eigsh

import planted
from planted.models import HiddenGeometry, PlantedClique, PlantedDense, PlantedGeometry


def spheres(*cells):
    return {f"n={n}, q={q}, d={d}, k={k}": PlantedGeometry(n, k, d, q) for n, q, d, k in cells}


def geometry():
    found = spheres(*((1000, 0.5, d, k) for d, k in [(2, 42), (8, 64), (32, 96), (128, 148)]), (1000, 0.1, 8, 88))
    return found | {"Clique of 22, n=1000, q=0.5": PlantedClique(1000, 22)}


def faint():
    return spheres(*((1000, 0.5, d, k) for d, k in [(2, 34), (8, 54), (32, 84), (128, 136)]))


def others():
    found = spheres((300, 0.3, 4, 40), (600, 0.8, 4, 70), (1000, 0.1, 8, 100), (2000, 0.5, 8, 100))
    found |= spheres((3000, 0.02, 3, 300), (1000, 0.5, 8, 700))
    found["Density 0.75 among 48, n=1000, q=0.5"] = PlantedDense(1000, 48, 0.75)
    found["Density 0.2 among 40, n=5000, q=0.002"] = PlantedDense(5000, 40, 0.2, 0.002)
    if DATA.is_dir():
        email = network("email-Eu-core.txt.gz")
        found["On email-Eu-core's degrees, d=4, k=150"] = HiddenGeometry(email, 150, 4, redraw=True)
        found["In email-Eu-core itself, d=2, k=200"] = HiddenGeometry(email, 200, 2)
    return found


def peers(graph, truth, d):
    """The F1 of Leiden, k-core, local clustering and spectral scores."""
    other, k = to_igraph(graph), len(truth)
    degrees = np.maximum(graph.degrees, 1.0)
    expected = np.outer(degrees, degrees)
    residual = (graph.to_scipy().toarray() - expected / degrees.sum()) / np.sqrt(expected)
    vectors = eigsh(residual, min(d, 32), which="LA", v0=np.ones(graph.n), tol=1e-3)[1]
    scores = other.coreness(), other.transitivity_local_undirected(mode="zero"), (vectors**2).sum(axis=1)
    cuts = [max(f1(order[:k], truth), f1(order[-k:], truth)) for order in map(np.argsort, scores)]
    return [max(f1(community, truth) for community in other.community_leiden("modularity")), *cuts]


def row(model, draws, effort):
    rows, rivals, most = [], [], None if isinstance(model, HiddenGeometry) else 1
    for seed in range(1000, 1000 + draws):
        sample = model.sample(rng=seed)
        truth, result = (
            sample.truth.members,
            planted.detect(sample.data, max_groups=most, effort=effort, rng=seed, jobs=1),
        )
        score = max((f1(group.indices, truth) for group in result.groups), default=0)
        rows.append([result.detected, result.log10_evalue >= 6, score])
        if len(rivals) < 3:
            random.seed(seed)
            rivals.append(peers(sample.data, truth, getattr(model, "d", 1)))
    found, certified, scores = np.array(rows).T
    best_peer = np.median(rivals, axis=0).max()
    return f"{found.sum():.0f} of {draws} | {certified.sum():.0f} | {np.median(scores):.2f} | {best_peer:.2f}"


if __name__ == "__main__":
    studies = {study.__name__: study for study in (geometry, faint, others)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=list(studies))
    parser.add_argument("--draws", type=int, default=40)
    parser.add_argument("--only", default="")
    parser.add_argument("--effort", type=float)
    given = parser.parse_args()
    print("| Model | Found | Certified | Median F1 | Best peer's F1 |\n|---|---:|---:|---:|---:|")
    for name, model in studies[given.study]().items():
        if given.only in name:
            print(f"| {name} | {row(model, given.draws, given.effort)} |", flush=True)
