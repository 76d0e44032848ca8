"""The signed-triangle search in a weighted symmetric matrix, for rows whose entries are inner products."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from planted.data import Array, Graph
from planted.engine import Run, calibrate
from planted.groups.builder import build_group
from planted.lowrank.cells import Indices
from planted.lowrank.multilinear import Reals
from planted.lowrank.multiway_model import Fit
from planted.results import Group, Test
from planted.searches.spike_tests import null_name
from planted.shapes.describe import describe

_KEPT = 0.86
_FEWEST = 8


def search_geometry(
    array: Array, fit: Fit, run: Run, size: int | None, named: Indices | None, most: int
) -> tuple[Test, list[Group]]:
    """Test for a set rich in signed triangles, then for more among the other rows."""
    values = fit.trimmed.copy()
    np.fill_diagonal(values, 0)
    rows, tests, groups = np.arange(len(values)), [], list[Group]()
    while True:
        matrix = values[np.ix_(rows, rows)]
        sizes = [len(named)] if named is not None else _sizes(len(rows), size)
        scores, sets = _scan(matrix, sizes, named)
        simulate = partial(_null_scores, matrix, sizes, named, fit.cells.known)
        affordable = 99 if len(rows) <= 1200 else 39
        calibration = calibrate(
            scores, simulate, run, f"geometry {len(groups) + 1}", affordable=affordable, least_spread=0.5
        )
        best = calibration.best()
        test = calibration.test("geometry", best, null_name(fit.cells.known), len(sets[best]))
        if not fit.cells.known:
            test = replace(test, calibration=f"{test.calibration}, by shuffling cells", accuracy="approximate")
        tests.append(test)
        if test.pvalue > run.alpha or not most:
            break
        members = rows[sets[best] if size or named is not None else _settled(matrix, sets[best])]
        found_by = "the triangle search" if named is None else "name"
        groups.append(
            _group(array, fit, values, members, run, pvalue=max(each.pvalue for each in tests), found_by=found_by)
        )
        rows = np.setdiff1d(rows, members)
        if named is not None or len(groups) == most or len(rows) < max(2 * _FEWEST, size or 0):
            break
    return tests[0], groups


def triangle_sums(matrix: Reals, members: Indices | None = None) -> Reals:
    """For each row, the sum of the products round its triangles with two `members`. The diagonal is zero."""
    if members is None:
        return np.asarray(np.einsum("ij,ij->i", matrix @ matrix.T, matrix) / 2)
    links = matrix[members]
    return np.asarray(np.einsum("ij,ij->j", links[:, members] @ links, links) / 2)


def _sizes(n: int, size: int | None) -> list[int]:
    """The sizes that peeling passes through, ending at `size` if one was given."""
    sizes, last = [n], size or min(_FEWEST, n)
    while sizes[-1] > last:
        sizes.append(max(int(sizes[-1] * _KEPT), last))
    return sizes


def _scan(matrix: Reals, sizes: list[int], named: Indices | None) -> tuple[Reals, list[Indices]]:
    """Drop the rows with the lowest triangle sums, again and again, and score the set at each size."""
    if named is not None:
        return np.array([_score(matrix, named)]), [named]
    members, block = np.arange(len(matrix)), matrix
    sums, sets, scores = triangle_sums(block), [], []
    for size in sizes:
        if size < len(members):
            members = members[np.sort(np.argpartition(sums, -size)[-size:])]
            if 5 * size <= len(matrix):
                members = _swapped(matrix, members)
            block = matrix[members][:, members]
            sums = triangle_sums(block)
        sets.append(members)
        scores.append(_standardised(sums, block))
    return np.array(scores), sets


def _swapped(matrix: Reals, members: Indices) -> Indices:
    """Let dropped rows back in place of weaker members: a few at a time, since all at once oscillates."""
    few = max(len(members) // 10, 1)
    for _ in range(4):
        sums = triangle_sums(matrix, members)
        inside = sums[members]
        sums[members] = -np.inf
        weakest, strongest = np.argsort(inside)[:few], np.argsort(-sums)[:few]
        better = sums[strongest] > inside[weakest]
        if not better.any():
            break
        members = members.copy()
        members[weakest[better]] = strongest[better]
    return members


def _score(matrix: Reals, members: Indices) -> float:
    block = matrix[np.ix_(members, members)]
    return _standardised(triangle_sums(block), block)


def _standardised(sums: Reals, block: Reals) -> float:
    """The set's triangle sum in units of its own entries' size, so that loud cells alone do not score."""
    k = len(block)
    variance = float(np.vdot(block, block)) / (k * (k - 1))
    return float(sums.sum(dtype=np.float64)) / 3 / max(math.sqrt(math.comb(k, 3) * variance**3), 1e-30)


def _null_scores(
    matrix: Reals, sizes: list[int], named: Indices | None, known: bool, rng: np.random.Generator
) -> Reals:
    """Score the cells shuffled among the places that hold one.

    Centring and balancing lift the data's scores over a shuffle's by a little that fades as 1/sqrt(n): up to
    0.6 at n = 80, on lognormal noise. The shuffles are given as much.
    """
    upper = np.triu(matrix != 0)
    draw, cells = np.zeros_like(matrix), matrix[upper]
    draw[upper] = rng.standard_normal(len(cells), np.float32) if known else rng.permutation(cells)
    return _scan(draw + draw.T, sizes, named)[0] + (0 if known else 5 / math.sqrt(len(draw)))


def _evidence(matrix: Reals, members: Indices) -> Reals:
    """Each row's triangle sum with the members, in the spreads that it would have as an outsider."""
    spread = np.linalg.norm(matrix[np.ix_(members, members)]) / math.sqrt(2)
    return np.asarray(triangle_sums(matrix, members).astype(np.float64) / max(float(spread), 1e-30))


def _settled(matrix: Reals, members: Indices) -> Indices:
    """Free the set from the grid of sizes: members are the rows that close many triangles with the rest."""
    for _ in range(8):
        evidence = _evidence(matrix, members)
        chosen = np.flatnonzero(evidence > min(4.0, float(np.median(evidence[members])) / 2))
        if len(chosen) < 4 or np.array_equal(chosen, members):
            break
        members = chosen
    return members


def _group(array: Array, fit: Fit, values: Reals, members: Indices, run: Run, **fields: Any) -> Group:
    """The rows are described as a network is: two are joined if their cell is above the block's median.

    Inner products give the paper's sphere that way, and noise on them only softens its link.
    """
    block, k = values[np.ix_(members, members)].astype(np.float64), len(members)
    triangles, z = float(triangle_sums(block).sum() / 3), _evidence(values, members)[members]
    cells, order = block[np.triu_indices(k, 1)], np.argsort(-z, kind="stable")
    shape = describe(Graph.from_matrix(np.triu(block > np.median(cells), 1)), run.stream("shape"), jobs=run.jobs)
    is_raised = k >= 3 and cells.mean() ** 3 > triangles / math.comb(k, 3) / 2 > 0
    fields["kind"] = "geometric" if shape.is_geometric else "dense" if is_raised else "unclear"
    fields |= {"observed": {"triangles": triangles}, "expected": {"triangles": 0.0}, "null": null_name(fit.cells.known)}
    places = shape.geometry.positions[order] if shape.geometry and shape.is_geometric else None
    return build_group(array, [(fit.cells.kept[0][members][order], z[order])], shape, places, **fields)
