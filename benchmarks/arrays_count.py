"""How often the number of components is exactly right, beside four other rules; and power beside parallel analysis.

    python benchmarks/arrays_count.py [--draws 100] [--only TEXT]

The peers get standardised columns, as is usual. In each draw the true number is between 0 and 5, and each factor has
2 to 5 times the variance at which it would just leave white noise's spectrum.
"""

import argparse
import math
import warnings

import numpy as np
from scipy import signal, stats
from screenot.ScreeNOT import adaptiveHardThresholding
from sklearn.decomposition import PCA

import planted

SHAPES = [(300, 60), (80, 200)]


def hidden(shape, rank, rng):
    n, p = shape
    variances = rng.uniform(2, 5, rank) * (math.sqrt(p / n) + p / n)
    return rng.standard_normal((n, rank)) * np.sqrt(variances / p) @ rng.standard_normal((rank, p))


def _scales(length, rng):
    return 10 ** rng.uniform(-0.5, 0.5, length)


def _counts(signal, rng):
    rates = 5 * np.outer(_scales(len(signal), rng), _scales(signal.shape[1], rng))
    return rng.poisson(rates * np.maximum(1 + signal / math.sqrt(5), 0)).astype(float)


def _answers(signal, rng):
    return np.clip(np.round(rng.uniform(2, 4, signal.shape[1]) + signal + rng.standard_normal(signal.shape)), 1, 5)


NOISES = {
    "white": lambda s, rng: s + rng.standard_normal(s.shape),
    "heavy-tailed": lambda s, rng: s + rng.standard_t(3, s.shape) / math.sqrt(3),
    "unequal scales": lambda s, rng: (
        (s + rng.standard_normal(s.shape)) * np.outer(_scales(len(s), rng), _scales(s.shape[1], rng))
    ),
    "counts": _counts,
    "questionnaire": _answers,
    "autocorrelated": lambda s, rng: s + signal.lfilter([0.8], [1, -0.6], rng.standard_normal(s.shape), axis=0),
}


def _sizes(values):
    return np.linalg.svd(values, compute_uv=False)


def parallel_analysis(values, rng, draws=39):
    """Each singular value beside the 95th percentile of the same one in shuffles (Buja and Eyuboglu, 1992)."""
    shuffled = np.array([_sizes(rng.permuted(values, axis=0)) for _ in range(draws)])
    reached = (shuffled >= _sizes(values)).sum(axis=0)
    return int(np.argmin(np.r_[(1 + reached) / (1 + draws) <= 0.05, False]))


def gavish_donoho(values, _):
    """The optimal hard threshold for an unknown noise level (2014)."""
    sizes, beta = _sizes(values), min(values.shape) / max(values.shape)
    return int(np.sum(sizes > np.polyval([0.56, -0.95, 1.82, 1.43], beta) * np.median(sizes)))


def screenot(values, _):
    return int(adaptiveHardThresholding(values, 10, "i")[2])


def minka(values, _):
    """scikit-learn needs more rows than columns, and never answers 0."""
    return PCA("mle").fit(values if len(values) >= values.shape[1] else values.T[:, :-1]).n_components_


PEERS = {"Parallel analysis": parallel_analysis, "Gavish-Donoho": gavish_donoho, "ScreeNOT": screenot, "mle": minka}


def count_row(name, shape, draws):
    right = np.zeros(1 + len(PEERS), int)
    for seed in range(draws):
        rng, rank = np.random.default_rng([7, seed]), seed % 6
        values = NOISES[name](hidden(shape, rank, rng), rng)
        ours = len(planted.detect(planted.Array(values), rng=rng, jobs=1).components)
        right += np.array([ours, *(peer(stats.zscore(values), rng) for peer in PEERS.values())]) == rank
    return f"| {name}, {shape[0]} x {shape[1]} | {' | '.join(map(str, right))} |"


def power_row(shape, draws):
    """One spike of 1.5 times the variance at which it leaves the noise's spectrum in the limit."""
    n, p, found = *shape, np.zeros(2, int)
    for seed in range(draws):
        rng = np.random.default_rng([8, seed])
        spike = np.outer(rng.standard_normal(n), stats.uniform_direction(p).rvs(random_state=rng))
        values = rng.standard_normal(shape) + math.sqrt(1.5 * math.sqrt(p / n)) * spike
        found[0] += planted.detect(planted.Array(values), rng=rng, jobs=1).detected
        found[1] += parallel_analysis(stats.zscore(values), rng, 199) > 0
    return f"| {n} x {p} | {found[0]} | {found[1]} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    warnings.simplefilter("ignore")
    print(f"| Noise | planted | {' | '.join(PEERS)} |\n|---|{'---:|' * (1 + len(PEERS))}")
    for name in filter(lambda name: given.only in name, NOISES):
        for shape in SHAPES:
            print(count_row(name, shape, given.draws), flush=True)
    if given.only in "power":
        print("\n| Weak spike | planted | Parallel analysis |\n|---|---:|---:|")
        for shape in [(100, 20), (300, 100)]:
            print(power_row(shape, given.draws), flush=True)


if __name__ == "__main__":
    main()
