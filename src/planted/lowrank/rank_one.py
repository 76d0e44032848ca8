"""The operator norm of a tensor: a search for its best rank-one term."""

import numpy as np
from scipy import linalg

from planted.lowrank.multilinear import Reals, but, khatri_rao, unfold, unit_columns
from planted.runtime import checkpoint


def unfolding(tensor: Reals, count: int = 1) -> tuple[Reals, Reals]:
    """The largest singular values of the unfolding along the shortest mode, and their short vectors."""
    rows = unfold(tensor, int(np.argmin(tensor.shape)))
    top = (max(len(rows) - count, 0), len(rows) - 1)
    values, vectors = linalg.eigh(rows @ rows.T, subset_by_index=top, check_finite=False)
    return np.sqrt(np.maximum(values[::-1], 0)), vectors[:, ::-1]


def rank_one(tensor: Reals, *, symmetric: bool = False, starts: int = 8, steps: int = 12) -> tuple[float, list[Reals]]:
    """A lower bound on the operator norm, and the unit vectors, one a mode, that attain it.

    The unfolding's leading vectors start alternating power iterations, which run side by side, so that a
    step costs two matrix products with the tensor.

    >>> from planted.models import SpikedTensor
    >>> sample = SpikedTensor(n=30, beta=5).sample(rng=0)
    >>> value, vectors = rank_one(sample.data, symmetric=True)
    >>> bool(abs(vectors[0] @ sample.truth.factors[0][0]) > 0.95)
    True
    """
    first = int(np.argmin(tensor.shape))
    rows, rest = unfold(tensor, first), but(tensor.shape, first)
    lead = unfolding(tensor, starts)[1]
    rng = np.random.default_rng(0)
    others = [
        lead if symmetric else rng.standard_normal((length, lead.shape[1])).astype(tensor.dtype) for length in rest
    ]
    previous = 0.0
    for step in range(steps):
        checkpoint()
        slices = (lead.T @ rows).reshape(-1, *rest)
        for _ in range(1 if step or symmetric else 8):
            for mode in range(len(rest)):
                others[mode] = unit_columns(_contracted(slices, others, mode))
        lead = rows @ khatri_rao(others)
        values = np.linalg.norm(lead, axis=0)
        lead = unit_columns(lead)
        if values.sum() - previous <= 1e-5 * previous:
            break
        previous = values.sum()
    best = int(values.argmax())
    others.insert(first, lead)
    return float(values[best]), [vectors[:, best].astype(np.float64) for vectors in others]


def _contracted(slices: Reals, vectors: list[Reals], mode: int) -> Reals:
    """For each start (the first axis), contract every other mode but `mode` with that start's vector."""
    count = len(slices)
    for columns in reversed(vectors[mode + 1 :]):
        slices = slices.reshape(count, -1, len(columns)) @ np.ascontiguousarray(columns.T)[:, :, None]
    for columns in vectors[:mode]:
        slices = np.ascontiguousarray(columns.T)[:, None] @ slices.reshape(count, len(columns), -1)
    return slices.reshape(count, -1).T
