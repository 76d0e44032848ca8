"""Chooses the space and its dimension by the bound, stepping up and down from the best so far."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from planted.data import Graph
from planted.models.space import Space
from planted.runtime import imap
from planted.shapes.geometry import Geometry
from planted.shapes.starts import Starts
from planted.shapes.variational import Ascent

MOST_DIMENSIONS = 8
"""The highest intrinsic dimension that is tried unasked. The bound loses about a nat a vertex with each one."""


class Schedule(NamedTuple):
    """Shares of a fit's steps, set by trial. `benchmarks/geometry.py` measures what they give."""

    trial: float = 0.07  # Each start is arranged for so long,
    arranging: float = 0.27  # and the likeliest for so much longer.
    before_jumps: float = 0.2  # In up to two dimensions, it settles for so long before each round of jumps.
    settling: float = 0.66


SCHEDULE = Schedule()


class Ladder:
    """Fits to one graph without isolated vertices, or with `rows` to a table's, of up to `most` coordinates."""

    def __init__(self, graph: Graph, rows: int, most: int, steps: int, rng: np.random.Generator, jobs: int) -> None:
        self.graph, self.rows, self.steps, self.jobs = graph, rows, steps, jobs
        self.starts, self.seed = Starts(graph, most, rng), int(rng.integers(2**63))
        self.fits: dict[Space, Geometry] = {}
        self.winners: dict[str, int] = {}

    @property
    def best(self) -> Geometry:
        return max(self.fits.values(), key=lambda fit: fit.bound)

    def fit(self, spaces: Iterable[Space]) -> Geometry:
        """Fit these too, and return the best of all."""
        for fit, start in list(imap(self._fitted, [space for space in spaces if space not in self.fits], self.jobs)):
            self.fits[fit.space] = fit
            if fit.space.intrinsic == 2:
                self.winners[fit.space.name] = start
        return self.best

    def climb(self, allowed: Callable[[Space], bool], hopeless: float = -math.inf) -> Geometry:
        """Go on until the best space has beaten its neighbours, unless its bound is below `hopeless`.

        A sphere can wrap a flat space of one dimension less, and the other way round, so those are neighbours too.
        """
        while self.best.bound > hopeless:
            name, at = self.best.space
            other = "flat" if name == "sphere" else "sphere"
            near = Space(name, at + 1), Space(name, at - 1), Space(other, at), Space(other, at - 1)  # type: ignore[arg-type]
            untried = [s for s in near if 1 <= s.intrinsic <= MOST_DIMENSIONS and allowed(s) and s not in self.fits]
            if not untried:
                break
            self.fit(untried[:2])
        return self.best

    def _fitted(self, space: Space) -> tuple[Geometry, int]:
        """The fit, and the number of its start. Above two dimensions, that is the one that won in two."""
        rng = np.random.default_rng((self.seed, space.is_sphere, space.intrinsic))
        trial, arranging, before_jumps, settling = (math.ceil(share * self.steps) for share in SCHEDULE)
        starts, known = self.starts.of(space), self.winners.get(space.name) if space.intrinsic > 2 else None
        best = -math.inf
        for number in range(len(starts)) if known is None else [known]:
            tried = Ascent(self.graph, self.rows, space, starts[number], rng)
            tried.arrange(trial)
            if (likelihood := tried.likelihood()) > best:
                best, winner, ascent = likelihood, number, tried
        ascent.arrange(arranging)
        for _ in range(3 - space.intrinsic):
            ascent.settle(before_jumps)
            ascent.jump()
        ascent.settle(settling)
        return ascent.result(), winner
