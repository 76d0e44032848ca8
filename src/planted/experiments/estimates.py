"""Quantities of the papers that have no formula, simulated with a standard error."""

import math
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import special

from planted.engine import Run
from planted.errors import InputError, real_number, whole_number
from planted.models.sphere import sphere_points
from planted.models.spiked import side
from planted.runtime import single_threaded_blas
from planted.theory import checks
from planted.theory.moments import block_moment, needed_blocks, norm_from_squares
from planted.theory.small_graphs import Edges, blocks, numbered, order
from planted.theory.sphere import cap_threshold

_MOST_VERTICES = 16
_FEWEST_EFFECTIVE = 100


class Simulated(NamedTuple):
    """An estimate and its standard `error`, which is 0 where a formula gave the value."""

    value: float
    error: float

    def __float__(self) -> float:
        return self.value

    def __str__(self) -> str:
        return f"{self.value:.6g}" + f" +/- {self.error:.2g}" * (self.error > 0)


def estimate_signed_moment(
    edges: Iterable[Sequence[Any]],
    q: float,
    d: int,
    *,
    draws: int = 200,
    rng: Any = None,
    jobs: int | None = None,
) -> Simulated:
    """E of the product of (A_ij - q) over `edges` in the geometric graph, for any small graph.

    Each 2-connected part, of at most 16 vertices, is exact if it has a formula and is simulated if not.
    One draw gives each vertex its own few dozen points, and averages over every choice among them.
    """
    q, d = checks.sphere(q, d)
    run, parts = Run.start(rng, jobs=jobs), blocks(numbered(edges))
    if any(block_moment(part, q, d) == 0 for part in parts):
        return Simulated(0.0, 0.0)
    factors = [_moment(part, q, d, draws, run, f"part {number}") for number, part in enumerate(parts)]
    value = math.prod((factor.value for factor in factors), start=1.0)
    square = math.prod(factor.value * factor.value + factor.error * factor.error for factor in factors)
    exact = not any(factor.error for factor in factors)
    return Simulated(value, 0.0 if exact else math.sqrt(max(square - value * value, 0)))


def estimate_low_degree_norm_squared(
    n: int,
    k: int,
    d: int,
    q: float,
    degree: int,
    *,
    draws: int = 200,
    rng: Any = None,
    jobs: int | None = None,
) -> Simulated:
    """`theory.low_degree_norm_squared` up to degree 9, simulating only the moments that have no formula."""
    n, k, d, q = checks.planted(n, k, d, q)
    run = Run.start(rng, jobs=jobs)
    moments = {block: _moment(block, q, d, draws, run, str(block)) for block in needed_blocks(k, degree)}
    squares = {block: value**2 - error**2 for block, (value, error) in moments.items()}  # Unbiased.
    norm = partial(norm_from_squares, n, k, q, int(degree))
    total = norm(squares)
    shifts = [
        norm(squares | {block: squares[block] + error * math.sqrt(4 * value**2 + 2 * error**2)}) - total
        for block, (value, error) in moments.items()
        if error
    ]
    return Simulated(total, math.hypot(*shifts))


def estimate_log_likelihood_ratio(
    tensor: ArrayLike, beta: float, *, symmetric: bool = True, draws: int = 200_000, rng: Any = None
) -> Simulated:
    """The logarithm of eq. 21 of the spectral paper, or of eq. 38 if not `symmetric`, at any order.

    It averages over random directions, so it suits small n only, and refuses if a few of them dominate.
    """
    x, beta = np.asarray(tensor, dtype=np.float64), real_number("beta", beta, 0)
    if x.ndim < 2 or not x.size or not np.isfinite(x).all() or (symmetric and len(set(x.shape)) > 1):
        raise InputError(f"tensor must be finite, of order 2 or more, with equal sides if symmetric; got {x.shape}")
    draws, rng = whole_number("draws", draws, _FEWEST_EFFECTIVE, 1e8), np.random.default_rng(rng)
    step = max(1, 2**22 // x.size)
    forms = np.concatenate([_forms(x, min(step, draws - at), symmetric, rng) for at in range(0, draws, step)])
    logs = side(x.shape) * beta * (forms - beta / 2) / (2 if symmetric else 1)
    effective = 1 / float((special.softmax(logs) ** 2).sum())
    if effective < _FEWEST_EFFECTIVE * (1 - 1e-9):
        raise InputError(
            f"at least {_FEWEST_EFFECTIVE} of the draws must carry weight, but about {effective:.0f} do: "
            "raise draws, or use a smaller tensor or beta"
        )
    return Simulated(float(special.logsumexp(logs)) - math.log(draws), math.sqrt(max(1 / effective - 1 / draws, 0)))


def _forms(x: NDArray[np.float64], count: int, symmetric: bool, rng: np.random.Generator) -> NDArray[np.float64]:
    """The inner products of `x` with `count` random rank-one arrays of norm 1."""
    rest = x.reshape(1, -1)
    for mode, length in enumerate(x.shape):
        if mode == 0 or not symmetric:
            vectors = rng.standard_normal((count, 1, length))
            vectors /= np.linalg.norm(vectors, axis=2, keepdims=True)
        rest = vectors @ rest.reshape(len(rest), length, -1)
    return rest.ravel()


def _moment(block: Edges, q: float, d: int, draws: int, run: Run, stage: str) -> Simulated:
    draws = whole_number("draws", draws, 20, 1e7)
    exact = block_moment(block, q, d)
    if exact is not None:
        return Simulated(exact, 0.0)
    whole_number("the number of vertices in a simulated part", order(block), 1, _MOST_VERTICES)
    with single_threaded_blas():
        means = np.fromiter(run.replicate(partial(_mean_product, block, q, d), stage, draws), np.float64)
    return Simulated(float(means.mean()), float(means.std(ddof=1)) / math.sqrt(draws))


def _mean_product(block: Edges, q: float, d: int, rng: np.random.Generator) -> float:
    """Sum out one vertex at a time, the one with the fewest neighbours first."""
    steps, scopes = [], [set(edge) for edge in block]
    while scopes:
        joined = {w: set().union(*(scope for scope in scopes if w in scope)) for w in set().union(*scopes)}
        vertex = min(sorted(joined), key=lambda w: len(joined[w]))
        steps.append((vertex, sorted(joined[vertex] - {vertex})))
        scopes = [scope for scope in [*scopes, joined[vertex] - {vertex}] if scope and vertex not in scope]
    width = max(len(rest) for _, rest in steps)
    size = max(2, min(32, int(4e5 ** (1 / (width + 1)))))
    points = sphere_points(size * order(block), d, rng).reshape(order(block), size, -1)
    t = cap_threshold(q, d)
    factors: list[tuple[Any, list[int]]] = [((points[u] @ points[v].T >= t) - q, [u, v]) for u, v in block]
    for vertex, rest in steps:
        operands = [part for factor in factors if vertex in factor[1] for part in factor]
        factors = [factor for factor in factors if vertex not in factor[1]]
        factors.append((np.einsum(*operands, rest) / size, rest))
    return float(factors[0][0])
