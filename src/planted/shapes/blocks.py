"""Blocks as a description: the best partition that can be found, and its marginal likelihood.

    log P(edges) = log P(edges | partition) + log P(partition) - log P(partition | edges)        (Chib, 1995)

The last term gives back what doubtful vertices cost, as the geometry's bound does for doubtful positions.
"""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse, special

from planted.counting.residual import Indices, Vector
from planted.data import Graph
from planted.searches.louvain import louvain
from planted.shapes.rates import Rates, fit_rates


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py` measures what they give together."""

    resolutions: int = 7  # Louvain's resolution rises in so many steps to the inverse of the density,
    patience: int = 2  # until so many in a row bring no gain.
    most_blocks: int = 300
    reassignments: int = 4
    most_faint: int = 12  # Up to so many blocks are also sought by mean-field iteration,
    rounds: int = 25  # of so many rounds.
    evident: float = 3.0  # Standard errors by which hubs must prefer spokes.


SCHEDULE = Schedule()


class Partition(NamedTuple):
    marginal: float
    groups: Indices
    likeliest: Indices  # Each vertex's best group, given all the others'.


def fit_blocks(graph: Graph, rows: int, modes: Vector, rng: np.random.Generator) -> Partition | None:
    """The best partition into two or more groups, if any was found. In a table, a group has rows and columns.

    Louvain's moves find sharp blocks, however many. Faint ones are found from the random walk's slowest `modes`.
    """
    pairs = rows * (graph.n - rows) if rows else math.comb(graph.n, 2)
    resolutions = np.geomspace(1, pairs / graph.m, SCHEDULE.resolutions + 1)[:-1]
    best = _best_of(graph, rows, (louvain(graph, float(resolution), rng) for resolution in resolutions))
    if (
        best is None
        or best.groups.max() < SCHEDULE.most_faint
        or best.marginal < graph.n + fit_rates(graph, rows).marginal
    ):
        adjacency = graph.to_scipy().astype(np.float64)
        counts = range(2, min(modes.shape[1] + 1, SCHEDULE.most_faint, graph.n // 4) + 1)
        faint = _best_of(graph, rows, (_mean_field(adjacency, modes[:, : count - 1]) for count in counts))
        best = max(filter(None, (best, faint)), key=lambda each: each.marginal, default=None)
    # Hubs and their spokes are no communities, so neither search finds them, and a geometry would mimic them.
    is_hub = (graph.degrees > graph.degrees.mean()).astype(np.intp)
    hubs = scored(graph, rows, is_hub) if not rows and _is_disassortative(graph, is_hub) else None
    return refined(graph, rows, hubs) if hubs and (best is None or hubs.marginal > best.marginal) else best


def _is_disassortative(graph: Graph, sides: Indices) -> bool:
    """Whether more edges cross than the degrees explain. If not, a split by degree only describes the degrees again."""
    (u, v), share = graph.pairs, graph.degrees @ sides / (2 * graph.m)
    chance = 2 * share * (1 - share)
    excess = np.count_nonzero(sides[u] != sides[v]) - graph.m * chance
    return bool(excess > SCHEDULE.evident * math.sqrt(graph.m * chance * (1 - chance)))


def _mean_field(adjacency: Any, modes: Vector) -> Indices:
    """Variational EM for a planted partition (Daudin, Picard and Robin, 2008), with one block more than `modes`.

    It starts from the modes' column-pivoted QR factors (Damle, Minden and Ying, 2019).
    """
    degrees = adjacency.sum(axis=1)
    basis = np.linalg.qr(np.column_stack((np.ones(len(modes)), modes)) * np.sqrt(degrees)[:, None])[0]
    left, _, right = np.linalg.svd(basis[linalg.qr(basis.T, mode="r", pivoting=True)[1][: basis.shape[1]]].T)
    chances = np.eye(basis.shape[1])[(basis @ left @ right).argmax(axis=1)]
    for _ in range(SCHEDULE.rounds):
        links, shares = adjacency @ chances, degrees @ chances / degrees.sum()
        inside, expected = np.clip([np.vdot(links, chances) / degrees.sum(), shares @ shares], 1e-6, 1 - 1e-6)
        within, between = inside / expected, (1 - inside) / (1 - expected)
        fields = math.log(within / between) * links - (within - between) * np.outer(degrees, shares)
        chances += special.softmax(fields / (1 - degrees.mean() / len(degrees)), axis=1)
        chances /= 2
    return np.asarray(chances.argmax(axis=1))


def _best_of(graph: Graph, rows: int, candidates: Iterable[Indices]) -> Partition | None:
    best, misses = None, 0
    for groups in candidates:
        found = scored(graph, rows, groups)
        if found and (best is None or found.marginal > best.marginal):
            best, misses = found, 0
        elif best and (misses := misses + 1) == SCHEDULE.patience:
            break
    return best and refined(graph, rows, best)


def refined(graph: Graph, rows: int, best: Partition) -> Partition:
    """Move all vertices to their likeliest groups, for as long as that helps."""
    for _ in range(SCHEDULE.reassignments):
        found = None if np.array_equal(best.groups, best.likeliest) else scored(graph, rows, best.likeliest)
        if found is None or found.marginal <= best.marginal:
            break
        best = found
    return best


def scored(graph: Graph, rows: int, groups: Indices) -> Partition | None:
    groups = np.unique(np.minimum(groups, SCHEDULE.most_blocks - 1), return_inverse=True)[1]
    sizes = np.bincount(groups)
    if len(sizes) < 2:
        return None
    rates = fit_rates(graph, rows, groups)
    fields = _fields(graph, rows, groups, rates) + np.log(sizes)
    doubt = np.log(np.exp(fields - fields.max(axis=1, keepdims=True)).sum(axis=1)).sum()
    return Partition(rates.marginal + _log_prior(sizes) + float(doubt), groups, fields.argmax(axis=1))


def _log_prior(sizes: Indices) -> float:
    """A Dirichlet-multinomial, even or uneven, over partitions whose groups have no names."""
    count, n, evenness = len(sizes), sizes.sum(), np.array([0.3, 1, 10, 1000])
    named = special.gammaln(count * evenness) - special.gammaln(n + count * evenness)
    named += np.sum(special.gammaln(sizes[:, None] + evenness) - special.gammaln(evenness), axis=0)
    return float(special.logsumexp(named, b=1 / len(evenness))) + math.lgamma(count + 1) - math.log(count * (count - 1))


def _fields(graph: Graph, rows: int, groups: Indices, rates: Rates) -> Vector:
    """Each vertex's log likelihood in each group, up to a constant, as if its edges joined average vertices."""
    vertices, mixing = np.arange(graph.n), rates.mixing
    blocks = 2 * groups + (vertices >= rows) if rows else groups
    member = sparse.csr_array((np.ones(graph.n), (vertices, blocks)), shape=(graph.n, len(mixing)))
    fields = (graph.to_scipy() @ member) @ np.log(np.expm1(np.clip(mixing, 1e-12, 30)))
    others = mixing @ (member.T @ rates.activities) - rates.activities[:, None] * mixing[blocks]
    fields -= rates.activities[:, None] * others
    return np.asarray(np.vstack((fields[:rows, ::2], fields[rows:, 1::2])) if rows else fields)
