"""How well one detector did on one model, worked out from its outcomes under both hypotheses."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.engine import Run
from planted.errors import InputError
from planted.experiments import intervals
from planted.experiments.hypotheses import name_of, parameters_of
from planted.experiments.intervals import Estimate
from planted.experiments.replicates import Rows

Floats = NDArray[np.float64]

SCHEMA = 1
MEASURES = "level", "power", "risk", "least_risk", "auc", "f1", "overlap"


class Roc(NamedTuple):
    """The level and power of rejecting above each of `thresholds`, which fall from the largest to -inf."""

    level: Floats
    power: Floats
    thresholds: Floats


@dataclass(frozen=True, eq=False)
class Power:
    """One detector on one model. Each measure is an `Estimate`: a value with a 95% interval.

    A statistic rejects above `threshold`. Unless the caller fixed it, that comes from the null draws and
    keeps the level at most `alpha`; the intervals then include its uncertainty. A test that gives p-values
    rejects at `alpha`, has no `threshold`, and its statistics are minus its p-values.

    `risk` is level + 1 - power. `least_risk` is the risk at the best threshold, chosen on each half of the
    draws and judged on the other. `auc` is the area under `roc()`. `f1` compares the members found with
    the true ones and `overlap` the factors (mean |cosine|); each is None where it does not apply.
    """

    model: str
    parameters: dict[str, Any]
    detector: str
    draws: int
    alpha: float
    seed: int
    threshold: float | None
    level: Estimate
    power: Estimate
    risk: Estimate
    least_risk: Estimate
    auc: Estimate
    f1: Estimate | None
    overlap: Estimate | None
    null_statistics: Floats = field(repr=False)
    statistics: Floats = field(repr=False)

    def roc(self) -> Roc:
        return _roc(self.null_statistics, self.statistics)

    def to_dict(self) -> dict[str, Any]:
        """The measures, the ROC curve and the raw statistics, as strict JSON values."""
        stored = {"schema": SCHEMA, **vars(self)}
        stored |= {name: stored[name] and stored[name]._asdict() for name in MEASURES}
        stored |= {name: stored[name].tolist() for name in ("null_statistics", "statistics")}
        curve = self.roc()
        return stored | {"roc": {"level": curve.level.tolist(), "power": curve.power.tolist()}}

    def __str__(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self.parameters.items() if value not in (None, []))
        rule = f"at p <= {self.alpha:g}" if self.threshold is None else f"above {self.threshold:.6g}"
        lines = [
            f"{self.detector} on {self.model}" + f" ({settings})" * bool(settings),
            f"{self.draws:,} draws of each hypothesis, seed {self.seed}; rejecting {rule}; 95% intervals",
            *(f"  {name.replace('_', ' '):<11}{getattr(self, name)}" for name in MEASURES if getattr(self, name)),
        ]
        return "\n".join(lines)


def assess(null: Rows, planted: Rows, run: Run, model: Any, detector: str, threshold: float | None = None) -> Power:
    """Summarise the outcomes on equally many draws of each hypothesis."""
    before, (after, _, f1, overlap) = null[:, 0].copy(), planted.T.copy()
    raw = np.isnan(np.concatenate((null[:, 1], planted[:, 1])))
    if raw.any() != raw.all():
        raise InputError(f"{detector} must give a p-value or verdict on every draw, or on none")
    if raw.all() and threshold is None:
        threshold, level, power = _calibrated(before, after, run.alpha)
        risk = intervals.risk(Estimate(*[level.value] * 3), power)
    else:
        if not raw.all() and threshold is not None:
            raise InputError(f"threshold does not apply to {detector}, which gives its own p-value or verdict")
        level, power = (
            intervals.proportion(rows[:, 1] <= run.alpha if threshold is None else rows[:, 0] > threshold)
            for rows in (null, planted)
        )
        risk = intervals.risk(level, power)
    return Power(
        name_of(model), parameters_of(model), detector, len(after), run.alpha, run.seed, threshold,
        level, power, risk, _least_risk(before, after), _auc(before, after),
        intervals.bounded_mean(f1), intervals.bounded_mean(overlap), before, after,
    )  # fmt: skip


def check_draws(draws: int, alpha: float) -> None:
    if 1 / (draws + 1) > alpha:
        least = math.ceil(1 / alpha) - 1
        raise InputError(f"draws must be at least {least} to place a threshold at alpha={alpha:g}; got {draws}")


def _calibrated(null: Floats, planted: Floats, alpha: float) -> tuple[float, Estimate, Estimate]:
    """Reject when the Monte Carlo p-value against `null` is at most alpha."""
    draws = len(null)
    check_draws(draws, alpha)
    ranked = np.concatenate(([math.inf], np.sort(null)[::-1], [-math.inf]))
    rank = int(np.count_nonzero(np.arange(1, draws + 1) / (draws + 1) <= alpha))
    # The null's true quantile lies between these two order statistics 95 times in 100.
    strict, loose = np.searchsorted(special.bdtr(np.arange(draws + 1), draws, alpha), (0.025, 0.975))
    power = intervals.proportion(planted > ranked[rank])
    least, most = (float(np.mean(planted > ranked[place])) for place in (max(strict, 1), loose + 1))
    power = intervals.widened(power, power.value - least, most - power.value)
    return float(ranked[rank]), intervals.proportion(null > ranked[rank]), power


def _roc(null: Floats, planted: Floats) -> Roc:
    thresholds = np.append(np.unique(np.concatenate((null, planted)))[::-1], -math.inf)
    level, power = (1 - np.searchsorted(np.sort(x), thresholds, "right") / len(x) for x in (null, planted))
    return Roc(level, power, thresholds)


def _least_risk(null: Floats, planted: Floats) -> Estimate:
    alarms, hits = [], []
    for half in (0, 1):
        level, power, thresholds = _roc(null[half::2], planted[half::2])
        best = int(np.argmax(power - level))
        threshold = thresholds[best : best + 2].mean()
        alarms.append(null[1 - half :: 2] > threshold)
        hits.append(planted[1 - half :: 2] > threshold)
    return intervals.risk(*(intervals.proportion(np.concatenate(events)) for events in (alarms, hits)))


def _auc(null: Floats, planted: Floats) -> Estimate:
    """The chance that a planted draw outscores a null one, with DeLong's variance."""

    def placed(values: Floats, among: Floats) -> Floats:
        among = np.sort(among)
        return (np.searchsorted(among, values, "left") + np.searchsorted(among, values, "right")) / 2 / len(among)

    wins, losses = placed(planted, null), placed(null, planted)
    variance = (wins.var() + losses.var()) / (len(null) - 1)
    return intervals.bounded(float(wins.mean()), float(variance), len(null))
