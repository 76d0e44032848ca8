"""Weighted least squares for an array's means, scales and low-rank terms.

The model is: nuisance means + rank-one terms + noise whose spread is a product of one scale a mode. Each
mode has a small basis, at least the constant. The nuisance means are everything that is arbitrary along one
mode and lies in the bases along the others; with constant bases these are the row and column means.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from typing import Any, Self

import numpy as np
from scipy import special

from planted.lowrank.cells import Cells
from planted.lowrank.multilinear import Reals, but, contract, fold, khatri_rao, scaled, unfold

_SWEEPS = 60
_WEIGHT_SWEEPS = 20
_TINY = 1e-60
_LONGEST_STEP = 99
_BALANCED = 1e-3
_SETTLED = 2e-3
"""The sum of squares that a last sweep may move, in noise variances for each slice."""
_TRIMMED_ONE_IN = 20
_VERY_UNEQUAL = 5


@dataclass(frozen=True, eq=False)
class Fit:
    """A fitted model and what it leaves. Each list has one entry a mode.

    `weights` are reciprocal noise scales. `reliability` is the share of the differences between a mode's
    scales that is real, and `leverage` the share of each slice's noise that the fit absorbs. `means` holds each
    slice's coefficients on the products of the other modes' bases.
    """

    cells: Cells
    residual: Reals
    bases: list[Reals]
    factors: list[Reals]
    weights: list[Reals]
    leverage: list[Reals]
    reliability: list[float]
    converged: bool = True
    means: tuple[Reals | float, ...] = ()

    @classmethod
    def of(cls, cells: Cells, directions: list[Reals | None] | None = None) -> Self:
        """Fit the means and scales. `directions` adds a vector to the basis of some modes."""
        shape = cells.values.shape
        factors = [np.empty((length, 0)) for length in shape]
        weights, leverage = _first_weights(cells), [np.zeros(length) for length in shape]
        if cells.known:
            return cls(cells, cells.values, factors, factors, weights, leverage, [0.0] * len(shape))
        bases = [
            np.ones((len(w), 1)) if g is None else np.c_[np.ones(len(w)), g - np.average(g, weights=w * w)]
            for w, g in zip(weights, directions or [None] * len(shape), strict=True)
        ]
        return cls(cells, cells.values, bases, factors, weights, leverage, [0.0] * len(shape))._settled()

    def extended(self, factors: list[Reals]) -> Self:
        """Refit with more rank-one terms, which start from `factors` of the standardised residual."""
        starts = [new * (1 / gain)[:, None] for new, gain in zip(factors, self.gains, strict=True)]
        starts[0] = np.zeros_like(starts[0])
        joined = [np.c_[old, new] for old, new in zip(self.factors, starts, strict=True)]
        return replace(self, factors=joined)._restarted()

    def beside(self, factors: list[Reals]) -> Self:
        """Refit the means and scales beside these terms, which are held as they are."""
        terms = (factors[0] @ khatri_rao(factors[1:]).T).reshape(self.residual.shape)
        if self.cells.missing is not None:
            terms[self.cells.missing] = 0
        return replace(replace(self, residual=self.residual - terms)._settled(), factors=factors)

    def without(self, block: tuple[Any, ...]) -> Self:
        """Refit with the cells of `block` left out."""
        cells = self.cells.without(block)
        residual = self.residual.copy()
        residual[block] = 0
        if cells.known:
            return replace(self, cells=cells, residual=residual)
        return replace(self, cells=cells, residual=residual)._restarted()

    @property
    def rank(self) -> int:
        return int(self.factors[0].shape[1])

    @property
    def sides(self) -> list[int]:
        """The dimensions that the residual has left. Only a matrix loses whole dimensions to the fit."""
        shape = self.residual.shape
        if len(shape) > 2:
            return list(shape)
        taken = [basis.shape[1] + self.rank for basis in self.bases]
        return [length - count for length, count in zip(shape, taken, strict=True)]

    @property
    def freedom(self) -> float:
        """The number of cells less the number of fitted parameters, roughly."""
        shape = self.residual.shape
        if len(shape) == 2:
            return math.prod(max(length, 0) for length in self.sides) - self.residual.size + self.cells.count
        widths = [basis.shape[1] for basis in self.bases]
        means = sum((n - widths[m]) * math.prod(but(widths, m)) for m, n in enumerate(shape))
        parameters = means + math.prod(widths) + self.rank * (sum(shape) - len(shape) + 1)
        return self.cells.count - parameters * self.cells.echo**2

    @cached_property
    def noise(self) -> float:
        """The spread of the weighted residual."""
        if self.cells.known:
            return 1.0
        return math.sqrt(self.inner(self.residual, self.residual) / max(self.freedom, 1))

    @cached_property
    def exhausted(self) -> bool:
        """Whether nothing is left but rounding."""
        if self.cells.known:
            return self.freedom < 1
        return self.freedom < 1 or self.noise**2 * self.freedom <= 1e-25 * self._weighted_total

    @cached_property
    def _weighted_total(self) -> float:
        return self.inner(self.cells.values, self.cells.values)

    def mean_factors(self) -> list[Reals]:
        """The nuisance means as a sum of outer products: one matrix a mode, with a column a product."""
        products: list[list[Reals]] = [[np.zeros(length) for length in self.residual.shape]]
        for mode, coefficients in enumerate(self.means):
            bases = product(*(basis.T for basis in but(self.bases, mode)))
            products += [
                [*others[:mode], own, *others[mode:]]
                for own, others in zip(np.transpose(coefficients), bases, strict=True)
            ]
        return [np.column_stack(vectors) for vectors in zip(*products, strict=True)]

    def inner(self, a: Reals, b: Reals) -> float:
        squares = [w * w for w in self.weights]
        return float(squares[0] @ contract(a * b, squares, 0))

    @cached_property
    def gains(self) -> list[Reals]:
        """Scales that give every slice of the residual exactly its expected sum of squares (Sinkhorn).

        No row can then carry an eigenvalue by its size alone, whatever the noise's tails and variances.
        """
        if self.cells.known:
            return self.weights
        squares, squared = self.residual**2, [w * w for w in self.weights]
        squared[0] = squared[0] / max(self.noise**2, _TINY)
        total = math.prod(self.sides) if squares.ndim == 2 else self.freedom
        targets = [total * (1 - h) / (1 - h).sum() for h in self.leverage]
        for _ in range(_WEIGHT_SWEEPS):
            worst = 0.0
            for mode, target in enumerate(targets):
                # The cap on each step keeps a slice that the fit absorbed from being blown up to noise.
                step = target / np.maximum(
                    squared[mode] * contract(squares, squared, mode), target / (_LONGEST_STEP + 1)
                )
                squared[mode] = squared[mode] * np.where(step < _LONGEST_STEP, step, 1)
                worst = max(worst, float(np.abs(np.log(step)).max()))
            if worst < _BALANCED:
                break
        return _tied([np.sqrt(gain) for gain in squared], self.cells)

    @cached_property
    def standardised(self) -> Reals:
        """The residual with unit noise variance in every slice."""
        values = scaled(self.residual, self.gains).astype(np.float32)
        if self.cells.symmetric and values.ndim == 2:
            return np.asarray((values + values.T) / 2)
        return values

    @cached_property
    def trimmed(self) -> Reals:
        """The standardised residual with its few wildest cells pulled in: too few to move any mean."""
        values = self.standardised
        if self.cells.known:
            return values
        few = min(sum(values.shape), values.size // _TRIMMED_ONE_IN)
        limit = max(float(np.partition(np.abs(values), -1 - few, axis=None)[-1 - few]), 3.0)
        return np.clip(values, -limit, limit)

    def regress(self, mode: int, values: Reals) -> tuple[Reals, Reals, Reals]:
        """Regress each slice of `values` along `mode` on the other modes' bases and factors.

        Returns the coefficients, the design, and the leverage of each of a slice's cells.
        """
        design = np.c_[reduce(np.kron, but(self.bases, mode)), khatri_rao(but(self.factors, mode))]
        weights = reduce(np.kron, but(self.weights, mode))
        weighted = design * weights[:, None]
        norms = np.maximum(np.linalg.norm(weighted, axis=0), _TINY)
        weighted /= norms
        size = design.shape[1]
        gram = weighted.T @ weighted + 1e-11 * np.eye(size)
        products = unfold(values, mode) @ (weighted * weights[:, None])
        inverse = np.linalg.inv(gram)
        if self.cells.missing is None:
            coefficients = products @ inverse
        else:
            pairs = (weighted[:, :, None] * weighted[:, None]).reshape(len(weighted), -1)
            grams = gram - (self.cells.holes[mode] @ pairs).reshape(-1, size, size)
            coefficients = np.linalg.solve(grams, products[..., None])[..., 0]
        return coefficients / norms, design, ((weighted @ inverse) * weighted).sum(axis=1)

    def swept(self, values: Reals) -> tuple[Self, float]:
        """One pass over the modes on the residual `values`, and the weighted sum of squares that it moved."""
        fit, shape, moved = self, values.shape, 0.0
        leverage = [np.zeros(length) for length in shape]
        for mode in range(len(shape)):
            coefficients, design, cell_leverage = fit.regress(mode, values)
            change = coefficients @ design.T if mode == 0 else fold(coefficients @ design.T, mode, shape)
            values = values - change.reshape(shape)
            if self.cells.missing is not None:
                values[self.cells.missing] = 0
            weighted = design * reduce(np.kron, but(self.weights, mode))[:, None]
            each = ((coefficients @ (weighted.T @ weighted)) * coefficients).sum(axis=1)
            moved += float(self.weights[mode] ** 2 @ each)
            factors = list(fit.factors)
            factors[mode] = factors[mode] + coefficients[:, design.shape[1] - self.rank :]
            means = list(fit.means or [0.0] * len(shape))
            means[mode] = means[mode] + coefficients[:, : design.shape[1] - self.rank]
            fit = replace(fit, factors=factors, means=tuple(means))
            for place, other in enumerate(but(range(len(shape)), mode)):
                leverage[other] += unfold(cell_leverage.reshape(but(shape, mode)), place).mean(axis=1)
        return replace(fit, residual=values, leverage=[np.minimum(h, 1 - 1e-6) for h in leverage]), moved

    def _restarted(self) -> Self:
        """Settle from new weights, since those fitted to another model may have collapsed onto one slice.

        Very unequal slices may be in unlike units or may hold a strong term, so both readings are tried.
        """
        starts = [_first_weights(self.cells)]
        if max(weights.max() / weights.min() for weights in starts[0]) > _VERY_UNEQUAL:
            starts.append([np.ones(length) for length in self.residual.shape])
        return min((replace(self, weights=start)._settled() for start in starts), key=lambda fit: fit.noise)

    def _settled(self) -> Self:
        fit = self
        for sweep in range(_SWEEPS):
            fit, moved = fit.swept(fit.residual)
            if fit.exhausted or (sweep > 0 and moved < _SETTLED * sum(fit.residual.shape) * fit.noise**2):
                return replace(fit, converged=True)
            if sweep < _WEIGHT_SWEEPS and not self.cells.known:
                fit = fit._reweighted()
        return replace(fit, converged=False)

    def _reweighted(self) -> Self:
        """Estimate each slice's variance, and shrink the estimates together by their own sampling error."""
        squares = self.residual**2
        fourths = squares**2
        weights, reliability = list(self.weights), []
        for mode, leverage in enumerate(self.leverage):
            counts = self.cells.counts[mode]
            second = np.maximum(contract(squares, [w**2 for w in weights], mode), _TINY)
            fourth = contract(fourths, [w**4 for w in weights], mode)
            freedom = np.maximum(counts * self.freedom / self.cells.count, 1)
            variances = second / counts / (1 - leverage)
            logs = np.log(variances + np.median(variances) * np.exp(-freedom / 2) / 2)
            error = np.maximum(fourth / second**2 - 1 / counts, special.polygamma(1, freedom / 2)).mean()
            error *= math.prod(math.factorial(len(set(modes) - {mode})) for modes in self.cells.ties)
            reliability.append(max(0.0, 1 - float(error) / max(float(logs.var(ddof=1)), _TINY)))
            weights[mode] = np.exp(-reliability[-1] * (logs - logs.mean()) / 2)
        return replace(self, weights=_tied(weights, self.cells), reliability=reliability)


def _first_weights(cells: Cells) -> list[Reals]:
    """Reciprocal spreads of the raw slices, so that columns in unlike units do not leak into each other."""
    if cells.known:
        return [np.ones(length) for length in cells.values.shape]
    weights = []
    for mode, counts in enumerate(cells.counts):
        rows = unfold(cells.values, mode)
        centred = rows - (rows.sum(axis=1) / counts)[:, None]
        if cells.missing is not None:
            centred[unfold(cells.missing, mode)] = 0
        logs = np.log(np.maximum(np.einsum("ij,ij->i", centred, centred) / counts, _TINY))
        weights.append(np.exp((logs.mean() - logs) / 2))
    return weights


def _tied(scales: list[Reals], cells: Cells) -> list[Reals]:
    """Give modes that can be swapped one scale, the geometric mean of theirs."""
    for modes in cells.ties:
        shared = np.exp(np.mean([np.log(scales[mode]) for mode in modes], axis=0))
        for mode in modes:
            scales[mode] = shared
    return scales
