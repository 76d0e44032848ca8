"""From significant blocks to groups: telling a block from the tail of a smooth component."""

import math
from dataclasses import replace

import numpy as np

from planted.data import Array
from planted.lowrank.cells import Cells, Indices
from planted.lowrank.multilinear import Reals, scaled
from planted.lowrank.multiway_model import Fit
from planted.results import Accuracy, Group, Test
from planted.searches.spike_tests import null_name
from planted.searches.submatrix import Block, BlockSearch

_CHI_SQUARE_MEDIAN = 0.455
_UNEVEN = 0.06
"""The share of the affinities' sum of squares that a block may leave among the other rows, beyond noise."""
_ALIKE = 1 / 8
"""Three quarters are alike if their means span this share of their distance from the fourth."""


def search_in(fit: Fit, size: int | None, named: Indices | None) -> BlockSearch:
    """The search in what `fit` leaves."""
    known = fit.cells.known
    means = None if known or fit.rank else _noise_like_means(fit)
    return BlockSearch(fit.standardised, (not known,) * 2, size, named, fit.cells.symmetric, means)


def _noise_like_means(fit: Fit) -> tuple[Reals, Reals]:
    """The row and column means, as far as they look like noise.

    A small block shows first in its rows' means, so a search on centred rows finds nothing.
    """
    (u, v), raw = (w * w for w in fit.weights), fit.cells.values
    present = np.ones_like(raw) if fit.cells.missing is None else 1.0 - fit.cells.missing
    centred = raw - present * ((u @ raw @ v) / (u @ present @ v))
    means = []
    for sums, own, other in ((centred @ v, u, v), (u @ centred, v, u)):
        z = sums * np.sqrt(own / other.sum()) / fit.noise
        z = np.clip(z / max(1.0, float(np.median(z * z)) / _CHI_SQUARE_MEDIAN), -4, 4)
        means.append((z / math.sqrt(len(other))).astype(np.float32))
    return means[0], means[1]


def block_test(search: BlockSearch, block: Block, share: float) -> Test:
    name, over = ("block", "all blocks") if search.named is None else ("group", "signs and columns")
    how = f"Chernoff bound, summed over {over}: conservative"
    pvalue = min(1.0, block.pvalue / share)
    return Test(
        name,
        block.sign * block.z,
        block.z,
        pvalue,
        how,
        null_name(search.known),
        len(block.rows),
        accuracy=_accuracy(search),
    )


def _accuracy(search: BlockSearch) -> Accuracy:
    """The bound is proved for the cells as they stand, and not for their preparation."""
    return "bound" if search.known else "approximate"


def find_groups(
    array: Array, fit: Fit, search: BlockSearch, block: Block, final: Fit, alpha: float, share: float, most: int
) -> list[Group]:
    """Take out one significant block after another from what `fit` leaves. `final` has all the components."""
    groups: list[Group] = []
    pvalue = 0.0
    while len(groups) < most and block.pvalue <= alpha * share:
        if final.rank and search.size is None and not _is_flat(fit, final, block):
            break
        pvalue = max(pvalue, block.pvalue / share)
        groups.append(block_group(array, fit.cells, search, block, pvalue))
        if search.named is not None or len(groups) == most:
            break
        fit = fit.without(np.ix_(block.rows, block.columns))
        if fit.exhausted or not fit.converged:
            break
        search = search_in(fit, search.size, None)
        block = search.best(alpha * share)
    return groups


def _is_flat(fit: Fit, final: Fit, block: Block) -> bool:
    """Whether the rows and columns outside the block are all alike in how they meet it.

    The largest entries of any strong component make a significant block, but then the rest vary too.
    """
    values = scaled(fit.residual, final.weights)
    sides = [(values, block.rows, block.columns, 0), (values.T, block.columns, block.rows, 1)]
    for matrix, inside, across, mode in sides[: 2 - fit.cells.symmetric]:
        outside = np.setdiff1d(np.arange(len(matrix)), inside)
        affinity = matrix[:, across].sum(axis=1) / math.sqrt(len(across))
        basis = (fit.bases[mode] * final.weights[mode][:, None])[outside]
        uneven = affinity[outside] - basis @ np.linalg.lstsq(basis, affinity[outside])[0]
        noise = final.noise**2 * (len(outside) * (1 - len(across) / matrix.shape[1]) + 3 * math.sqrt(len(outside)))
        if uneven @ uneven - noise > _UNEVEN * (affinity @ affinity):
            return False
    return True


def block_group(
    array: Array, cells: Cells, search: BlockSearch, block: Block, pvalue: float, *, product: bool = False
) -> Group:
    """The expected mean is what the cells around the block give: as a sum of their margins, or as a `product`."""
    if search.named is None and search.size is None and not cells.known and not product:
        block = _odd_quarter(array, cells, block, search.centred)
    inside = block.sign * search.values[np.ix_(block.rows, block.columns)].astype(np.float64)
    rows, evidence = ranked(cells.kept[0][block.rows], inside.sum(axis=1) / math.sqrt(inside.shape[1]))
    columns, column_evidence = ranked(cells.kept[1][block.columns], inside.sum(axis=0) / math.sqrt(len(inside)))
    means = _quarter_means(array, cells, block)
    down, across = search.centred
    expected = down * means[1, 0] + across * means[0, 1] - (down and across) * means[1, 1]
    expected = means[1, 0] * means[0, 1] / means[1, 1] if product and means[1, 1] else expected
    found_by = "message passing" if search.named is None else "name"
    observed = {"mean": float(means[0, 0])}
    group = Group(
        array.names(0, rows),
        "dense",
        pvalue,
        null_name(cells.known),
        found_by,
        observed,
        {"mean": float(expected)},
        evidence,
        rows,
        accuracy=_accuracy(search),
    )
    if cells.symmetric:
        return group
    return replace(group, columns=array.names(1, columns), column_evidence=column_evidence, column_indices=columns)


def ranked(indices: Indices, evidence: Reals) -> tuple[list[int], list[float]]:
    """Both as lists, strongest evidence first."""
    order = np.argsort(-evidence, kind="stable")
    return indices[order].tolist(), evidence[order].tolist()


def _quarter_means(array: Array, cells: Cells, block: Block) -> Reals:
    """The data's means in the block's rows and outside them, by its columns and outside them."""
    raw = array.values[np.ix_(*cells.kept)]
    raw = raw.toarray() if array.is_sparse else raw
    if cells.symmetric:
        raw = np.fmax(raw, raw.T)
    present = np.ones(raw.shape, bool) if cells.missing is None else ~cells.missing
    inside = [np.isin(np.arange(n), part) for n, part in zip(raw.shape, (block.rows, block.columns), strict=True)]
    rows, columns = (np.array([flags, ~flags], dtype=np.float64) for flags in inside)
    counts = np.maximum(rows @ present @ columns.T, 1)
    return np.asarray(rows @ (np.where(present, raw, 0) / raw.size) @ columns.T * (raw.size / counts))


def _odd_quarter(array: Array, cells: Cells, block: Block, centred: tuple[bool, ...]) -> Block:
    """Centring makes a block and its complements look alike. Pick the one whose raw mean is the odd one."""
    means, shape = _quarter_means(array, cells, block), cells.values.shape
    for rows, columns in [(1, 1)] if cells.symmetric else [(0, 1), (1, 0), (1, 1)]:
        others = np.delete(means, 2 * rows + columns)
        if (
            rows <= centred[0]
            and columns <= centred[1]
            and np.ptp(others) < abs(means[rows, columns] - others.mean()) * _ALIKE
        ):
            parts = [
                np.setdiff1d(np.arange(length), part) if flipped else part
                for length, part, flipped in zip(shape, (block.rows, block.columns), (rows, columns), strict=True)
            ]
            return replace(block, rows=parts[0], columns=parts[1], sign=block.sign * (-1) ** (rows + columns))
    return block
