"""`power`: one detector on one model."""

from contextlib import closing
from typing import Any

import numpy as np

from planted.engine import Progress, Run
from planted.engine.cluster import on_cluster
from planted.errors import real_number
from planted.experiments.detectors import checked_draws, parsed, scorer
from planted.experiments.hypotheses import hypotheses
from planted.experiments.performance import Power, assess
from planted.experiments.replicates import Job, Outcome, score
from planted.runtime import single_threaded_blas


def power(
    model: Any,
    detector: Any = "auto",
    *,
    null: Any = None,
    draws: int | None = None,
    alpha: float = 0.05,
    threshold: float | None = None,
    rng: Any = None,
    jobs: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> Power:
    """Measure a detector's level, power, risk, ROC curve and recovery by simulation.

    `model` is one of `planted.models`, an object with `sample(rng=)` and `null()`, or a function of a NumPy
    generator that returns data. `null` replaces `model.null()`, and takes the same forms.

    `detector` is a built-in statistic's name ("auto" is the papers' own for the model), "detect", a
    `Detect`, or a function of the data. That returns a number that is larger for more evidence, a
    `Finding`, a bool, or anything with a `pvalue`. If it has an `rng` parameter, it is given a generator.
    It is called from `jobs` threads at once.

    Each hypothesis is drawn `draws` times: by default 1000, or 100 for `detect`. A statistic rejects above
    `threshold` if that is given, and otherwise above the null draws' upper `alpha` quantile.
    `cluster` is a Dask client or a scheduler's address. One `rng` gives one answer, whatever the workers.

    >>> from planted.models import PlantedGeometry
    >>> power(PlantedGeometry(n=100, k=50, d=4, q=0.5), draws=200, rng=0).power.value
    1.0
    """
    run = Run.start(rng, alpha=alpha, jobs=jobs, progress=progress)
    null, model = hypotheses(model, null)
    threshold = None if threshold is None else real_number("threshold", threshold)
    fitted = scorer(parsed(detector), null, model, run.alpha)
    count = checked_draws(draws, [fitted], run.alpha)
    work = [Job(null, "null", [fitted], range(count)), Job(model, "planted", [fitted], range(count))]
    rows = np.empty((2, count, len(Outcome._fields)))
    with (
        single_threaded_blas(),
        on_cluster(run, cluster) as run,
        closing(score(work, run, "draws")) as batches,
    ):
        for job, start, (outcomes,), _ in batches:
            rows[job, start : start + len(outcomes)] = outcomes
    return assess(rows[0], rows[1], run, model, fitted.name, threshold)
