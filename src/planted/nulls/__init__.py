"""Null hypotheses for networks, tables and arrays, to draw from or to give to `detect(null=...)`.

>>> import planted
>>> graph = planted.models.BlockModel(n=60, blocks=3, p=0.6, q=0.05).sample(rng=0).data
>>> shuffle = planted.nulls.Degrees().fit(graph, rng=0).sample(rng=1)
>>> bool((shuffle.degrees == graph.degrees).all()), planted.count_triangles(shuffle) < planted.count_triangles(graph)
(True, True)
"""

from planted.engine.protocols import FittedNull, Null
from planted.nulls.directions import Directions
from planted.nulls.ensemble import Ensemble
from planted.nulls.events import Activity, ItemTimes
from planted.nulls.graphs import Blocks, Degrees, Density
from planted.nulls.noise import Shuffles
from planted.nulls.ties import Signs, Strengths

__all__ = [
    "Activity",
    "Blocks",
    "Degrees",
    "Density",
    "Directions",
    "Ensemble",
    "FittedNull",
    "ItemTimes",
    "Null",
    "Shuffles",
    "Signs",
    "Strengths",
]
