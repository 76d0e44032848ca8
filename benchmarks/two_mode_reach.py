"""How often `detect` finds a group of the size that a table's stated reach gives, and of 3/4 of it.

python benchmarks/two_mode_reach.py [--draws 20]
"""

import argparse
from dataclasses import replace

from common import rate

import planted
from planted.models import PlantedRing, TableGeometry
from planted.searches.reach import smallest_block, smallest_ring


def models():
    for rows, columns, q in ((200, 200, 0.5), (400, 150, 0.1), (1000, 1000, 0.01)):
        k = smallest_ring(rows, columns, q)
        yield PlantedRing(rows, columns, k, k, q)
        for d in (2, 8):
            if k := smallest_block(rows, columns, q, d):
                yield TableGeometry(rows, columns, k, k, d, q)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=20)
    draws = parser.parse_args().draws
    print("| Model | Found | Power | 95% interval |\n|---|---:|---:|---|")
    sized = ((model, int(share * model.k)) for model in models() for share in (1, 0.75))
    for model in (replace(model, k=k, width=k) for model, k in sized):
        tables = (model.sample(rng=seed).data for seed in range(draws))
        options = {"jobs": 1, "resamples": 39, "max_groups": 0}
        found = sum(planted.detect(table, rng=seed, **options).detected for seed, table in enumerate(tables))
        print(f"| {model} | {rate(found, draws)} |", flush=True)


if __name__ == "__main__":
    main()
