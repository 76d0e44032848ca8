"""Chooses the space and its dimension by the bound, stepping up and down from the best so far."""

import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from planted.data import Graph
from planted.models.space import Space
from planted.runtime import imap
from planted.shapes.geometry import Geometry
from planted.shapes.rates import fit_rates
from planted.shapes.sample import random_part
from planted.shapes.starts import Points, Starts
from planted.shapes.variational import Ascent

MOST_DIMENSIONS = 8
"""The highest intrinsic dimension that is tried unasked. The bound loses about a nat a vertex with each one."""


class Schedule(NamedTuple):
    """Shares of a fit's steps, set by trial. `benchmarks/geometry.py` measures what they give."""

    arranging: float = 0.3  # The likeliest start is arranged for so long.
    before_jumps: float = 0.2  # In up to two dimensions, it settles for so long before each round of jumps.
    settling: float = 0.66


SCHEDULE = Schedule()

_TRIAL_EDGES = 100_000
"""Starts are compared on random vertices that have about so many edges."""

_PARSIMONY = 0.09
"""Spaces are ranked by their evidence over the dimension to this power, so a third dimension must add about 4%. No real
network follows the model exactly, and a further dimension always takes up a little of the difference."""

_RAGGED = 0.1
"""About the nats a vertex that a flat shape loses because its outline is no ellipsoid. A sphere has no outline."""


class Ladder:
    """Fits to one graph without isolated vertices, or with `rows` to a table's, of up to `most` coordinates."""

    def __init__(self, graph: Graph, rows: int, most: int, steps: int, rng: np.random.Generator, jobs: int) -> None:
        self.graph, self.rows, self.steps, self.jobs = graph, rows, steps, jobs
        self.starts, self.seed = Starts(graph, most, rng), int(rng.integers(2**63))
        self.fits: dict[Space, Geometry] = {}
        self.plain: dict[Space, Geometry] = {}
        self.ascents: dict[Space, Ascent] = {}

    @cached_property
    def degrees(self) -> float:
        """The log marginal likelihood of the degrees alone."""
        return fit_rates(self.graph, self.rows).marginal

    @property
    def best(self) -> Geometry:
        return max(self.fits.values(), key=self._merit)

    def _merit(self, fit: Geometry) -> float:
        evidence = fit.bound - self.degrees
        return min(evidence, float(evidence * fit.space.intrinsic**-_PARSIMONY))

    def fit(self, spaces: Iterable[Space]) -> Geometry:
        """Fit these too, and return the best of all.

        Flat spaces are compared under the normal prior, since with a free outline each would hold all lower ones. The
        best of them then meets the spheres and the rivals with its outline fitted.
        """
        untried = [space for space in spaces if space not in self.fits]
        self.plain |= zip(untried, imap(self._fitted, untried, self.jobs), strict=True)
        self.fits = dict(self.plain)
        if flat := [fit for fit in self.plain.values() if not fit.space.is_sphere]:
            fit = max(flat, key=self._merit)
            gain = fit.gain_of_outline(np.random.default_rng(self.seed))
            self.fits[fit.space] = replace(fit, bound=fit.bound + gain)
        return self.best

    def climb(self, allowed: Callable[[Space], bool], hopeless: float = -math.inf) -> Geometry:
        """Go on until the best space has beaten its neighbours, unless its bound is below `hopeless`.

        A sphere can wrap a flat space of one dimension less, and the other way round, so those are neighbours too.
        A line is left to `opened`, where rings are allowed.
        """
        while self.best.bound > hopeless:
            name, at = self.best.space
            other = "flat" if name == "sphere" else "sphere"
            near = Space(name, at + 1), Space(name, at - 1), Space(other, at), Space(other, at - 1)  # type: ignore[arg-type]
            untried = [s for s in near if 1 <= s.intrinsic <= MOST_DIMENSIONS and allowed(s) and s not in self.fits]
            untried = [s for s in untried if s != ("flat", 1) or not allowed(Space("sphere", 1))]
            if not untried:
                break
            self.fit(untried[:2])
        return self.best

    def prolong(self, space: Space) -> None:
        """Let one fit settle for as many steps again."""
        self.ascents[space].settle(self.steps)
        self.plain[space] = self._result(self.ascents[space])
        self.fit([])

    def decide(self) -> None:
        """Prolong the best fit and the one a dimension lower, if the choice is close. The lower settles more slowly."""
        best = self.best
        lower = self.fits.get(best.space._replace(intrinsic=best.space.intrinsic - 1))
        if lower and self._merit(best) - self._merit(lower) < best.bound - self.degrees - self._merit(best):
            self.prolong(best.space)
            self.prolong(lower.space)

    def opened(self, allowed: Callable[[Space], bool]) -> Geometry:
        """The best fit, unless that is a flat shape wrapped round a sphere, which makes its far sides near."""
        best = self.best
        if not best.space.is_sphere or not allowed(flat := Space("flat", best.space.intrinsic)):
            return best
        if flat.intrinsic > 1:
            is_as_good = flat in self.fits and self.fits[flat].bound > best.bound - _RAGGED * self.graph.n
            return self.fits[flat] if is_as_good else best
        if (start := best.cut_open(self.graph)) is None:
            return best
        self.plain[flat] = self._fitted(flat, start)
        self.fit([])
        return self.fits[flat]

    def _fitted(self, space: Space, start: Points | None = None) -> Geometry:
        rng = np.random.default_rng((self.seed, space.is_sphere, space.intrinsic))
        arranging, before_jumps, settling = (math.ceil(share * self.steps) for share in SCHEDULE)
        if start is None:
            graph, rows, some, _ = random_part(self.graph, self.rows, math.sqrt(_TRIAL_EDGES / self.graph.m), rng)
            start = max(self.starts.of(space), key=lambda at: Ascent(graph, rows, space, at[some], rng).likelihood())
        ascent = Ascent(self.graph, self.rows, space, start, rng)
        ascent.arrange(arranging)
        for _ in range(3 - space.intrinsic):
            ascent.settle(before_jumps)
            ascent.jump()
        ascent.settle(settling)
        self.ascents[space] = ascent
        return self._result(ascent)

    def _result(self, ascent: Ascent) -> Geometry:
        fit = ascent.result()
        return replace(fit, bound=fit.bound + fit.gain_of_springs(self.graph, ascent.rng))
