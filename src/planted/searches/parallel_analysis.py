"""Is there another component in what a factor model leaves? Its largest singular value is put beside the null's.

The null shuffles each variable on its own (Buja and Eyuboglu, 1992), which is exact for exchangeable rows of any
law. The shuffles give way to a bound where the answer is plain, and to the Tracy-Widom limit where that holds.
"""

from dataclasses import dataclass, replace

import numpy as np

from planted.engine import Run, calibrate
from planted.engine.effort import draws_for
from planted.lowrank.factor_residual import Residual
from planted.lowrank.multilinear import Reals
from planted.lowrank.spectral import Edge
from planted.nulls.noise import ResidualDraw

_LARGEST_SIDE_BY_SIDE = 2e7
"""Each draw holds copies of the matrix, so with more cells than this they are made one at a time."""
_ALIKE = (0.8, 1.1)
"""Draws serve for another residual whose kurtosis is between these multiples of theirs."""


@dataclass(frozen=True, eq=False)
class NullLaw:
    """The null law of the largest singular value: sorted `draws`, or else the limit law at `edge`."""

    edge: Edge
    kurtosis: float
    how: str
    draws: Reals | None = None
    stopped_early: bool = False
    kind: tuple[bool, ...] = ()

    @classmethod
    def of(cls, residual: Residual, size: float, run: Run) -> "NullLaw":
        if residual.has_limit_law:
            return cls(residual.edge, residual.kurtosis, "Tracy-Widom limit")
        draw, stage = ResidualDraw.of(residual), f"eigenvalue {residual.fit.rank + 1}"
        run = run if residual.matrix.size <= _LARGEST_SIDE_BY_SIDE else replace(run, jobs=1)
        affordable = draws_for(residual.matrix.size, 199)
        calibration = calibrate(_tied(size), draw, run, stage, affordable=affordable)
        how = f"{calibration.test('', 0, '').calibration}, {draw.words}"
        draws = calibration.null[:, 0]
        return cls(residual.edge, residual.kurtosis, how, draws, calibration.stopped_early, residual.kind)

    def moved_to(self, residual: Residual) -> "NullLaw | None":
        """These draws at another rank, or None if the noise there is of another kind."""
        alike = _ALIKE[0] < residual.kurtosis / self.kurtosis < _ALIKE[1] and self.kind == residual.kind
        if self.draws is None or self.stopped_early or not alike or residual.has_limit_law:
            return None
        return replace(self, edge=residual.edge, draws=self.draws * residual.edge.centre / self.edge.centre)

    @property
    def spread(self) -> float:
        return self.edge.spread if self.draws is None else max(float(self.draws.std()), 1e-6 * self.edge.spread)

    def z(self, size: float) -> float:
        return self.edge.z(size) if self.draws is None else (size - float(self.draws.mean())) / self.spread

    def pvalue(self, size: float) -> float:
        if self.draws is None:
            return self.edge.pvalue(size)
        reached = int(np.count_nonzero(self.draws >= _tied(size)))
        return max(reached, 1) / len(self.draws) if self.stopped_early else (1 + reached) / (1 + len(self.draws))

    def threshold(self, alpha: float) -> float:
        if self.draws is None:
            return self.edge.threshold(alpha)
        if self.stopped_early:  # Too few draws for a quantile, so they only place the limit law.
            return float(self.draws.mean()) + self.spread * self.edge.z(self.edge.threshold(alpha))
        return float(np.quantile(self.draws, 1 - alpha))


def _tied(size: float) -> float:
    """Single precision must not lift the data above a draw that equals it."""
    return size * (1 - 2e-6)
