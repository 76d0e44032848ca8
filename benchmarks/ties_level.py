"""Signed, weighted and directed networks that hold nothing, for `calibration.py`."""

from dataclasses import replace
from functools import partial

import numpy as np
from common import DATA, Setting, network, sampled

import planted
from planted.data.ties import Ties
from planted.models import PlantedArcs, PlantedFactions, PlantedWeights

AIR, CHARACTERS = "USAir97.net", "asoiaf-all-edges.csv"


def counts(mean, spread, shape, rng):
    """Poisson counts on all pairs of 120 vertices from their strengths; with a gamma `shape`, overdispersed."""
    strengths, (u, v) = rng.lognormal(0, spread, 120), np.triu_indices(120, 1)
    means = mean * strengths[u] * strengths[v] * (rng.gamma(shape, 1 / shape, len(u)) if shape else 1)
    ties = Ties(120, u, v, rng.poisson(means).astype(float))
    return ties.where(ties.values > 0).as_graph()


def on_ties_of(name, values, rng):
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


def pareto(effect, rng):
    return 1 + rng.pareto(1, len(effect))


def shuffled_arcs(rng):
    """The links among the first 400 of the political blogs."""
    blogs = network("polblogs.gml")
    arcs = Ties.arcs_of(blogs)
    return planted.nulls.Directions().fit(arcs.where(arcs.v < 400).as_graph(directed=True)).sample(rng=rng)


def settings():
    """With 19 null draws, the fewest that reach 0.05. One setting of each kind is a default run."""
    few = {"resamples": 19, "max_groups": 0}
    weighted, directed = {**few, "weighted": True}, {**few, "directed": True}
    found = [
        Setting("Signs: random in G(40, 0.3), default run", partial(sampled, PlantedFactions(40, 0, 0.3)), {}),
        Setting("Weights: G(40, 0.3), default run", partial(sampled, PlantedWeights(40, 0, 0.3)), {"weighted": True}),
        Setting("Arcs: G(40, 0.2), default run", partial(sampled, PlantedArcs(40, 0, 0.2)), {"directed": True}),
        Setting("Signs: a fifth negative in G(80, 0.2)", partial(sampled, PlantedFactions(80, 0, negative=0.2)), few),
        Setting("Weights: lognormal in G(80, 0.2)", partial(sampled, PlantedWeights(80, 0)), weighted),
        Setting("Weights: Poisson, sparse", partial(counts, 0.1, 1.0, None), weighted),
        Setting("Weights: Poisson, dense", partial(counts, 1.0, 0.8, None), weighted),
        Setting("Weights: negative binomial", partial(counts, 0.5, 1.0, 0.5), weighted),
        Setting("Arcs: a hierarchy in G(80, 0.15)", partial(sampled, PlantedArcs(80, 0, 0.15)), directed),
    ]
    if DATA.is_dir():
        found += [
            Setting("Signs: some vertices disliked, on air routes", partial(on_ties_of, AIR, disliked), few),
            Setting("Weights: exponential, on air routes", partial(on_ties_of, AIR, exponential), weighted),
            Setting("Weights: Pareto, on characters", partial(on_ties_of, CHARACTERS, pareto), weighted),
            Setting("Weights: counts, on characters", partial(on_ties_of, CHARACTERS, small_counts), weighted),
            Setting("Arcs: links between blogs, shuffled", shuffled_arcs, directed),
        ]
    return found
