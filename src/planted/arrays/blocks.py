"""From significant blocks to groups: telling a block from the tail of a smooth component."""

import math
from dataclasses import replace

import numpy as np

from planted.arrays.block_search import Block, BlockSearch
from planted.arrays.cells import Cells, Indices
from planted.arrays.fit import Fit
from planted.arrays.looks import null_name
from planted.arrays.multilinear import Reals, scaled
from planted.data import Array
from planted.results import Group, Test


def block_test(search: BlockSearch, block: Block, share: float) -> Test:
    name, over = ("block", "all blocks") if search.named is None else ("group", "signs and columns")
    how = f"Chernoff bound, summed over {over}: conservative"
    pvalue, null = min(1.0, block.pvalue / share), null_name(search.fit.cells)
    return Test(name, block.sign * block.z, block.z, pvalue, how, null, len(block.rows))


def find_groups(
    array: Array, search: BlockSearch, block: Block, final: Fit, alpha: float, share: float, most: int
) -> list[Group]:
    """Take out one significant block after another. `final` is the fit with all the components."""
    groups: list[Group] = []
    pvalue = 0.0
    while len(groups) < most and block.pvalue <= alpha * share:
        if final.rank and search.size is None and not _is_flat(search.fit, final, block):
            break
        pvalue = max(pvalue, block.pvalue / share)
        groups.append(_group(array, search, block, pvalue))
        if search.named is not None or len(groups) == most:
            break
        rest = search.fit.without(np.ix_(block.rows, block.columns))
        if rest.exhausted or not rest.converged:
            break
        search = replace(search, fit=rest)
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
        if uneven @ uneven - noise > 0.06 * (affinity @ affinity):
            return False
    return True


def _group(array: Array, search: BlockSearch, block: Block, pvalue: float) -> Group:
    cells = search.fit.cells
    if search.named is None and search.size is None and not cells.known:
        block = _odd_quarter(array, cells, block)
    inside = block.sign * search.values[np.ix_(block.rows, block.columns)].astype(np.float64)
    rows, evidence = ranked(cells.kept[0][block.rows], inside.sum(axis=1) / math.sqrt(inside.shape[1]))
    columns, column_evidence = ranked(cells.kept[1][block.columns], inside.sum(axis=0) / math.sqrt(len(inside)))
    means = _quarter_means(array, cells, block)
    expected = 0.0 if cells.known else means[0, 1] + means[1, 0] - means[1, 1]
    found_by = "message passing" if search.named is None else "name"
    observed = {"mean": float(means[0, 0])}
    group = Group(
        array.names(0, rows),
        "dense",
        pvalue,
        null_name(cells),
        found_by,
        observed,
        {"mean": float(expected)},
        evidence,
        rows,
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
    if cells.symmetric:
        raw = np.fmax(raw, raw.T)
    present = np.ones(raw.shape, bool) if cells.missing is None else ~cells.missing
    inside = [np.isin(np.arange(n), part) for n, part in zip(raw.shape, (block.rows, block.columns), strict=True)]
    rows, columns = (np.array([flags, ~flags], dtype=np.float64) for flags in inside)
    counts = np.maximum(rows @ present @ columns.T, 1)
    return np.asarray(rows @ (np.where(present, raw, 0) / raw.size) @ columns.T * (raw.size / counts))


def _odd_quarter(array: Array, cells: Cells, block: Block) -> Block:
    """Centring makes a block and its complements look alike. Pick the one whose raw mean is the odd one."""
    means, shape = _quarter_means(array, cells, block), cells.values.shape
    for rows, columns in [(1, 1)] if cells.symmetric else [(0, 1), (1, 0), (1, 1)]:
        others = np.delete(means, 2 * rows + columns)
        if np.ptp(others) < abs(means[rows, columns] - others.mean()) / 8:
            parts = [
                np.setdiff1d(np.arange(length), part) if flipped else part
                for length, part, flipped in zip(shape, (block.rows, block.columns), (rows, columns), strict=True)
            ]
            return replace(block, rows=parts[0], columns=parts[1], sign=block.sign * (-1) ** (rows + columns))
    return block
