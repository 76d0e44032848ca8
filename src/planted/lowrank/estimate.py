"""A fitted array in the data's own units: its means, its signal and the scales of its noise."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from planted.data import Array
from planted.io.limits import check_cells
from planted.lowrank.cells import Indices
from planted.lowrank.multilinear import Reals, khatri_rao


@dataclass(frozen=True, eq=False)
class Estimate:
    """`means` and `signal` are sums of outer products, held as one matrix a mode, over the `kept` slices.

    The noise's standard deviation is the outer product of `spreads`. Slices that were not kept are constant or
    empty, and stand as they are in `data`.
    """

    data: Array
    kept: list[Indices]
    means: list[Reals]
    signal: list[Reals]
    spreads: list[Reals]

    def cells(self, rows: Any, columns: Any, *, signal: bool) -> Reals:
        """The means, with or without the signal, at these positions along the first two modes."""
        values = self.data.values
        chosen = [np.arange(length) for length in values.shape]
        for mode, wanted in enumerate((rows, columns)):
            chosen[mode] = chosen[mode] if wanted is None else np.atleast_1d(chosen[mode][wanted])
        check_cells([len(indices) for indices in chosen], 24)
        result = values[np.ix_(*chosen)]
        result = np.asarray(result.toarray() if sparse.issparse(result) else result, dtype=np.float64)
        factors = [np.c_[a, b] for a, b in zip(self.means, self.signal, strict=True)] if signal else self.means
        fitted = [np.isin(indices, kept) for indices, kept in zip(chosen, self.kept, strict=True)]
        parts = [
            factor[np.searchsorted(kept, indices[flags])]
            for factor, kept, indices, flags in zip(factors, self.kept, chosen, fitted, strict=True)
        ]
        result[np.ix_(*fitted)] = (parts[0] @ khatri_rao(parts[1:]).T).reshape([len(part) for part in parts])
        return result

    def with_short_modes(self, data: Array, modes: list[int]) -> "Estimate":
        """The same estimate of `data`, which has further `modes` of length 1."""
        parts = [list(part) for part in (self.kept, self.means, self.signal, self.spreads)]
        for mode in modes:
            ones = np.zeros(1, np.intp), np.ones_like(self.means[0][:1]), np.ones_like(self.signal[0][:1]), np.ones(1)
            for part, one in zip(parts, ones, strict=True):
                part.insert(mode, one)
        return Estimate(data, *parts)

    def scales(self) -> list[Reals]:
        scales = [np.zeros(length) for length in self.data.values.shape]
        for scale, kept, spreads in zip(scales, self.kept, self.spreads, strict=True):
            scale[kept] = spreads
        return scales
