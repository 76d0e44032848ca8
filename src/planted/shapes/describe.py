"""Compares the descriptions of a network or a table: degrees, blocks, overlapping cliques and a geometry.

A description's evidence is its log marginal likelihood less that of the degrees alone, in nats. Each rests on a
heuristic fit and approximate integrals, so they compare descriptions and never decide a verdict.
"""

import math
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
from scipy import special

from planted.counting.residual import Vector
from planted.counting.sequential import log_ratio
from planted.data import Graph, Table
from planted.models.space import Space
from planted.results import CLEAR_LEAD
from planted.shapes.blocks import fit_blocks
from planted.shapes.cliques import clique_marginal
from planted.shapes.geometry import Geometry
from planted.shapes.ladder import MOST_DIMENSIONS, Ladder
from planted.shapes.moments import Cycles
from planted.shapes.rates import fit_rates
from planted.shapes.sample import Part, part_of, random_part

MOST_COORDINATES = 64


class Budget(NamedTuple):
    """What may be spent on one description."""

    compared: float  # The descriptions are compared on a sample of so many edges, or of more if dense,
    steps: int  # by fits of so many steps.
    fitted: float  # With up to so many edges, the whole is then given positions,
    whole_steps: int  # by a fit of so many.
    always: bool = False  # Whether the geometry is fitted even where a rival wins.


IN_DETECT = Budget(5_000, 100, 120_000, 70)
IN_EMBED = Budget(60_000, 240, math.inf, 160, always=True)


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py` measures what they give together."""

    fewest_vertices: int = 8
    sample_steps: int = 120  # A sample gives only the dimension, and needs no more steps than these.
    edge_steps: float = 8e7  # A fit to the whole reads no more edges in all its steps,
    fewest_steps: int = 70  # unless to take so many.
    hopeless: float = 0.5  # No more spaces are tried if the first have under this share of a rival's evidence.
    close: float = 0.1  # Without this lead on the whole, another dimension than a patch's is tried, and more steps.
    extra_dimension: float = 0.3  # The bound may undervalue one more dimension by so many nats a vertex.
    nats_a_coordinate: float = 8  # With fewer in a vertex's pairs, the bound picks too low a dimension.
    dense: float = 0.05  # From this density on, signed cycles can show that it did.
    cycle_vertices: int = 500  # They are counted on a random sample of so many, or up to three times that if sparse.


SCHEDULE = Schedule()


@dataclass(frozen=True, eq=False)
class Description:
    """`evidence` has an entry for each description that was found, and `by_space` one for each geometry that was tried.

    Both are for `edges` of the edges. `space` and `interval`, which counts coordinates, are the geometry's, and
    `geometry` is its fit to all the vertices, if that was made.
    """

    evidence: dict[str, float]
    edges: int
    error: float = 0.0
    by_space: dict[Space, float] = field(default_factory=dict)
    space: Space | None = None
    interval: tuple[int, int] | None = None
    geometry: Geometry | None = None

    @property
    def best(self) -> str:
        return max(self.evidence, key=self.evidence.__getitem__)

    @property
    def rounded(self) -> dict[str, float]:
        return {name: round(nats, 1) for name, nats in self.evidence.items()}

    @property
    def is_clear(self) -> bool:
        others = [nats for name, nats in self.evidence.items() if name != self.best]
        return self.evidence[self.best] - max(others, default=-math.inf) > CLEAR_LEAD + 2 * self.error

    @property
    def is_geometric(self) -> bool:
        return self.best == "geometry" and self.is_clear


def describe(
    data: Graph | Table,
    rng: np.random.Generator,
    budget: Budget = IN_DETECT,
    *,
    name: str | None = None,
    coordinates: int | None = None,
    jobs: int = 1,
) -> Description:
    """Compare the descriptions. `name` and `coordinates` confine the geometry's space and its dimension."""
    graph, rows = (data.graph, data.rows) if isinstance(data, Table) else (data, 0)
    everyone = part_of(graph, rows, math.inf, rng)
    # With under one absent pair a vertex, there is nothing for positions or blocks to explain.
    is_full = everyone.pairs - graph.m < everyone.graph.n and not budget.always
    if everyone.graph.n < SCHEDULE.fewest_vertices or is_full:
        return Description({"degrees": 0.0}, graph.m)
    # A step reads about five pairs an edge, or all pairs if those are fewer.
    part = part_of(graph, rows, budget.compared * max(1, 5 * everyone.density), rng)
    if part.graph.m < graph.m:
        steps = min(budget.whole_steps, max(int(SCHEDULE.edge_steps / graph.m), SCHEDULE.fewest_steps))
        budget = budget._replace(steps=min(budget.steps, SCHEDULE.sample_steps), whole_steps=steps)
    found = _compare(part, _Spaces(name, coordinates), budget, rng, jobs)
    if part.graph.m < graph.m:
        found = replace(found, geometry=None)
    if found.geometry is None and (found.is_geometric or budget.always):
        found = _fit_whole(found, everyone, part.is_patch, _Spaces(name, coordinates), budget, rng, jobs)
    return replace(found, geometry=found.geometry and found.geometry.among(graph.n, everyone.vertices, rng))


class _Spaces(NamedTuple):
    """The user's choice among the spaces, if any."""

    name: str | None
    coordinates: int | None

    def allow(self, space: Space) -> bool:
        return space.intrinsic > 0 and self.name in (None, space.name) and self.coordinates in (None, space.coordinates)

    def around(self, intrinsic: int) -> list[Space]:
        """The allowed sphere and flat space of this dimension, or else of the given number of coordinates."""
        sphere, flat = (self.coordinates - 1, self.coordinates) if self.coordinates else (intrinsic, intrinsic)
        return list(filter(self.allow, (Space("sphere", sphere), Space("flat", flat))))


def _compare(part: Part, spaces: _Spaces, budget: Budget, rng: np.random.Generator, jobs: int) -> Description:
    graph, rows = part.graph, part.rows
    ladder = Ladder(graph, rows, max(spaces.coordinates or 0, MOST_DIMENSIONS + 1), budget.steps, rng, jobs)
    degrees, evidence = _rivals(ladder, rng)
    ladder.fit(spaces.around(2))
    ladder.climb(spaces.allow, -math.inf if budget.always else degrees + SCHEDULE.hopeless * max(evidence.values()))
    if budget.always and not part.is_patch:
        ladder.decide()
    best = ladder.best if part.is_patch else ladder.opened(spaces.allow)
    by_space = {space: ladder.fits[space].bound - degrees for space in sorted(ladder.fits)}
    evidence["geometry"] = by_space[best.space]
    found = Description(evidence, graph.m, best.error, by_space, best.space, _interval(ladder, best), best)
    if spaces.coordinates or spaces.name == "flat" or part.is_patch:
        return found
    return _by_cycles(found, part, rng) or found


def _rivals(ladder: Ladder, rng: np.random.Generator) -> tuple[float, dict[str, float]]:
    """The log marginal likelihood of the degrees, and the evidence for each description but the geometry."""
    graph, rows = ladder.graph, ladder.rows
    degrees, blocks = ladder.degrees, fit_blocks(graph, rows, ladder.starts.modes, rng)
    marginals = {"degrees": degrees, "blocks": blocks.marginal if blocks else -math.inf}
    marginals["cliques"] = clique_marginal(graph, rows)
    return degrees, {name: marginal - degrees for name, marginal in marginals.items() if marginal > -math.inf}


def _interval(ladder: Ladder, best: Geometry) -> tuple[int, int]:
    """The dimensions that the bound cannot tell from the best, as coordinates of the best one's kind of space."""
    close = []
    for space, fit in ladder.fits.items():
        bias = SCHEDULE.extra_dimension * ladder.graph.n * (space.intrinsic > best.space.intrinsic)
        if best.bound - fit.bound < math.log(20) + 2 * math.hypot(best.error, fit.error) + bias:
            close.append(space.intrinsic + best.space.is_sphere)
    return min(close), max(close)


def _by_cycles(found: Description, part: Part, rng: np.random.Generator) -> Description | None:
    """A sphere of higher dimension than the bound chose, where the bound is poor and the signed cycles show one.

    The sequential code, which needs no dimension, must then have more evidence than the bound.
    """
    assert found.space is not None
    assert found.interval is not None
    chosen, (lowest, highest) = max(found.space.coordinates, 2), found.interval
    supported = part.partners * float(special.entr([part.density, 1 - part.density]).sum()) / SCHEDULE.nats_a_coordinate
    supported = min(supported, MOST_DIMENSIONS)
    if (chosen <= supported and part.density < SCHEDULE.dense) or part.pairs - part.graph.m < part.graph.n:
        return None
    size = SCHEDULE.cycle_vertices * np.clip(12 / (part.density * SCHEDULE.cycle_vertices), 1, 3)
    some = random_part(part.graph, part.rows, size / part.graph.n, rng)
    if not 0 < some.graph.m < some.pairs or some.partners < SCHEDULE.fewest_vertices:
        return None
    block, chances = _block(some)
    cycles = Cycles(block, chances, part.rows > 0)
    if cycles.z < 2 or (chosen <= supported and cycles.least_dimension(chosen) <= max(supported, chosen)):
        return None
    coded = log_ratio(block, chances, two_mode=part.rows > 0)
    if coded * part.pairs / some.pairs <= found.evidence["geometry"]:
        return None
    best, low, high = cycles.dimension(chosen, rng)
    found = replace(found, evidence=found.evidence | {"geometry": max(found.evidence["geometry"], coded)})
    if best == chosen:
        return replace(found, interval=(lowest, max(high, highest)))
    return replace(found, space=Space("sphere", best - 1), interval=(low, high), geometry=None)


def _block(part: Part) -> tuple[np.ndarray, Vector]:
    """The adjacency matrix, or a table's cells, and each pair's probability under the degrees."""
    rates, rows = fit_rates(part.graph, part.rows), part.rows
    block, chances = (
        part.graph.to_numpy(),
        -np.expm1(-np.outer(rates.activities, rates.activities) * rates.mixing.max()),
    )
    np.fill_diagonal(chances, 0)
    return (block[:rows, rows:], chances[:rows, rows:]) if rows else (block, chances)


def _fit_whole(
    found: Description,
    whole: Part,
    from_patch: bool,
    spaces: _Spaces,
    budget: Budget,
    rng: np.random.Generator,
    jobs: int,
) -> Description:
    """Positions for every vertex. After a patch, this fit also says whether the space is a sphere or flat."""
    assert found.space is not None
    assert found.interval is not None
    interval = found.interval
    chosen, most = found.space, min(MOST_COORDINATES, whole.graph.n - 2 if budget.always else whole.graph.n // 4)
    if not budget.always and (whole.graph.m > budget.fitted * max(1, 5 * whole.density) or chosen.coordinates > most):
        return replace(found, geometry=None)
    chosen = Space(chosen.name, min(chosen.intrinsic, most - chosen.is_sphere))
    ladder = Ladder(whole.graph, whole.rows, chosen.coordinates + 2, budget.whole_steps, rng, jobs)
    wanted = spaces.around(chosen.intrinsic) if from_patch else [chosen]
    ladder.fit(wanted[:1] if chosen.intrinsic == 1 else wanted)  # A line is found as a ring with a gap.
    geometry = ladder.opened(spaces.allow)
    if from_patch and not budget.always:  # A patch may lie within one community, so the rivals get the whole too.
        degrees, evidence = _rivals(ladder, rng)
        rival = max(*evidence.values(), 1)
        if SCHEDULE.hopeless < (geometry.bound - degrees) / rival < 1 + SCHEDULE.close:
            ladder.fit(spaces.around(1 if chosen.intrinsic == 2 else 2)[:1])
            geometry = ladder.opened(spaces.allow)
        if abs((geometry.bound - degrees) / rival - 1) < SCHEDULE.close:
            ladder.prolong(geometry.space)
            geometry = ladder.opened(spaces.allow)
        by_space = {space: fit.bound - degrees for space, fit in ladder.fits.items()}
        found = replace(found, evidence=evidence | {"geometry": by_space[geometry.space]}, by_space=by_space)
        found = replace(found, edges=whole.graph.m, error=geometry.error)
    low, high = (end + geometry.space.is_sphere - chosen.is_sphere for end in interval)
    interval = min(low, geometry.space.coordinates), max(high, geometry.space.coordinates)
    return replace(found, space=geometry.space, interval=interval, geometry=geometry)
