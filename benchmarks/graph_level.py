"""Networks that hold nothing, for `calibration.py`. `max_groups=0` skips the groups and leaves the verdict as it is."""

from functools import partial

import numpy as np
from common import DATA, Setting, network, sampled
from scipy.sparse.csgraph import reverse_cuthill_mckee

from planted import Graph
from planted.models import BlockModel, ErdosRenyi
from planted.nulls._swaps import Swaps

REAL = [
    "football.gml",
    "herm_elec_adj.csv",
    "airlines.graphml",
    "bio-celegans.mtx",
    "USAir97.net",
    "asoiaf-all-edges.csv",
    "out.opsahl-powergrid",
    "yeast.gexf",
    "ca-GrQc.txt",
    "email-Eu-core.txt.gz",
    "polblogs.gml",
    "p2p-Gnutella08.txt.gz",
    "facebook_combined.txt",
]
"""Every public network at hand with up to 100,000 edges."""


def _shuffle(name, rng):
    return Swaps(network(name), None, 40, rng).draw(rng)


def _crawled(n, degree, rng):
    """A random regular graph, numbered as a breadth-first crawl meets its vertices."""
    ring = np.arange(n).repeat(degree // 2)
    start = Graph.from_edges(n, ring, (ring + np.tile(np.arange(degree // 2), n) + 1) % n)
    graph = Swaps(start, None, 40, rng).draw(rng)
    return graph.subgraph(reverse_cuthill_mckee(graph.to_scipy(), True))


def _with_hubs(n, exponent, degree, rng):
    """The beta model, with weights from a power law. Given its degrees, every graph is equally likely."""
    weights = np.arange(1, n + 1) ** (-1 / (exponent - 1))
    odds = np.outer(weights, weights) * degree * n / weights.sum() ** 2
    return Graph.from_edges(n, *np.nonzero(np.triu(rng.random((n, n)) < odds / (1 + odds), 1)))


def _in_order_of_blocks(model, rng):
    sample = model.sample(rng=rng)
    return sample.data.subgraph(sample.truth.blocks.argsort())


def _gnq(n, q, **options):
    name = ", ".join([f"G({n}, {q})", *(f"{key}={value}" for key, value in options.items() if value)])
    return Setting(name, partial(sampled, ErdosRenyi(n, q)), {"max_groups": 0, **options})


def settings():
    """Every null setting, cheapest first."""
    paper = {"test": "triangles", "null": "density"}
    found = [
        _gnq(n, q, **paper) for n, q in [(20, 0.2), (100, 0.5), (100, 0.85), (500, 0.03), (2000, 0.5), (2000, 0.007)]
    ]
    found += [_gnq(n, q) for n, q in [(20, 0.1), (20, 0.5), (20, 0.9), (100, 0.05), (100, 0.5), (300, 0.005)]]
    found += [_gnq(60, 0.3, null="density")]
    three = partial(_in_order_of_blocks, BlockModel(90, 3, 0.4, 0.1))
    found += [Setting("3 blocks of 30, given", three, {"max_groups": 0, "blocks": [i // 30 for i in range(90)]})]
    found += [Setting("4-regular, 300 vertices, in crawl order", partial(_crawled, 300, 4), {"max_groups": 0})]
    for n, exponent, degree in [(60, 1.5, 200), (300, 2.0, 30), (1000, 2.1, 6)]:
        name, draw = f"Power law {exponent}, {n} vertices", partial(_with_hubs, n, exponent, degree)
        found += [Setting(name, draw, {"max_groups": 0})]
        found += [Setting(f"{name}, the 20 likeliest hubs named", draw, {"group": range(20)})]
    found += [_gnq(200, q, group=range(size), max_groups=None) for q, size in [(0.03, 60), (0.5, 12)]]
    real = [Setting(f"Shuffles of {name}", partial(_shuffle, name), {"max_groups": 0}) for name in REAL]
    large = [_gnq(n, q) for n, q in [(400, 0.9), (1000, 0.1), (1000, 0.5), (2000, 0.005)]]
    return found + real * DATA.is_dir() + large
