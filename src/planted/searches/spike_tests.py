"""Is there another rank-one term in what a multiway fit leaves, and where?"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from planted.engine import Calibration, Run, calibrate
from planted.engine.effort import draws_for
from planted.lowrank.cells import Cells
from planted.lowrank.multilinear import Reals
from planted.lowrank.multiway_model import Fit
from planted.lowrank.rank_one import rank_one, unfolding
from planted.lowrank.serial_modes import serial_mode
from planted.lowrank.spectral import ends_in_gap, gaussian_edge, leading_factors, spectrum
from planted.lowrank.storage import flip_signs
from planted.models.spiked import gaussian_noise
from planted.results import Test

_CLEAR = 1.25
"""A term this far beyond every draw for an earlier one is clear."""


@dataclass(frozen=True, eq=False)
class SpikeTest:
    """`pvalues` and the columns of `factors` are for the significant terms. Sizes are in noise spreads.

    `threshold` is the size at which a term becomes significant, and `size` that of the largest. The
    significant terms are `clear` if a gap parts them from the rest.
    """

    test: Test
    pvalues: list[float]
    factors: list[Reals]
    size: float
    threshold: float
    spectrum: Reals | None = None
    calibration: Calibration | None = None
    clear: bool = False


def null_name(known_noise: bool) -> str:
    return "Gaussian noise" if known_noise else "independent noise"


def matrix_spikes(
    fit: Fit, alpha: float, share: float, most: int, *, upper_only: bool = False, widened: float = 0.0
) -> SpikeTest:
    """Tracy-Widom tests of the extreme values of a symmetric matrix, or of known noise, on `share` of the level.

    The edge is moved out by the share `widened` of itself.
    """
    cells, symmetric = fit.cells, fit.cells.symmetric
    # Balancing costs each side a dimension, and heavy tails lower the edge further, so this errs high.
    edge = gaussian_edge(fit.sides if cells.known else [max(length - 1, 1) for length in fit.sides], symmetric)
    edge = replace(edge, centre=edge.centre * (1 + widened))
    values = spectrum(fit.standardised, symmetric, most + 1)
    sizes = np.sort(np.abs(values))[::-1]
    if upper_only:
        edge, sizes = replace(edge, tails=1), values
    threshold = edge.threshold(alpha * share)
    pvalue = min(1.0, edge.pvalue(sizes[0]) / share)
    pvalues = [edge.pvalue(size) / share for size in sizes[:most] if size >= threshold]
    factors = []
    if pvalues:
        lift = (values[0] - values[-1]) * np.eye(len(values), dtype=np.float32) if upper_only else 0
        factors = leading_factors(fit.standardised + lift, symmetric, len(pvalues))
    how = "Tracy-Widom limit" + ("" if cells.known else ", conservative after balancing")
    test = Test("eigenvalue", sizes[0] * cells.unit, edge.z(sizes[0]), pvalue, how, null_name(cells.known))
    test = replace(test, accuracy="approximate")
    return SpikeTest(test, pvalues, factors, sizes[0], threshold, values, clear=ends_in_gap(sizes, len(pvalues)))


def tensor_spike(
    fit: Fit, run: Run, name: str, earlier: SpikeTest | None = None, *, filtered: int | None = None
) -> SpikeTest:
    """Rank the operator norm that a search finds, or the unfolding's, among those of null draws.

    Along a mode that was `filtered`, the draws keep whatever dependence an error in the filter has left.
    """
    cells, values = fit.cells, fit.trimmed
    size, vectors = rank_one(values, symmetric=cells.symmetric)
    statistic = partial(_unfolding_norm if name == "unfolding" else _operator_norm, cells.symmetric)
    observed = statistic(values) if name == "unfolding" else size
    serial = filtered
    if serial is None and not cells.known:
        serial = serial_mode(fit, values, run.stream("filter", fit.rank))
    if (
        serial is None
        and earlier
        and earlier.calibration
        and observed * cells.unit > _CLEAR * earlier.calibration.null.max()
    ):
        # Unit noise has nearly the same norm after every term, so a clear term needs no new draws.
        calibration = replace(earlier.calibration, observed=np.array([observed * cells.unit]))
    else:
        draw: Callable[[np.random.Generator], Reals]
        if cells.known:
            draw = partial(_gaussian, values.shape, cells.symmetric)
        else:
            # The fit squeezed the residual into fewer dimensions than flipped signs fill.
            # Sparse counts all have one sign, which gathers a few percent more in a small tensor.
            allowance = 1 + cells.sparse / sum(values.shape)
            stretch = np.float32(cells.unit * allowance * math.sqrt(cells.count / fit.freedom))
            draw = partial(flip_signs, values * stretch, originals=_originals(cells, serial))
        affordable = draws_for(values.size, 99)
        stage = f"{name} {fit.rank + 1}"
        calibration = calibrate(
            observed * cells.unit, partial(_score, statistic, draw), run, stage, affordable=affordable
        )
    test = calibration.test(name, 0, null_name(cells.known))
    if not cells.known:
        test = replace(test, calibration=f"{test.calibration}, by flipping signs", accuracy="approximate")
    threshold = float(np.quantile(calibration.null, 1 - run.alpha)) / cells.unit
    pvalues = [test.pvalue] if test.pvalue <= run.alpha else []
    factors = [vector[:, None] for vector in vectors]
    return SpikeTest(test, pvalues, factors, observed, threshold, calibration=calibration)


def _operator_norm(symmetric: bool, values: Reals) -> float:
    return rank_one(values, symmetric=symmetric)[0]


def _unfolding_norm(_: bool, values: Reals) -> float:
    return float(unfolding(values)[0][0])


def _score(statistic: Callable[[Reals], float], draw: Callable[[Any], Reals], rng: Any) -> float:
    return statistic(draw(rng))


def _gaussian(shape: tuple[int, ...], symmetric: bool, rng: np.random.Generator) -> Reals:
    return gaussian_noise(shape, rng, symmetric=symmetric).astype(np.float32)


def _originals(cells: Cells, serial: int | None) -> Reals | None:
    """For each cell, the flat position of the one whose sign it shares.

    That is the one that it mirrors; and along a `serial` mode, the first of its fibre, which keeps any dependence.
    """
    if not cells.ties and serial is None:
        return None
    shape = cells.values.shape
    positions = np.arange(math.prod(shape)).reshape(shape)
    for modes in cells.ties:
        for last in range(1, len(modes)):
            mirrors = [positions.swapaxes(mode, modes[last]) for mode in modes[: last + 1]]
            positions = np.minimum.reduce(mirrors)
    return np.broadcast_to(positions if serial is None else positions.take([0], axis=serial), shape).ravel()
