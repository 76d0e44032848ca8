"""Each sum and kernel beside a slow twin."""

import math
from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays

from planted.counting import four_cycles as cycles
from planted.counting.residual import Centring, LowRank, Residual
from planted.data import Table
from planted.models import PlantedRing
from planted.models.pairs import PairProbabilities
from planted.nulls import Degrees
from planted.searches.rings import SHARES, RingFinder

MATRICES = arrays(bool, st.tuples(st.integers(1, 8), st.integers(1, 8)), fill=st.nothing())


def as_table(matrix):
    return Table.from_pairs(matrix.shape, *np.nonzero(matrix))


def uneven(shape, seed):
    rng = np.random.default_rng(seed)
    table = as_table(rng.random(shape) < np.outer(*(rng.uniform(0.3, 0.9, side) for side in shape)))
    return table, PairProbabilities.fit(table.graph, table.sides)


def chances(table, probabilities):
    return probabilities.among(np.arange(table.graph.n))[: table.rows, table.rows :]


def naive_sums(matrix, weights):
    rows, columns = matrix.shape
    sums = np.zeros(rows + columns)
    for (a, b), (c, d) in product(combinations(range(rows), 2), combinations(range(columns), 2)):
        corners = [a, b, rows + c, rows + d]
        value = matrix[a, c] * matrix[a, d] * matrix[b, c] * matrix[b, d]
        for corner in corners:
            sums[corner] += value * math.prod(weights[other] for other in corners if other != corner)
    return sums


@pytest.mark.parametrize("full", [True, False])
@given(MATRICES)
def test_four_cycles_are_counted_exactly(full, matrix):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cycles, "_is_full", lambda table: full)
        count = cycles.count_four_cycles(as_table(matrix))
    assert count == naive_sums(matrix.astype(int), np.ones(sum(matrix.shape))).sum() / 4


@pytest.mark.parametrize("full", [True, False])
@pytest.mark.parametrize("shape", [(9, 13), (14, 8)])
def test_signed_sums_match_the_definition(full, shape, monkeypatch):
    monkeypatch.setattr(cycles, "_is_full", lambda table: full)
    table, probabilities = uneven(shape, 1)
    rough = Centring.of(probabilities, 16)
    exact = LowRank.of(probabilities.table, np.bincount(probabilities.classes), 1e-7, 30)
    residual = Residual.of(table.graph, Centring(probabilities, exact, rough.variance, rough.skew))
    weights = np.random.default_rng(2).random(table.graph.n)
    sums = cycles.FourCycles(probabilities.classes[table.rows :].min()).sums(residual, weights)
    expected = naive_sums(table.to_scipy().toarray() - chances(table, probabilities), weights)
    assert sums == pytest.approx(expected, abs=1e-3)


def test_expected_counts_match_the_definition():
    table, probabilities = uneven((9, 7), 3)
    inside = chances(table, probabilities)[:6, :5]
    expected = cycles.expected_counts(probabilities, np.r_[:6, 9:14])
    naive = {"edges": inside.sum(), "four_cycles": naive_sums(inside, np.ones(11)).sum() / 4}
    assert expected == pytest.approx(naive)


def test_a_grown_ring_has_the_likelihood_ratio_of_its_cells():
    table = PlantedRing(200, 150, 20, 15, p=0.7).sample(rng=0).data
    probabilities = PairProbabilities.fit(table.graph, table.sides)
    ring = max(RingFinder(table, probabilities).from_seeds(), key=lambda ring: ring.score)
    block = np.ix_(ring.vertices[ring.vertices < 200], ring.vertices[ring.vertices >= 200] - 200)
    filled, null = table.to_scipy().toarray()[block] > 0, chances(table, probabilities)[block]
    raised = null + SHARES[:, None, None] * (1 - null)
    naive = np.log(np.where(filled, raised / null, (1 - raised) / (1 - null))).sum(axis=(1, 2)).max()
    assert ring.log_ratio == pytest.approx(naive, abs=0.05 * filled.sum())


@given(MATRICES)
def test_degrees_leave_no_room_exactly_when_no_two_cells_can_swap(matrix):
    can_swap = any((a & ~b).any() and (b & ~a).any() for a, b in combinations(matrix, 2))
    assert Degrees().leaves_no_room(as_table(matrix)) == (not can_swap)


@pytest.mark.parametrize("shape", [(30, 12), (200, 200)])
@pytest.mark.parametrize("q", [0.1, 0.8])
def test_shuffles_stay_tables_with_the_same_degrees(shape, q):
    rng = np.random.default_rng(4)
    table = as_table(rng.random(shape) < q)
    drawn = Table(Degrees().fit(table, rng=rng).draw(rng), table.rows)
    assert np.array_equal(drawn.graph.degrees, table.graph.degrees)
    assert drawn.to_scipy().sum() == table.graph.m
    assert (drawn.to_scipy() != table.to_scipy()).nnz > 0
