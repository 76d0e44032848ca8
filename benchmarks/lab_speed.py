"""The speed of `planted.power`, `planted.theory` and `planted reproduce`."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import planted

N, K, D, Q, DRAWS = 1000, 100, 8, 0.5, 1000


def timed(work):
    began = time.perf_counter()
    result = work()
    return time.perf_counter() - began, result


def plain_loop():
    """Sample, centre, multiply: the loop that a researcher would write, with BLAS on every core."""
    rng, t = np.random.default_rng(0), planted.theory.cap_threshold(Q, D)

    def statistic(hidden):
        a = rng.random((N, N)) < Q
        if hidden:
            x = rng.standard_normal((K, D))
            x /= np.linalg.norm(x, axis=1, keepdims=True)
            a[:K, :K] = x @ x.T >= t
        b = np.triu(a - Q, 1)
        b = b + b.T
        return np.sum((b @ b) * b) / 6

    null, alternative = (np.array([statistic(hidden) for _ in range(DRAWS)]) for hidden in (False, True))
    return np.mean(alternative > np.quantile(null, 0.95))


def ours(jobs=None, draws=DRAWS):
    return planted.power(planted.models.PlantedGeometry(N, K, D, Q), draws=draws, rng=0, jobs=jobs).power


def rows():
    """The workers' times are each the best of three in one process, so their start-up is left out."""
    ours(draws=20)
    one, two = np.min([[timed(lambda jobs=jobs: ours(jobs))[0] for jobs in (1, 2)] for _ in range(3)], axis=0)
    (fast, power), (slow, plain) = timed(ours), timed(plain_loop)
    if abs(power.value - plain) > 0.1:
        raise AssertionError(f"the two loops disagree: power {power} against {plain}")
    work = f"Triangle-test power, n={N}, {DRAWS} draws of each hypothesis"
    yield work, "plain NumPy loop", fast, slow
    yield f"{work}, two warm workers", "one worker", two, one


def times():
    """Each reference value is timed in the order of the file, with the imports that it sets off."""
    code = (
        "import time, reference\n"
        "def seconds(entry):\n"
        "    began = time.perf_counter(); reference.computed(entry); return time.perf_counter() - began\n"
        "print(max(map(seconds, reference.ENTRIES)))"
    )
    folder = Path(__file__).resolve().parents[1] / "tests" / "theory"
    slowest = subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, check=True)
    yield "The slowest reference value of planted.theory", float(slowest.stdout)


def reproduce():
    with tempfile.TemporaryDirectory() as folder:
        command = [Path(sys.executable).with_name("planted"), "reproduce", "-o", folder, "--jobs", "2"]
        yield "`planted reproduce`", timed(lambda: subprocess.run(command, check=True, capture_output=True))[0]
