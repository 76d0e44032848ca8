"""The likelihood ratio of planted geometry, its second moment, and the risks that follow."""

import math
from functools import lru_cache
from itertools import chain, combinations, islice

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from planted.errors import InputError, real_number, whole_number
from planted.theory import checks, circle
from planted.theory.moments import NoFormula, signed_moment
from planted.theory.small_graphs import classes, decode, pairs

_MOST_SUBSETS = 10**7
_RULE = "k <= 3; k <= 4 at q=0.5; k <= 6 at d=2 or d=1"


def likelihood_ratio(graph: ArrayLike, k: int, d: int, q: float) -> float:
    """P(graph | planted geometry) / P(graph | G(n,q)), for a `Graph` or an adjacency matrix. Exact.

    It averages over all k-subsets, at most 10^7 of them, and needs the law of the geometric graph on
    k vertices. That is known for k <= 3, for k <= 4 at q=1/2, and for k <= 6 at d=2 or d=1.
    """
    matrix = np.asarray(graph)
    if not (matrix.ndim == 2 and np.array_equal(matrix, matrix.T) and np.isin(matrix, (0, 1)).all()):
        raise InputError("graph must be a Graph or a symmetric matrix of 0 and 1")
    n, k, d, q = checks.planted(len(matrix), k, d, q)
    ratios = _ratios(k, d, q)
    if math.comb(n, k) > _MOST_SUBSETS:
        raise InputError(f"C(n, k) must be at most {_MOST_SUBSETS:,}; got {math.comb(n, k):,}")
    return float(_averaged(matrix[None].astype(np.int32), k, ratios)[0])


def optimal_risk(n: int, k: int, d: int, q: float) -> float:
    """The least type I plus type II error of any test, from all graphs on n <= 7 vertices. Exact."""
    n, k, d, q = checks.planted(whole_number("n", n, 3, 7), k, d, q)
    ratios = _ratios(k, d, q)
    codes, labellings, _ = classes(n)
    matrices = np.zeros((len(codes), n, n), np.int32)
    for place, (u, v) in enumerate(pairs(n)):
        matrices[:, u, v] = codes >> place & 1
    return float(labellings * _null_law(codes, n, q) @ np.minimum(_averaged(matrices, k, ratios), 1))


def second_moment(n: int, k: int, d: int, q: float) -> float:
    """E0[L^2], which is 1 + chi-square. Exact where `likelihood_ratio` is, and for every k at d=1."""
    n, k, d, q = checks.planted(n, k, d, q)
    if d > 1:
        _ratios(k, d, q)
    return second_moment_bound(n, k, d, q)


def second_moment_bound(n: int, k: int, d: int, q: float) -> float:
    """A proved upper bound on E0[L^2], for k up to 10^6.

    Two draws of the group share j vertices. That term is exact where the law on j vertices is known, and is
    otherwise bounded by min(q, 1-q)^-C(j,2), so the bound is of use only for groups of logarithmic size.
    """
    n, k, d, q = checks.planted(n, whole_number("k", k, 0, 1e6), d, q)
    j = np.arange(k + 1.0)
    logs = (j - 1) * (j - 2) / 2 * math.log(2) if d == 1 else -j * (j - 1) / 2 * math.log(min(q, 1 - q))
    logs[:3] = 0
    for shared in range(3, min(k, _known_up_to(d, q)) + 1):
        ratios = _ratios(shared, d, q)
        logs[shared] = math.log1p(_null_law(np.arange(len(ratios)), shared, q) @ (ratios - 1) ** 2)
    least = max(0, 2 * k - n)
    j = j[least:-1]
    overlap = np.concatenate(([0], np.cumsum(np.log((k - j) ** 2 / (j + 1) / (n - 2 * k + j + 1)))))
    with np.errstate(over="ignore"):
        return max(1.0, float(np.exp(special.logsumexp(special.log_softmax(overlap) + logs[least:]))))


def risk_lower_bound(moment: float) -> float:
    """Eq. 72 of the geometry paper: no test has a smaller risk when E0[L^2] is at most `moment`.

    It holds for any pair of laws. One minus it bounds their total variation distance.
    """
    if moment == math.inf:
        return 0.0
    moment = real_number("the second moment", moment, 1)
    return max(1 - math.sqrt(moment - 1) / 2, 1 / (2 * moment))


def _known_up_to(d: int, q: float) -> int:
    return circle.MOST_VERTICES if d <= 2 else 4 if q == 0.5 else 3


def _null_law(codes: NDArray[np.int64], k: int, q: float) -> NDArray[np.float64]:
    edges = np.bitwise_count(codes)
    return np.array(q**edges * (1 - q) ** (math.comb(k, 2) - edges))


@lru_cache(maxsize=64)
def _ratios(k: int, d: int, q: float) -> NDArray[np.float64]:
    """The geometric graph's law on k vertices over that of G(k,q), for every code."""
    if k > _known_up_to(d, q):
        raise NoFormula(f"the geometric graph's law is known only for {_RULE}; got k={k}, d={d}, q={q:g}")
    if k < 3:
        return np.ones(2)
    codes, labellings, class_of = classes(k)
    if d == 2:
        law = np.array(circle.class_probabilities(k, q), dtype=np.float64) / labellings
        return np.array(law / _null_law(codes, k, q))[class_of]
    values = np.array([signed_moment(decode(code, k), q, d) for code in codes.tolist()])[class_of]
    for place in range(math.comb(k, 2)):  # The Fourier sum over all subgraphs, one pair at a time.
        without, within = values.reshape(-1, 2, 1 << place).swapaxes(0, 1)
        values = np.stack((without - within / (1 - q), without + within / q), axis=1).ravel()
    return np.array(np.maximum(values, 0.0))


def _averaged(matrices: NDArray[np.int32], k: int, ratios: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each adjacency matrix, the mean of `ratios` over its induced subgraphs on k vertices."""
    if k < 3:
        return np.ones(len(matrices))
    n = matrices.shape[1]
    total, subsets = np.zeros(len(matrices)), combinations(range(n), k)
    while len(chosen := np.fromiter(chain.from_iterable(islice(subsets, 2**16)), np.intp).reshape(-1, k)):
        bits = [matrices[:, chosen[:, u], chosen[:, v]] << place for place, (u, v) in enumerate(pairs(k))]
        total += ratios[np.sum(bits, axis=0)].sum(axis=1)
    return total / math.comb(n, k)
