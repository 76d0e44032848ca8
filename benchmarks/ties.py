"""Groups hidden in signs, weights and arcs: `python benchmarks/ties.py [DRAWS [PART OF A NAME]]`."""

import sys

import numpy as np
from common import f1

import planted
from planted.models import PlantedArcs, PlantedFactions, PlantedWeights

HIDDEN = {
    "Two factions of 30 in G(500, 0.2)": (PlantedFactions(500, 30), {}),
    "The same, a fifth of the other ties negative": (PlantedFactions(500, 30, negative=0.2), {}),
    "Two factions of 100 in G(1000, 0.05), a twentieth wrong": (PlantedFactions(1000, 100, 0.05, noise=0.05), {}),
    "Weights 4 times as large among 30 in G(500, 0.2)": (PlantedWeights(500, 30), {"weighted": True}),
    "Weights 3 times as large among 30 in G(500, 0.2)": (PlantedWeights(500, 30, boost=3), {"weighted": True}),
    "Weights twice as large among 40 in G(200, 0.3)": (PlantedWeights(200, 40, 0.3, boost=2), {"weighted": True}),
    "Arcs at 0.6 among 20 of 300 at 0.05": (PlantedArcs(300, 20), {"directed": True}),
}


def power(draws=10, only=""):
    print("| Hidden | Found | Median F1 | Further groups |")
    for name, (model, options) in HIDDEN.items():
        if only in name:
            rows = []
            for seed in range(draws):
                sample = model.sample(rng=1000 + seed)
                result, truth = planted.detect(sample.data, rng=seed, jobs=1, **options), sample.truth
                sets = [truth.members] if truth.blocks is None else [np.flatnonzero(truth.blocks == b) for b in (1, 2)]
                listed = [group.indices for group in result.groups]
                score = np.mean([max((f1(found, each) for found in listed[: len(sets)]), default=0) for each in sets])
                rows.append((result.detected, score, len(listed) > len(sets)))
            found, score, further = np.array(rows).T
            print(f"| {name} | {found.sum():.0f} of {draws} | {np.median(score):.2f} | {further.sum():.0f} |")


if __name__ == "__main__":
    power(*map(int, sys.argv[1:2]), *sys.argv[2:])
