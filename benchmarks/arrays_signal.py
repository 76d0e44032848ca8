"""Factors and blocks in the kinds of table that people have, and the components of real files.

python benchmarks/arrays_signal.py [--draws 20] [--only TEXT]
"""

import argparse
from functools import cache, partial

import arrays_tables as tables
import numpy as np
import pandas as pd
from common import DATA, f1
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import planted


def factors(shape, rank, size, rng):
    return size * rng.normal(size=(shape[0], rank)) @ rng.normal(size=(rank, shape[1]))


def one_wild_cell(value, rng):
    values = rng.normal(size=(200, 100)) + factors((200, 100), 1, 0.3, rng)
    values[rng.integers(200), rng.integers(100)] = value
    return values


def in_time(shape, phi, rng):
    return tables.autoregressive(shape, phi, rng) + factors(shape, 2, 0.7, rng)


COUNTS = {
    "A general factor, 500 x 10": (lambda rng: 0.7 * rng.normal(size=(500, 1)) + 0.7 * rng.normal(size=(500, 10)), 1),
    "Two of three columns correlated at 0.995, 5000 x 3": (
        lambda rng: rng.normal(size=(5000, 3)) @ np.array([[1, 1, 0], [0, 0.1, 0], [0, 0, 1]]),
        1,
    ),
    "A spike and one cell of 999999": (partial(one_wild_cell, 999999), 1),
    "A spike and one cell of 1e20": (partial(one_wild_cell, 1e20), 1),
    **{
        f"Two factors in AR(1) noise at {phi}, {shape[0]} x {shape[1]}": (partial(in_time, shape, phi), 2)
        for shape in [(300, 40), (60, 200)]
        for phi in (0.3, 0.9, 1)
    },
}


def with_block(values, shape, rises, rng, *, adjacent=False):
    rows, columns = (rng.choice(length, side, replace=False) for length, side in zip(values.shape, shape, strict=True))
    rows = np.arange(shape[0]) + rng.integers(len(values) - shape[0] + 1) if adjacent else rows
    values = values.astype(float)
    values[np.ix_(rows, columns)] += rises(columns)
    return values, rows, columns


@cache
def khan():
    return np.loadtxt(DATA / "matrices/Khan_xtrain.csv", delimiter=",", skiprows=1)


def in_khan(rng, **options):
    return with_block(khan(), (10, 60), lambda columns: 3 * khan().std(axis=0)[columns], rng, **options)


BLOCKS = {
    "15 x 30 at +2 beside three factors, 200 x 500": lambda rng: with_block(
        rng.normal(size=(200, 500)) + factors((200, 500), 3, 0.5, rng), (15, 30), lambda _: 2, rng
    ),
    "15 x 15 at rate 50 in counts at rate 0.01, 200 x 300": lambda rng: with_block(
        rng.poisson(0.01, (200, 300)), (15, 15), lambda _: rng.poisson(50, (15, 15)), rng
    ),
    "10 x 60 at +3 s.d. in Khan's tumours": in_khan,
    "The same, on adjacent samples, which share a class": partial(in_khan, adjacent=True),
}


def count_row(name, draws):
    draw, rank = COUNTS[name]
    streams = (np.random.default_rng([9, seed]) for seed in range(draws))
    right = sum(len(planted.detect(planted.Array(draw(rng)), rng=rng, jobs=1).components) == rank for rng in streams)
    return f"| {name} | The count is right in {right} of {draws} |"


def block_row(name, draws):
    scores = []
    for rng in (np.random.default_rng([10, seed]) for seed in range(draws)):
        values, rows, columns = BLOCKS[name](rng)
        groups = planted.detect(planted.Array(values), rng=rng, jobs=1).groups
        scores.append(max((min(f1(g.indices, rows), f1(g.column_indices, columns)) for g in groups), default=0))
    good = np.sum(np.array(scores) >= 0.9)
    return f"| {name} | Median F1 {np.median(scores):.2f}; 0.9 or more in {good} of {draws} |"


def real_rows():
    folder = DATA / "matrices"
    items = pd.read_csv(folder / "bfi_items.csv", index_col=0)
    alone = sum(planted.detect(items.filter(like=scale), rng=0).detected for scale in "ACENO")
    yield f"| Personality items | {len(planted.detect(items, rng=0).components)} components; {alone} scales alone |"
    stocks = planted.detect(folder / "sp500_log_returns.csv.gz", rng=0).components
    yield f"| Stock returns | {len(stocks)} components; the first has {stocks[0].variance_share:.1%} of the variance |"
    yield f"| Khan's tumours | {len(planted.detect(khan(), rng=0).components)} components |"
    cells = planted.detect(folder / "sc_celseq2.count.csv.gz", variables="rows", rng=0)
    lines = pd.read_csv(folder / "sc_celseq2.metadata.csv.gz", index_col=0).cell_line_demuxlet[cells.factor_labels(1)]
    points = np.array([component.factors[1] for component in cells.components[:2]]).T
    agreement = adjusted_rand_score(lines, KMeans(3, n_init=10, random_state=0).fit_predict(points))
    yield f"| Single cells | {len(cells.components)} components; k-means on two has ARI {agreement:.2f} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=20)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    print("| Data | Found |\n|---|---|")
    for cases, row in ((COUNTS, count_row), (BLOCKS, block_row)):
        for name in filter(lambda name: given.only in name, cases):
            print(row(name, given.draws), flush=True)
    if given.only in "real files":
        print(*real_rows(), sep="\n")


if __name__ == "__main__":
    main()
