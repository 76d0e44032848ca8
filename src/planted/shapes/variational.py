"""Fits the latent-space model by stochastic variational inference (Kucukelbir et al., 2017).

Positions are uniform on the unit sphere or standard normal in flat space, and reaches are normal, with a fitted mean
and spread. Each vertex's posterior is a normal with its own centre and width; on a sphere it lies in the tangent plane
and is projected from the sphere's middle. The bound

    log P(edges) >= E log P(edges | positions, reaches) - KL(posterior, prior)

is raised by noisy natural-gradient steps. A step reads the edges and a weighted sample of the absent pairs.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.data import Graph
from planted.data.graph import Vertices
from planted.models.near_pairs import Singles, near_pairs, padded
from planted.runtime import checkpoint, summing_kernel
from planted.shapes.likelihood import CHUNK, Link, add_gradients
from planted.shapes.space import Space

import os
def E(k, v): return float(os.environ.get(k, v))

class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py` measures what they give together."""

    pace: float = 0.1  # A centre's step, in its own widths,
    momentum: float = E("mom", 0.8)
    width_pace: float = E("wp", 0.08)  # that of a log width,
    link_pace: float = E("lp", 0.06)  # and that of each shared parameter.
    first_width: float = 0.8  # In lengths of a typical edge.
    first_sharpness: float = 2.5
    first_noise: float = E("fn", 0.02)
    absent_per_edge: int = int(E("ape", 5))  # The sample of absent pairs is held to about this size,
    oversampling: float = E("over", 3.0)  # and otherwise takes a pair with so many times its probability.
    renewal: int = int(E("ren", 8))  # Steps between samples.
    early_pace: float = 0.2
    early_momentum: float = 0.8
    cold: float = 0.5
    decay: float = 1.5
    flat: float = 2.2
    held: float = 0.4
    limit: float = 4.0
    sharp_until: float = 0.0
    pairs_evaluated: float = 1e6  # The bound is a mean over fresh draws that hold about so many pairs in all,
    draws: tuple[int, int] = (3, 24)  # within these limits.


SCHEDULE = Schedule()

_LOG_WIDTH, _SCORE, _SCORE_LOG_WIDTH = range(3)
_LOWEST = np.array([math.log(0.05), -4, -12, -20, -20, math.log(1e-3)])
_HIGHEST = np.array([math.log(1e3), 9, 0.5, 5, 5, math.log(10)])


@dataclass(frozen=True, eq=False)
class Geometry:
    """A fitted model. `bound` is on the log probability of the graph, and `error` is its standard error."""

    space: Space
    positions: NDArray[np.float64]
    widths: NDArray[np.float64]
    reach: NDArray[np.float64]
    weights: NDArray[np.float64]
    link: Link
    bound: float
    error: float

    @property
    def sharpness(self) -> float:
        return self.link.slope / self.space.intrinsic

    def probability(self, u: Any, v: Any) -> NDArray[np.float64]:
        """The link at each pair's root mean square distance under the posterior."""
        blur = self.space.intrinsic * (self.widths[u] ** 2 + self.widths[v] ** 2)
        distance = np.sqrt(np.sum((self.positions[u] - self.positions[v]) ** 2, axis=-1) + blur)
        return self.link.probability(distance, self.reach[u] + self.reach[v], self.weights[u] * self.weights[v])


class Ascent:
    """A fit in progress, to a graph without isolated vertices. With `rows` it is a table's.

    Reach i is mean + spread * score_i, where the scores have a standard normal prior. `shared` holds log slope, the
    ceiling's log odds, log noise, the mean for rows and for other vertices, and log spread.
    """

    def __init__(self, graph: Graph, rows: int, space: Space, start: NDArray[Any], rng: np.random.Generator) -> None:
        self.graph, self.rows, self.space, self.rng = graph, rows, space, rng
        n, degrees, (u, v) = graph.n, graph.degrees, graph.pairs
        self.edges = np.column_stack((u, v))
        self.weights = degrees / math.sqrt(graph.m if rows else 2 * graph.m)
        self.masses = (self.weights[u] * self.weights[v]).astype(np.float32)
        all_mass = graph.m if rows else graph.m - float(self.weights @ self.weights) / 2
        self.absent_mass = all_mass - float(self.masses.sum(dtype=np.float64))
        self.pairs = rows * (n - rows) if rows else math.comb(n, 2)
        self.room = SCHEDULE.absent_per_edge * graph.m + 4 * n
        self.oversampling = SCHEDULE.oversampling

        # In D dimensions a degree goes as the reach to the power D.
        length = space.radius_holding(graph.m / self.pairs)
        levels = np.log(degrees + 1.0) / space.intrinsic
        for side in np.split(levels, [rows] if rows else []):
            side -= side.mean()
        spread = max(float(levels.std()), 0.02)
        mean = math.log(length) / 2 - space.intrinsic * spread**2 / 2
        slope, noise = SCHEDULE.first_sharpness * space.intrinsic, SCHEDULE.first_noise
        self.shared = np.array([math.log(slope), 3, math.log(noise), mean, mean, math.log(spread)])
        self.centres = padded(start)
        self.own = np.zeros((n, 3), np.float32)
        self.own[:, _LOG_WIDTH], self.own[:, _SCORE] = np.log(SCHEDULE.first_width * length / np.sqrt(degrees + 1.0)) + levels, levels / spread
        self.own[:, _SCORE_LOG_WIDTH] = -1
        self.points, self.by_points, self.velocity = np.zeros((3, *self.centres.shape), np.float32)
        self.reach, self.by_reach, self.score_velocity = np.zeros((3, n), np.float32)
        self.moments, self.steps = np.zeros((2, len(self.shared))), 0
        self.scratch = np.empty((2, CHUNK), np.float32)
        self.every_absent = self._every_absent_pair() if self.pairs - graph.m <= self.room else None

    @property
    def link(self) -> Link:
        return Link(math.exp(self.shared[0]), 1 / (1 + math.exp(-self.shared[1])), math.exp(self.shared[2]))

    def climb(self, steps: int) -> None:
        """Take so many steps, which shorten towards the end."""
        n, axes = self.graph.n, self.space.coordinates
        # Each step reads one table of normals from a random row on, which is far cheaper than fresh ones.
        table = self.rng.standard_normal((2 * n + 64, axes + 1), np.float32)
        for step, row in enumerate(self.rng.integers(n + 64, size=steps)):
            noise = table[row : row + n] * np.float32((-1) ** step * (SCHEDULE.cold if step < SCHEDULE.held * steps else 1))
            self._draw_positions(noise)
            if step % SCHEDULE.renewal == 0:
                checkpoint()
                absent = self._absent_pairs()
            totals = self._likelihood(*absent)
            left = 1 - step / steps
            pace = min(1.0, 2.2 * left) + 0.03
            early = 1 - left < SCHEDULE.held
            paces = SCHEDULE.early_pace if early else ((left / (1 - SCHEDULE.held)) ** SCHEDULE.decay + 0.01) * SCHEDULE.pace, SCHEDULE.early_momentum if early else SCHEDULE.momentum, 0.0 if early else pace * SCHEDULE.width_pace, 1.0, SCHEDULE.limit
            if early:
                totals[1:4] = 0
            moving = self.centres, self.own, self.velocity, self.score_velocity
            slopes = self.points, self.by_points, self.by_reach, noise
            _step(*moving, *slopes, self.space.is_sphere, self.rows, math.exp(self.shared[5]), *paces, totals)
            self._step_shared(totals[1:], pace)

    def result(self, *, rough: bool = False) -> Geometry:
        """The fit, with its bound taken on fresh draws: on two if `rough`."""
        bounds = []
        for _ in range(2 if rough else int(np.clip(SCHEDULE.pairs_evaluated / self.room / 8, *SCHEDULE.draws))):
            noise = self.rng.standard_normal((self.graph.n, self.space.coordinates + 1), np.float32)
            for sign in (1, -1):
                divergence = self._draw_positions(noise * np.float32(sign))
                bounds.append(self._likelihood(*self._absent_pairs())[0] - divergence)
        means = np.reshape(bounds, (-1, 2)).mean(axis=1)
        bound = float(means.mean()) - len(self.shared) * math.log(self.graph.m) / 2
        error = float(means.std(ddof=1)) / math.sqrt(len(means))
        reach = np.where(np.arange(self.graph.n) < self.rows, *self.shared[3:5])
        reach = reach + math.exp(self.shared[5]) * self.own[:, _SCORE]
        positions = self.centres[:, : self.space.coordinates].astype(np.float64)
        widths = np.exp(self.own[:, _LOG_WIDTH], dtype=np.float64)
        return Geometry(self.space, positions, widths, reach, self.weights, self.link, bound, error)

    def _draw_positions(self, noise: Singles) -> float:
        """Draw `points` and `reach` from the posterior, and return an unbiased estimate of its divergence."""
        prior = self.space.is_sphere, self.rows, self.shared
        return _draw(self.centres, self.own, noise, *prior, self.points, self.reach) + self.graph.n * self.space.entropy

    def _likelihood(self, absent: Vertices, counts: Singles) -> NDArray[np.float64]:
        link, totals = self.link, np.zeros(1 + len(self.shared))
        self.by_points.fill(0)
        self.by_reach.fill(0)
        model, out = (self.points, self.reach, np.array(link, np.float32)), (self.by_points, self.by_reach, totals)
        add_gradients(*model, self.edges, self.masses, True, *out, self.scratch)
        add_gradients(*model, absent, counts, False, *out, self.scratch)
        totals[0] -= link.noise * self.absent_mass
        totals[3] -= link.noise * self.absent_mass
        return totals

    def _step_shared(self, gradient: NDArray[np.float64], pace: float) -> None:
        """Adam (Kingma and Ba, 2015). The mean reach moves less where the link is steep."""
        self.steps += 1
        first, second = self.moments
        first += 0.3 * (gradient - first)
        second += max(0.1, 1 / self.steps) * (gradient * gradient - second)
        mean = 0.5 / max(math.exp(self.shared[0]), 2)
        move = first / np.sqrt(second + 1e-9) * (pace * SCHEDULE.link_pace) * (0.6, 2, 2, mean, mean, 0.5)
        self.shared = np.minimum(np.maximum(self.shared + move, _LOWEST), _HIGHEST)

    def _absent_pairs(self) -> tuple[Vertices, Singles]:
        """A sample of the absent pairs, each with the inverse of its chance (Horvitz and Thompson, 1952)."""
        if self.every_absent:
            return self.every_absent
        # The sample's tail is heavier than the link's, since the points go on moving after it is drawn.
        power = min(self.link.slope, E("pw", 2.0) * self.space.intrinsic)
        points = self.points[:, : self.space.coordinates]
        while True:
            reach = self.reach + math.log(self.oversampling) / power / 2
            near = near_pairs(points, reach, power, 2 * self.room, self.rng, but=self.graph, rows=self.rows)
            filled = max(len(near.ends), 1) / max(near.covered, 0.01) / self.room
            self.oversampling = min(self.oversampling / filled, SCHEDULE.oversampling)
            if near.covered == 1:
                return near.ends, 1 / near.chances

    def _every_absent_pair(self) -> tuple[Vertices, Singles]:
        absent = np.triu(~self.graph.to_numpy(), 1)
        if self.rows:
            absent[self.rows :] = absent[:, : self.rows] = False
        ends = np.ascontiguousarray(np.argwhere(absent), np.int32)
        return ends, np.ones(len(ends), np.float32)


@summing_kernel
def _draw(
    centres: Singles,
    own: Singles,
    noise: Singles,
    sphere: bool,
    rows: int,
    shared: NDArray[np.float64],
    points: Singles,
    reach: Singles,
) -> float:
    """Fill `points` and `reach`. Returns the divergence less the entropy of a standard normal's or sphere's prior."""
    axes, spread, divergence = noise.shape[1] - 1, math.exp(shared[5]), 0.0
    for i in range(len(centres)):
        width, score_width = math.exp(own[i, _LOG_WIDTH]), math.exp(own[i, _SCORE_LOG_WIDTH])
        along = square = np.float32(0)
        for axis in range(axes if sphere else 0):
            along += noise[i, axis] * centres[i, axis]
        for axis in range(axes):
            points[i, axis] = centres[i, axis] + width * (noise[i, axis] - along * centres[i, axis])
            square += points[i, axis] ** 2 if sphere else centres[i, axis] ** 2 + width**2 - np.float32(1)
        for axis in range(axes if sphere else 0):
            points[i, axis] /= math.sqrt(square)
        # Projecting from the tangent plane multiplies the density by |x|^axes.
        divergence += axes * math.log(square) / 2 if sphere else square / 2
        divergence -= (axes - sphere) * own[i, _LOG_WIDTH] + own[i, _SCORE_LOG_WIDTH]
        divergence += (own[i, _SCORE] ** 2 + score_width**2 - 1) / 2
        reach[i] = shared[3 if i < rows else 4] + spread * (own[i, _SCORE] + score_width * noise[i, axes])
    return divergence


@summing_kernel
def _step(
    centres: Singles,
    own: Singles,
    velocity: Singles,
    score_velocity: Singles,
    points: Singles,
    by_points: Singles,
    by_reach: Singles,
    noise: Singles,
    sphere: bool,
    rows: int,
    spread: float,
    pace: float,
    momentum: float,
    width_pace: float,
    warmth: float,
    limit: float,
    totals: NDArray[np.float64],
) -> None:
    """Move each vertex's parameters, and add the gradients of the reaches' means and spread to totals[4:].

    A centre moves by its variance times its gradient, softly limited to a few widths.
    """
    axes = noise.shape[1] - 1
    free = axes - sphere
    for i in range(len(centres)):
        width, score_width = math.exp(own[i, _LOG_WIDTH]), math.exp(own[i, _SCORE_LOG_WIDTH])
        outward, cosine, square, stretch = 0.0, 0.0, 0.0, 0.0
        for axis in range(axes if sphere else 0):
            outward += by_points[i, axis] * points[i, axis]
            cosine += centres[i, axis] * points[i, axis]
        for axis in range(axes):
            if sphere:
                by_points[i, axis] = (by_points[i, axis] - outward * points[i, axis]) * cosine
            stretch += by_points[i, axis] * (points[i, axis] / cosine - centres[i, axis] if sphere else points[i, axis] - centres[i, axis])
            by_points[i, axis] -= 0 if sphere else centres[i, axis]
            square += by_points[i, axis] ** 2
        stretch = (stretch - (axes * (1 - cosine**2) if sphere else free * width**2)) / free / warmth + 1
        scale, length = pace * width**2 / math.sqrt(1 + square * width**2 / (limit * free)), 0.0
        for axis in range(axes):
            velocity[i, axis] = momentum * velocity[i, axis] + scale * by_points[i, axis]
            centres[i, axis] += velocity[i, axis]
            length += centres[i, axis] ** 2
        for axis in range(axes if sphere else 0):
            centres[i, axis] /= math.sqrt(length)
        own[i, _LOG_WIDTH] += width_pace * min(max(stretch, -6.0), 6.0)

        by_score, offset = spread * by_reach[i], score_width * noise[i, axes]
        totals[4 if i < rows else 5] += by_reach[i]
        totals[6] += by_score * (own[i, _SCORE] + offset)
        push = score_width * (by_score - own[i, _SCORE])
        score_velocity[i] = momentum * score_velocity[i] + pace / 2 * score_width * push / math.sqrt(1 + push**2 / 9)
        own[i, _SCORE] += score_velocity[i]
        own[i, _SCORE_LOG_WIDTH] += width_pace * min(max(by_score * offset + 1 - score_width**2, -6.0), 6.0)
