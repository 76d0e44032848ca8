"""Signed, weighted and directed networks: `python benchmarks/ties.py power|level [DRAWS [PART OF A NAME]]`."""

import sys
from dataclasses import replace

import numpy as np
from common import f1, network, rate

import planted
from planted.data.ties import Ties
from planted.models import PlantedArcs, PlantedFactions, PlantedWeights

HIDDEN = {
    "Two factions of 30 in G(500, 0.2)": (PlantedFactions(500, 30), {}),
    "The same, a fifth of the other ties negative": (PlantedFactions(500, 30, negative=0.2), {}),
    "Two factions of 100 in G(1000, 0.05), a twentieth wrong": (PlantedFactions(1000, 100, 0.05, noise=0.05), {}),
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


def counts(rng, mean, spread, shape=None):
    """Poisson counts on all pairs of 120 vertices from their strengths; with a gamma `shape`, overdispersed."""
    strengths, (u, v) = rng.lognormal(0, spread, 120), np.triu_indices(120, 1)
    means = mean * strengths[u] * strengths[v] * (rng.gamma(shape, 1 / shape, len(u)) if shape else 1)
    ties = Ties(120, u, v, rng.poisson(means).astype(float))
    return ties.where(ties.values > 0).as_graph()


def on_ties_of(name, rng, values):
    """Values on a real network's ties, as a function of one normal effect at each end."""
    graph = network(name)
    ties, effects = Ties.summed(graph.n, *graph.pairs, np.ones(graph.m)), rng.normal(size=graph.n)
    return replace(ties, values=values(effects[ties.u] + effects[ties.v], rng)).as_graph()


def disliked(effect, rng):
    return np.where(1.5 * effect + 1.5 + rng.logistic(size=len(effect)) > 0, 1.0, -1.0)


def exponential(effect, rng):
    return rng.exponential(np.exp(effect))


def small_counts(effect, rng):
    return 1.0 + rng.poisson(np.exp(effect / 2))


def shuffled_arcs(rng):
    """The links among the first 400 of the political blogs."""
    blogs = network("polblogs.gml")
    arcs = Ties.arcs_of(blogs)
    return planted.nulls.Directions().fit(arcs.where(arcs.v < 400).as_graph(directed=True)).sample(rng=rng)


WEIGHTED, DIRECTED = {"weighted": True}, {"directed": True}
NULLS = {
    "Signs: random in G(80, 0.2)": (lambda rng: PlantedFactions(80, 0).sample(rng=rng).data, {}),
    "Signs: some vertices disliked, on air routes": (lambda rng: on_ties_of("USAir97.net", rng, disliked), {}),
    "Weights: lognormal in G(80, 0.2)": (lambda rng: PlantedWeights(80, 0).sample(rng=rng).data, WEIGHTED),
    "Weights: Poisson, sparse": (lambda rng: counts(rng, 0.1, 1.0), WEIGHTED),
    "Weights: Poisson, dense": (lambda rng: counts(rng, 1.0, 0.8), WEIGHTED),
    "Weights: negative binomial": (lambda rng: counts(rng, 0.5, 1.0, shape=0.5), WEIGHTED),
    "Weights: exponential, on air routes": (lambda rng: on_ties_of("USAir97.net", rng, exponential), WEIGHTED),
    "Weights: counts, on characters": (lambda rng: on_ties_of("asoiaf-all-edges.csv", rng, small_counts), WEIGHTED),
    "Arcs: a hierarchy in G(80, 0.15)": (lambda rng: PlantedArcs(80, 0, 0.15).sample(rng=rng).data, DIRECTED),
    "Arcs: links between blogs, shuffled": (shuffled_arcs, DIRECTED),
}


def level(draws=40, only=""):
    """With 19 null draws, the fewest that reach 0.05."""
    print("| Data | Rejected | Rate | 95% interval |")
    for name, (draw, options) in NULLS.items():
        if only in name:
            results = (
                planted.detect(
                    draw(np.random.default_rng(seed)), resamples=19, max_groups=0, rng=seed, jobs=1, **options
                )
                for seed in range(draws)
            )
            print(f"| {name} | {rate(sum(result.detected for result in results), draws)} |", flush=True)


if __name__ == "__main__":
    {"power": power, "level": level}[sys.argv[1]](*map(int, sys.argv[2:3]), *sys.argv[3:])
