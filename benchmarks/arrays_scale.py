"""Seconds and peak memory of the default run on large arrays, each in a process of its own.

python benchmarks/arrays_scale.py [--only TEXT]
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import arrays_tables as tables
import numpy as np
from scipy import sparse

RUN = """
import re, sys, time, planted
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1e6
start = time.perf_counter()
result = planted.detect(sys.argv[1], kind=sys.argv[2], rng=0)
print(f"{len(result.components)} | {time.perf_counter() - start:.1f} | {peak():.2f}")
"""


def single_cells(rng, cells=68_000, genes=32_000, kinds=8):
    """About 40 million entries. Each kind of cell raises a twentieth of the genes, so there are 7 components."""
    means = rng.lognormal(0, 2.2, genes) * np.where(rng.random((kinds, genes)) < 0.05, 4.0, 1.0)
    parts = []
    for shares in means / means.sum(axis=1, keepdims=True):
        depths = rng.lognormal(6.75, 0.4, cells // kinds).astype(int)
        places = np.repeat(np.arange(len(depths)), depths), rng.choice(genes, depths.sum(), p=shares)
        parts.append(sparse.csr_array((np.ones(depths.sum(), np.float32), places), shape=(len(depths), genes)))
    return sparse.vstack(parts, format="csr")[rng.permutation(cells)]


def with_factors(values, rng):
    return values + 0.2 * rng.standard_normal((len(values), 3)) @ rng.standard_normal((3, values.shape[1]))


CASES = {
    "Gaussian, 2000 x 2000": lambda rng: tables.gaussian((2000, 2000), rng),
    "Skewed, 2000 x 2000, three factors": lambda rng: with_factors(rng.exponential(size=(2000, 2000)), rng),
    "Counts, 2000 x 2000": lambda rng: tables.overdispersed_counts((2000, 2000), rng),
    "Random walks, 2000 x 2000": lambda rng: tables.autoregressive((2000, 2000), 1, rng),
    "Symmetric, 2000 x 2000": lambda rng: tables.skewed_symmetric(2000, "lognormal", rng),
    "Gaussian, 100 x 100 x 100": lambda rng: tables.gaussian((100, 100, 100), rng),
    "Random walks, 100 x 100 x 100": lambda rng: tables.autoregressive((100, 100, 100), 1, rng),
    "Tall, 200,000 x 50, three factors": lambda rng: with_factors(rng.exponential(size=(200_000, 50)), rng),
    "Sparse and signed, 5000 x 5000, 50,000 entries": lambda rng: sparse.random_array(
        (5000, 5000), density=0.002, rng=rng, data_sampler=rng.standard_normal, format="csr"
    ),
    "Single cells, 68,000 x 32,000, 40 million entries": single_cells,
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="")
    only = parser.parse_args().only
    print("| Array | Components | Seconds | Peak GB |\n|---|---:|---:|---:|")
    for name in filter(lambda name: only in name, CASES):
        values = CASES[name](np.random.default_rng(0))
        with tempfile.TemporaryDirectory() as folder:
            if sparse.issparse(values):
                sparse.save_npz(path := Path(folder, "values.npz"), values, compressed=False)
            else:
                np.save(path := Path(folder, "values.npy"), values)
            command = [sys.executable, "-c", RUN, path, "matrix" if values.ndim == 2 else "tensor"]
            print(f"| {name} | {subprocess.check_output(command, text=True).strip()} |", flush=True)


if __name__ == "__main__":
    main()
