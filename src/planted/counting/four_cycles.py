"""Four-cycles, two rows that share two columns: counted plainly, and signed against a null."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.counting.list_sums import multiply
from planted.counting.motifs import Motif, Tally
from planted.counting.residual import Residual, Vector, poisson_z
from planted.data import Graph, Table
from planted.data.graph import Offsets, Vertices
from planted.models.pairs import PairProbabilities
from planted.runtime import checkpoint, kernel


class FourCycles(Motif):
    """Signed four-cycles B_ia B_aj B_jb B_bi, in tables whose rows have the classes below `row_classes`."""

    test, order, edges = "geometry", 4, 4

    def __init__(self, row_classes: int) -> None:
        self.row_classes = row_classes

    def rows(self, residual: Residual) -> int:
        return int(np.count_nonzero(residual.classes < self.row_classes))

    def sums(self, residual: Residual, weights: Vector) -> Vector:
        """At each vertex, the sum over its four-cycles of their B's times the other three weights."""
        checkpoint()
        table = Table(residual.graph, self.rows(residual))
        if not _is_full(table):
            return _signed_on_lists(residual, weights)
        of_rows, of_columns = np.split(residual.classes, [table.rows])
        means = residual.centring.probabilities.table.astype(np.float32)[of_rows][:, of_columns]
        return _on_cells(cells(table) - means, weights)

    def tally(self, residual: Residual, weights: Vector) -> Tally:
        """The conditional variance is given the set's own cycles, which spread an outsider's sum too."""
        sums, variance = self.sums(residual, weights), _variance(residual, weights * weights)
        rows, pairs = self.rows(residual), weights * residual.edge_variance(weights) ** 2
        by_side = np.repeat([pairs[:rows].sum(), pairs[rows:].sum()], [rows, residual.n - rows])
        conditional = variance * (1 + max(weights @ sums, 0) / (by_side + 1e-9))
        return Tally(sums, variance, conditional, self.step(residual))

    def onsager(self, residual: Residual, slope: Vector, overlap: Vector) -> Vector:
        """Left out: these sums only refine a set that already stands well clear of noise."""
        return np.zeros(residual.n)

    def total(self, residual: Residual) -> tuple[float, float, Tally]:
        ones, step = np.ones(residual.n), self.step(residual)
        sums, variance = self.sums(residual, ones), _variance(residual, ones)
        z = poisson_z(sums.sum() / 4, variance.sum() / 4, step @ variance / variance.sum())
        return float(sums.sum() / 4), float(z), Tally(sums, variance, variance, step)


def count_four_cycles(table: Table) -> int:
    ones = np.ones(table.graph.n)
    sums = _on_cells(cells(table).astype(np.float64), ones) if _is_full(table) else _plain(table.graph, ones)
    return round(float(sums.sum()) / 4)


def expected_counts(probabilities: PairProbabilities, vertices: NDArray[Any]) -> dict[str, float]:
    """The filled cells and the four-cycles that independent cells would give these rows and columns."""
    present, sizes = np.unique(probabilities.classes[vertices], return_counts=True)
    table = probabilities.table[np.ix_(present, present)]
    two_steps = (table * sizes) @ (table * sizes)
    cycles = np.sum(two_steps * two_steps.T) - 2 * sizes @ (table**2 @ sizes) ** 2 + sizes @ table**4 @ sizes
    return {"edges": float(sizes @ table @ sizes / 2), "four_cycles": max(float(cycles / 8), 0.0)}


def cells(table: Table) -> NDArray[np.bool_]:
    """The table as a full matrix."""
    u, v = table.graph.pairs
    matrix = np.zeros((table.rows, table.columns), bool)
    matrix[np.minimum(u, v), np.maximum(u, v) - table.rows] = True
    return matrix


def _is_full(table: Table) -> bool:
    """Whether a full matrix is the faster layout. It then has few more cells than are filled."""
    return table.rows * table.columns < 16 * table.graph.m + 20_000


def _on_cells(matrix: NDArray[Any], weights: Vector) -> Vector:
    """Closed walks of four steps, less those that double back."""
    rows, columns = matrix.shape
    if rows > columns:
        return np.roll(_on_cells(matrix.T, np.roll(weights, columns)), rows)
    a, b = np.split(weights.astype(matrix.dtype), [rows])
    scaled, squares = matrix * np.sqrt(b), matrix * matrix
    shared = scaled @ scaled.T
    np.fill_diagonal(shared, 0)
    weighted = matrix * a[:, None]
    by_column, fourth = a @ squares, squares * squares
    of_rows = (shared * shared) @ a - squares @ (b * b * by_column) + a * (fourth @ (b * b))
    of_columns = np.einsum("ij,ij->j", shared @ weighted, weighted) - b * (by_column**2 - (a * a) @ fourth)
    return np.concatenate((of_rows, of_columns), dtype=np.float64) / 2


def _signed_on_lists(residual: Residual, w: Vector) -> Vector:
    """For B = A - L with L of low rank, BWB is AWA less a low-rank matrix, and only AWA needs the cycles."""
    graph, classes, mean = residual.graph, residual.classes, residual.centring.mean
    w32, factors = w.astype(np.float32)[:, None], residual.factors
    once, signed = multiply(graph, factors * w32), factors * mean.signs
    left = np.hstack((once, factors))
    right = np.hstack((signed, (once - signed @ (factors.T @ (factors * w32))) * mean.signs))
    twice = multiply(graph, w32 * multiply(graph, w32 * right))
    low_rank = np.einsum("ir,ir->i", left, left @ (right.T @ (w32 * right)) - 2 * twice, dtype=np.float64)

    table = ((mean.factors * mean.signs) @ mean.factors.T).astype(np.float64)
    squared = table * table

    def doubling_back(square: tuple[Vector, Vector], fourth: tuple[Vector, Vector]) -> Vector:
        def times(power: tuple[Vector, Vector], x: Vector) -> Vector:
            product = (power[0] @ np.bincount(classes, x, len(table)))[classes]
            _add_by_class(*graph.csr, classes, power[1], x, product)
            return np.asarray(product)

        spread = times(square, w)
        return np.asarray(w * spread**2 + times(square, w * w * spread) - w * times(fourth, w * w))

    # Each power of B is given as its value on an empty cell, and what a filled cell adds to that.
    plain, rest = (np.zeros_like(table), np.ones_like(table)), 1 - 2 * table
    signed_back = doubling_back((squared, rest), (squared * squared, rest * (rest + 2 * squared)))
    return np.asarray(_plain(graph, w) + (low_rank + doubling_back(plain, plain) - signed_back) / 2)


def _variance(residual: Residual, a: Vector) -> Vector:
    """At each vertex, the sum over its four-cycles of their variances times `a` at the other three."""
    variance = residual.centring.variance
    signed = variance.factors * variance.signs
    step = variance.factors.T @ (signed * np.bincount(residual.classes, a, len(signed))[:, None])
    sums = np.einsum("cr,cr->c", signed @ np.linalg.matrix_power(step, 3), variance.factors) / 2
    return np.asarray(np.maximum(sums, 1e-12)[residual.classes])


def _plain(graph: Graph, weights: Vector) -> Vector:
    rank, sums = np.empty(graph.n, np.int32), np.zeros(graph.n)
    rank[np.argsort(graph.degrees, kind="stable")] = np.arange(graph.n)
    _cycles(*graph.csr, rank, weights, np.zeros(graph.n), sums)
    return sums


@kernel
def _add_by_class(
    offsets: Offsets, indices: Vertices, classes: NDArray[np.intp], table: Vector, x: Vector, product: Vector
) -> None:
    starts, ends, of = offsets.view(np.uint64), indices.view(np.uint32), classes.view(np.uint64)
    for i in range(len(x)):
        total = 0.0
        for at in range(starts[i], starts[i + 1]):
            total += table[of[i], of[ends[at]]] * x[ends[at]]
        product[i] += total


@kernel
def _cycles(offsets: Offsets, indices: Vertices, rank: Vertices, weights: Vector, paths: Vector, sums: Vector) -> None:
    # Each cycle is met from its vertex of highest degree, so that no step leaves a hub for a lesser start
    # (Chiba and Nishizeki, 1985). The three passes gather two-step paths, share out their pairs, and clear.
    starts, ends = offsets.view(np.uint64), indices.view(np.uint32)
    for top in range(len(rank)):
        for turn in range(3):
            for at in range(starts[top], starts[top + 1]):
                middle = ends[at]
                if rank[middle] > rank[top]:
                    continue
                own, total = weights[middle], 0.0
                for step in range(starts[middle], starts[middle + np.uint32(1)]):
                    far = ends[step]
                    if turn == 0:
                        paths[far] += own
                    elif turn == 1:
                        others = (paths[far] - own) * (rank[far] < rank[top])
                        total += weights[far] * others
                        sums[far] += weights[top] * own * others / 2
                    else:
                        paths[far] = 0
                sums[middle] += weights[top] * total
                sums[top] += own * total / 2
