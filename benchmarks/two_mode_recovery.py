"""Rings added to real tables: the median F1, over rows and columns, of each method's closest group.

    python benchmarks/two_mode_recovery.py [--draws 5] [--only TEXT]

Peeling is Charikar's greedy densest subgraph, plain and with Fraudar's column weights (Hooi et al., 2016),
repeated on what is left for 20 groups. Leiden is igraph's, for modularity, and is
credited with the closest of all its communities at any of four resolutions.
"""

import argparse
import heapq
import random

import numba
import numpy as np
from common import f1, to_igraph
from two_mode_level import CITATIONS, EMAIL, real_table

import planted
from planted.models import HiddenRing

PEELED = 20


@numba.njit
def _densest(offsets, indices, weights):
    n = len(offsets) - 1
    load = np.zeros(n)
    for v in range(n):
        load[v] = weights[offsets[v] : offsets[v + 1]].sum()
    heap = [(load[each], each) for each in range(n)]
    heapq.heapify(heap)
    gone, total, best, cut, left = np.zeros(n, np.int64), load.sum() / 2, 0.0, n, n
    while left:
        v = heapq.heappop(heap)[1]
        if gone[v]:
            continue
        if total / left > best:
            best, cut = total / left, left
        gone[v], total, left = left, total - load[v], left - 1
        for at in range(offsets[v], offsets[v + 1]):
            u = np.int64(indices[at])
            if not gone[u]:
                load[u] -= weights[at]
                heapq.heappush(heap, (load[u], u))
    return gone <= cut


def peeling(table, weighted):
    graph = table.graph
    offsets, heads = graph.csr
    tails = np.repeat(np.arange(graph.n), graph.degrees)
    weights = 1 / np.log(graph.degrees[np.maximum(tails, heads)] + 5) if weighted else np.ones(len(heads))
    for _ in range(PEELED):
        inside = _densest(offsets, heads, weights)
        weights[inside[tails] & inside[heads]] = 0
        yield np.flatnonzero(inside)


def leiden(table):
    graph = to_igraph(table.graph)
    for resolution in (1, 4, 16, 64):
        yield from graph.community_leiden("modularity", resolution=resolution)


def ours(table, seed):
    for group in planted.detect(table, rng=seed, jobs=1).groups:
        yield np.r_[group.indices, np.add(group.column_indices, table.rows)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=5)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    random.seed(0)
    print("| Table | Ring | planted (lowest) | Its places | Peeling | Fraudar's weights | Leiden |")
    print("|---|---|---:|---|---:|---:|---:|")
    for name, k, width in ((EMAIL, 40, 15), (CITATIONS, 30, 20)):
        for p, camouflage in ((1, 0), (0.5, 1)) * (given.only in name):
            model, scores, places = HiddenRing(real_table(name), k, width, p, camouflage), [], []
            for seed in range(100, 100 + given.draws):
                sample = model.sample(rng=seed)
                table = sample.data
                truth = np.r_[sample.truth.members, sample.truth.columns + table.rows]
                methods = ours(table, seed), peeling(table, False), peeling(table, True), leiden(table)
                each = [[f1(group, truth) for group in groups] or [0] for groups in methods]
                scores.append([max(groups) for groups in each])
                places += [np.argmax(each[0]) + 1] * (max(each[0]) > 0.5)
            best, *peers = (f"{value:.2f}" for value in np.median(scores, axis=0))
            ring = f"{k} x {width}, " + ("half, camouflaged" if camouflage else "complete")
            cells = [f"{best} ({min(scores)[0]:.2f})", ", ".join(map(str, sorted(places))), *peers]
            print(f"| {name.split('.')[0]} | {ring} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
