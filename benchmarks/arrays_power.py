"""Power and recovery of `detect` on arrays, told nothing, and the spectral paper's limits by simulation.

python benchmarks/arrays_power.py [--draws 30] [--only TEXT]
"""

import argparse
import math

import numpy as np
from scipy.stats import binomtest

import planted
from planted.models import (
    HiddenClique,
    PlantedSubmatrix,
    PlantedWishart,
    SpikedGOE,
    SpikedTensor,
)
from planted.searches.below_threshold import log_determinant, trace_test

CELLS = [
    (SpikedGOE(2000, 1.25), {}),
    *((HiddenClique(2000, k), {}) for k in (42, 30, 27)),
    (PlantedSubmatrix(500, 2000, 15, 60), {}),
    (SpikedTensor(100, 2.8), {}),
    (PlantedWishart(1000, 70, 8), {"test": "geometry", "resamples": 19}),
]


def recovery(result, truth):
    """F1 of the first group where members were hidden, and otherwise the first component's overlap."""
    if len(truth.members):
        found = result.groups[0].members if result.groups else []
        return 2 * len(np.intersect1d(found, truth.members)) / (len(found) + len(truth.members))
    return abs(truth.factors[0][0] @ result.components[0].factors[0]) if result.components else 0.0


def power_row(model, options, draws):
    hits, recoveries = 0, []
    for seed in range(draws):
        sample = model.sample(rng=[1, seed])
        result = planted.detect(planted.Array(sample.data), rng=seed, jobs=1, **options)
        hits += result.detected
        recoveries.append(recovery(result, sample.truth))
    low, high = binomtest(hits, draws).proportion_ci()
    return f"| {model} | {hits} of {draws} | {low:.2f} to {high:.2f} | {np.median(recoveries):.2f} |"


def limit_rows(rng):
    def row(what, values, limit):
        error = np.std(values) / math.sqrt(len(values))
        return f"| {what} | {np.mean(values):.3f} ± {error:.3f} | {limit:.3f} |"

    tops = [SpikedGOE(4000, 1.5).spectrum(1, rng=rng)[0] for _ in range(1000)]
    yield row("Top eigenvalue, n=4000, beta=1.5", tops, 1.5 + 1 / 1.5)
    samples = (SpikedGOE(500, 1.5).sample(rng=rng) for _ in range(100))
    overlaps = [(np.linalg.eigh(s.data)[1][:, -1] @ s.truth.factors[0][0]) ** 2 for s in samples]
    yield row("Squared overlap, n=500, beta=1.5", overlaps, 1 - 1 / 1.5**2)
    beta, ell, errors = 0.8, -math.log(1 - 0.8**2), []
    for _ in range(1500):
        noise, spiked = (SpikedGOE(300, strength).sample(rng=rng).data for strength in (0, beta))
        by_trace = trace_test(noise, beta).rejects + (not trace_test(spiked, beta).rejects)
        errors.append([by_trace, (log_determinant(noise, beta) > ell) + (log_determinant(spiked, beta) <= ell)])
    yield row("Trace test's risk, n=300, beta=0.8", np.array(errors)[:, 0], math.erfc(beta / 4))
    yield row("Log-determinant test's risk, the same", np.array(errors)[:, 1], math.erfc(math.sqrt(ell) / 4))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=30)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    print("| Model | Found | 95% interval | Median F1 or overlap |\n|---|---:|---|---:|")
    for model, options in CELLS:
        if given.only in repr(model):
            print(power_row(model, options, given.draws), flush=True)
    if given.only in "limits":
        print("\n| Quantity | Simulated | Theory |\n|---|---:|---:|")
        print(*limit_rows(np.random.default_rng(0)), sep="\n")


if __name__ == "__main__":
    main()
