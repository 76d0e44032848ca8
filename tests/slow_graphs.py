"""Obviously correct twins of the graph kernels. They share no code with the package."""

from itertools import combinations

import numpy as np
from hypothesis import strategies as st

AWKWARD_SIZES = [1, 2, 3, 31, 32, 33, 63, 64, 65, 127, 128, 129, 200]


def random_adjacency(n, q, seed):
    upper = np.triu(np.random.default_rng(seed).random((n, n)) < q, 1)
    return upper | upper.T


def with_hubs(n, seed):
    """A draw of the beta model, which is exactly uniform given its degrees."""
    rng = np.random.default_rng(seed)
    odds = np.outer(*[rng.lognormal(-0.8, 1, n)] * 2)
    upper = np.triu(rng.random((n, n)) < odds / (1 + odds), 1)
    return upper | upper.T


def adjacencies(sizes=AWKWARD_SIZES, densities=(0, 0.01, 0.1, 0.5, 0.9, 1)):
    return st.builds(random_adjacency, st.sampled_from(sizes), st.sampled_from(densities), st.integers(0, 999))


def triangles(a):
    a = a.astype(np.int64)
    return int(np.trace(a @ a @ a)) // 6


def signed_triangles(a, q, among=None):
    triples = combinations(range(len(a)) if among is None else among, 3)
    return sum((a[i, j] - q) * (a[j, k] - q) * (a[i, k] - q) for i, j, k in triples)


def vertex_triangles(b, w):
    return np.einsum("ij,j,jk,k,ki->i", b, w, b, w, b, optimize=True) / 2


def all_graphs(n):
    pairs = list(combinations(range(n), 2))
    for code in range(2 ** len(pairs)):
        a = np.zeros((n, n), bool)
        for bit, (i, j) in enumerate(pairs):
            a[i, j] = a[j, i] = code >> bit & 1
        yield a


def f1(found, truth):
    return 2 * len(set(found) & set(truth)) / (len(found) + len(truth))
