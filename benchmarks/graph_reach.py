"""The reach that a run reports when it finds nothing, against the power measured at that size or a share of it.

python benchmarks/graph_reach.py [DRAWS [ALPHA [SHARE]]]
"""

import sys

import planted
from planted.models import PlantedClique, PlantedGeometry
from planted.searches.reach import smallest_clique, smallest_geometric

GRAPHS = [(60, 0.5), (200, 0.2), (400, 0.7), (1000, 0.1), (3000, 0.003)]


def found(model, draws, alpha):
    options = {"alpha": alpha, "max_groups": 0, "jobs": 1}
    return sum(planted.detect(model.sample(rng=i).data, rng=i, **options).detected for i in range(draws))


def main(draws=20, alpha=0.05, share=1.0):
    print("| n | q | Group | Reach | Found |\n|---:|---:|---|---:|---:|")
    for n, q in GRAPHS:
        for d in (2, 32, None):
            k = smallest_geometric(n, q, d, alpha) if d else smallest_clique(n, q, alpha)
            if k:
                size = round(share * k)
                model = PlantedGeometry(n, size, d, q) if d else PlantedClique(n, size, q)
                counts = f"{found(model, draws, alpha)} of {draws}"
                print(f"| {n} | {q} | {f'geometric, d={d}' if d else 'clique'} | {k} | {counts} |", flush=True)


if __name__ == "__main__":
    main(*(kind(text) for kind, text in zip((int, float, float), sys.argv[1:], strict=False)))
