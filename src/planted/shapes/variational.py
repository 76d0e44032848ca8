"""Fits the latent-space model by stochastic variational inference (Kucukelbir et al., 2017).

Positions are uniform on the unit sphere or standard normal in flat space, and reaches are normal, with a fitted mean
and spread. Each vertex's posterior is a normal with its own centre and width; on a sphere it lies in the tangent plane
and is projected from the sphere's middle. The bound

    log P(edges) >= E log P(edges | positions, reaches) - KL(posterior, prior)

is raised by noisy natural-gradient steps. A step reads the edges and a weighted sample of the absent pairs.
"""

import math
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

from planted.data import Graph
from planted.data.graph import Vertices
from planted.models.link import Link, squared_distances
from planted.models.near_pairs import Singles, near_pairs, padded
from planted.models.space import Space
from planted.runtime import checkpoint, summing_kernel
from planted.shapes.geometry import Geometry
from planted.shapes.likelihood import CHUNK, add_gradients


class Schedule(NamedTuple):
    """Set by trial. `benchmarks/geometry.py` measures what they give together."""

    # First the points are arranged: they take long steps under little noise, while the link and the widths are held.
    arranging_pace: float = 0.15
    arranging_momentum: float = 0.8
    arranging_noise: float = 0.3
    first_width: float = 0.8  # In lengths of the vertex's edges, over the root of their number.
    first_link: Link = Link(2, 0.8, 0.004)  # Its slope is for each dimension.
    # Then everything is free, and the steps shorten.
    pace: float = 0.25  # A centre moves by this share of a natural-gradient step,
    momentum: float = 0.5
    width_pace: float = 0.05  # a log width by this share of its gradient,
    link_pace: float = 0.2  # and a shared parameter by about this much.
    proposals: int = 5  # A vertex is offered the places of so many neighbours,
    least_gain: float = 1.5  # and jumps if its edges gain so many nats.
    absent_per_edge: int = 3  # The sample has about so many absent pairs for each edge and each vertex.
    renewal: int = 12  # Steps between samples, or twice as many in the second half of a stage.
    pairs_evaluated: float = 1e5  # The bound is a mean over fresh draws that hold about so many pairs in all,
    draws: tuple[int, int] = (2, 12)  # in so many opposite pairs.


SCHEDULE = Schedule()

_LOG_WIDTH, _SCORE, _SCORE_LOG_WIDTH = range(3)
_LOWEST = np.array([math.log(0.05), -4, -12, -20, -20, math.log(1e-3)])
_HIGHEST = np.array([math.log(1e3), 9, 0.5, 5, 5, math.log(10)])


class Ascent:
    """A fit in progress, to a graph without isolated vertices. With `rows` it is a table's.

    Reach i is mean + spread * score_i, where the scores have a standard normal prior. `shared` holds log slope, the
    ceiling's log odds, log noise, the mean for rows and for other vertices, and log spread.
    """

    def __init__(self, graph: Graph, rows: int, space: Space, start: NDArray[Any], rng: np.random.Generator) -> None:
        self.graph, self.rows, self.space, self.rng = graph, rows, space, rng
        n, degrees, (u, v) = graph.n, graph.degrees, graph.pairs
        self.edges = np.column_stack((u, v))
        self.side_weight = math.sqrt(graph.m if rows else 2 * graph.m)
        self.pairs = rows * (n - rows) if rows else math.comb(n, 2)
        self.room = SCHEDULE.absent_per_edge * (graph.m + n)
        self.oversampling = 2.0  # A pair is sampled with about so many times its probability.

        # In D dimensions a degree goes as the reach to the power D.
        length = space.radius_holding(graph.m / self.pairs)
        levels = np.log(degrees + 1.0) / space.intrinsic
        for side in np.split(levels, [rows] if rows else []):
            side -= side.mean()
        spread = max(float(levels.std()), 0.02)
        mean = math.log(length) / 2 - space.intrinsic * spread**2 / 2
        sharpness, ceiling, noise = SCHEDULE.first_link
        link = math.log(sharpness * space.intrinsic), special.logit(ceiling), math.log(noise)
        self.shared = np.array([*link, mean, mean, math.log(spread)])
        self.centres = padded(start)
        self.own = np.zeros((n, 3), np.float32)
        self.own[:, _LOG_WIDTH] = np.log(SCHEDULE.first_width * length / np.sqrt(degrees + 1.0)) + levels / 2
        self.own[:, _SCORE] = levels / spread
        self.own[:, _SCORE_LOG_WIDTH] = -np.log1p(degrees * (space.intrinsic * spread) ** 2) / 2
        self.points, self.by_points, self.velocity = np.zeros((3, *self.centres.shape), np.float32)
        self.reach, self.by_reach, self.score_velocity = np.zeros((3, n), np.float32)
        self.moments, self.steps = np.zeros((2, len(self.shared))), 0
        self.age: float = SCHEDULE.renewal
        self.scratch = np.empty((3, CHUNK), np.float32)

    @property
    def link(self) -> Link:
        return Link(math.exp(self.shared[0]), 1 / (1 + math.exp(-self.shared[1])), math.exp(self.shared[2]))

    def arrange(self, steps: int) -> None:
        """Move the points and reaches alone."""
        for totals, noise in self._gradients(steps, SCHEDULE.arranging_noise):
            totals[1:4] = 0
            self._move(totals, noise, SCHEDULE.arranging_pace, SCHEDULE.arranging_momentum, 0.0, SCHEDULE.link_pace)

    def likelihood(self) -> float:
        """At the centres. Starts are compared by it."""
        self._draw_positions(np.zeros((self.graph.n, self.space.coordinates + 1), np.float32))
        return float(self._likelihood(*self._absent_pairs())[0])

    def settle(self, steps: int) -> None:
        """Move everything, by steps that shorten towards the end."""
        for step, (totals, noise) in enumerate(self._gradients(steps, 1.0)):
            left = 1 - step / steps
            pace, slower = (left**1.5 + 0.01) * SCHEDULE.pace, min(1.0, 1.5 * left) + 0.03
            self._move(
                totals, noise, pace, SCHEDULE.momentum, slower * SCHEDULE.width_pace, slower * SCHEDULE.link_pace
            )

    def jump(self) -> None:
        """Move vertices to neighbours' places that suit their edges far better, since steps cannot pass others."""
        (offsets, others), degrees, link = self.graph.csr, self.graph.degrees, self.link
        own, centres = np.repeat(np.arange(self.graph.n), degrees), self.centres[:, : self.space.coordinates]
        weights = self._weights(self.reach)
        reach, mass = self.reach[own] + self.reach[others], weights[own] * weights[others]
        blur = np.exp(2 * reach) / 4  # Or else sitting right on one neighbour would count for too much.

        def score(places: Singles) -> NDArray[np.float64]:
            squares = squared_distances(np.vstack((places, centres)), own, others + len(places))
            return np.add.reduceat(np.log(link.probability(squares + blur, reach, mass) + 1e-30), offsets[:-1])

        places, best = centres.copy(), score(centres) + SCHEDULE.least_gain
        for _ in range(SCHEDULE.proposals):
            proposed = centres[others[offsets[:-1] + self.rng.integers(degrees)]]
            scores = score(proposed)
            places[scores > best], best = proposed[scores > best], np.maximum(scores, best)
        centres[:], self.age = places, SCHEDULE.renewal

    def _gradients(self, steps: int, loudness: float) -> Iterator[tuple[NDArray[np.float64], Singles]]:
        # Two steps in a row read one table of normals from a random row on, with opposite signs.
        n = self.graph.n
        table = self.rng.standard_normal((2 * n + 64, self.space.coordinates + 1), np.float32) * np.float32(loudness)
        tables, rows = (table, -table), self.rng.integers(n + 64, size=steps)
        for step in range(steps):
            noise = tables[step % 2][rows[step // 2] :][:n]
            self._draw_positions(noise)
            if self.age >= SCHEDULE.renewal:
                checkpoint()
                self.absent, self.age = self._absent_pairs(), 0
            self.age += 1 if 2 * step < steps else 1 / 2
            yield self._likelihood(*self.absent), noise

    def _move(
        self,
        totals: NDArray[np.float64],
        noise: Singles,
        pace: float,
        momentum: float,
        width_pace: float,
        shared: float,
    ) -> None:
        moving = self.centres, self.own, self.velocity, self.score_velocity
        drawn = self.points, self.by_points, self.by_reach, noise
        prior = self.space.is_sphere, self.rows, math.exp(self.shared[5])
        _step(*moving, *drawn, *prior, pace, momentum, width_pace, totals)
        self._step_shared(totals[1:], shared)

    def result(self) -> Geometry:
        """The fit, with its bound taken on fresh draws."""
        bounds = []
        for _ in range(int(np.clip(SCHEDULE.pairs_evaluated / self.room / 2, *SCHEDULE.draws))):
            noise = self.rng.standard_normal((self.graph.n, self.space.coordinates + 1), np.float32)
            for sign in (1, -1):
                divergence = self._draw_positions(noise * np.float32(sign))
                if sign > 0:
                    absent = self._absent_pairs()
                bounds.append(self._likelihood(*absent)[0] - divergence)
        means = np.reshape(bounds, (-1, 2)).mean(axis=1)
        bound = float(means.mean()) - len(self.shared) * math.log(self.graph.m) / 2
        error = float(means.std(ddof=1)) / math.sqrt(len(means))
        reach = np.where(np.arange(self.graph.n) < self.rows, *self.shared[3:5])
        reach = reach + math.exp(self.shared[5]) * self.own[:, _SCORE]
        positions = self.centres[:, : self.space.coordinates].astype(np.float64)
        widths = np.exp(self.own[:, _LOG_WIDTH], dtype=np.float64)
        return Geometry(self.space, positions, widths, reach, self._weights(reach), self.link, bound, error)

    def _draw_positions(self, noise: Singles) -> float:
        """Draw `points` and `reach` from the posterior, and return an unbiased estimate of its divergence."""
        prior = self.space.is_sphere, self.rows, self.shared
        return _draw(self.centres, self.own, noise, *prior, self.points, self.reach) + self.graph.n * self.space.entropy

    def _likelihood(self, absent: Vertices, counts: Singles) -> NDArray[np.float64]:
        link = self.link
        totals: NDArray[np.float64] = np.zeros(1 + len(self.shared))
        self.by_points.fill(0)
        self.by_reach.fill(0)
        weights, growth = self._weights(self.reach), self.space.intrinsic
        model = self.points, self.reach, np.array((*link, growth), np.float32)
        out = self.by_points, self.by_reach, totals
        add_gradients(*model, self.edges, weights, True, *out, self.scratch)
        add_gradients(*model, absent, counts, False, *out, self.scratch)
        floors = link.noise * weights * (self.side_weight - (0 if self.rows else weights))
        self.by_reach -= growth * floors
        totals[0:4:3] -= floors.sum(dtype=np.float64) / 2
        return totals

    def _weights(self, reach: NDArray[Any]) -> NDArray[Any]:
        """The floor's weights go as exp(D reach), as degrees do, and noise 1 alone would give all the edges."""
        weights = np.exp(self.space.intrinsic * (reach - reach.max())) + 1e-30
        for side in (weights[: self.rows], weights[self.rows :]) if self.rows else (weights,):
            side *= self.side_weight / side.sum()
        return np.asarray(weights)

    def _step_shared(self, gradient: NDArray[np.float64], pace: float) -> None:
        """Adam (Kingma and Ba, 2015). The mean reach moves less where the link is steep."""
        self.steps += 1
        first, second = self.moments
        first += 0.3 * (gradient - first)
        second += max(0.1, 1 / self.steps) * (gradient * gradient - second)
        mean = 0.5 / max(math.exp(self.shared[0]), 2)
        move = first / np.sqrt(second + 1e-9) * pace * (0.6, 2, 2, mean, mean, 0.5)
        self.shared = np.minimum(np.maximum(self.shared + move, _LOWEST), _HIGHEST)

    def _absent_pairs(self) -> tuple[Vertices, Singles]:
        """A sample of the absent pairs, each with the inverse of its chance (Horvitz and Thompson, 1952)."""
        if self.pairs - self.graph.m <= 3 * self.room:
            return self._every_absent_pair
        # The sample's tail is heavier than the link's, since the points go on moving after it is drawn.
        power = min(self.link.slope, 2 * self.space.intrinsic)
        points = self.points[:, : self.space.coordinates]
        while True:
            reach = self.reach + math.log(max(self.oversampling, 1)) / power / 2
            choice: Any = {"but": self.graph, "rows": self.rows, "thinning": min(self.oversampling, 1)}
            near = near_pairs(points, reach, power, 2 * self.room, self.rng, **choice)
            filled = max(len(near.ends), 1) / max(near.covered, 0.25) / self.room
            self.oversampling = min(self.oversampling / filled, 1e12)
            # Points fit themselves to a sample that is too small, so that is drawn again too.
            if near.covered == 1 and (filled > 0.5 or self.oversampling == 1e12):
                return near.ends, np.reciprocal(near.chances)

    @cached_property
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
        along = square = 0.0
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
    totals: NDArray[np.float64],
) -> None:
    """Move each vertex's parameters, and add the gradients of the reaches' means and spread to totals[4:].

    A centre moves by its variance times its gradient, softly limited to a few widths.
    """
    axes = noise.shape[1] - 1
    free = axes - sphere
    for i in range(len(centres)):
        width, score_width = math.exp(own[i, _LOG_WIDTH]), math.exp(own[i, _SCORE_LOG_WIDTH])
        outward, cosine, square, stretch = 0.0, 1.0 - sphere, 0.0, 0.0
        for axis in range(axes if sphere else 0):
            outward += by_points[i, axis] * points[i, axis]
            cosine += centres[i, axis] * points[i, axis]
        for axis in range(axes):
            if sphere:
                by_points[i, axis] = (by_points[i, axis] - outward * points[i, axis]) * cosine
            stretch += by_points[i, axis] * (points[i, axis] / cosine - centres[i, axis])
            by_points[i, axis] -= 0 if sphere else centres[i, axis]
            square += by_points[i, axis] ** 2
        stretch = (stretch - (axes * (1 - cosine**2) if sphere else free * width**2)) / free + 1
        scale, length = pace * width**2 / math.sqrt(1 + square * width**2 / (4 * free)), 0.0
        for axis in range(axes):
            velocity[i, axis] = momentum * velocity[i, axis] + scale * by_points[i, axis]
            centres[i, axis] += velocity[i, axis]
            length += centres[i, axis] ** 2
        for axis in range(axes if sphere else 0):
            centres[i, axis] /= math.sqrt(length)
        own[i, _LOG_WIDTH] += width_pace * min(max(stretch, -6.0), 2.0)

        by_score, offset = spread * by_reach[i], score_width * noise[i, axes]
        totals[4 if i < rows else 5] += by_reach[i]
        totals[6] += by_score * (own[i, _SCORE] + offset)
        push = score_width * (by_score - own[i, _SCORE])
        score_velocity[i] = momentum * score_velocity[i] + pace / 2 * score_width * push / math.sqrt(1 + push**2 / 9)
        own[i, _SCORE] += score_velocity[i]
        own[i, _SCORE_LOG_WIDTH] += width_pace * min(max(by_score * offset + 1 - score_width**2, -6.0), 6.0)
