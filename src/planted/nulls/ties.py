"""Nulls for the signs and the weights of a network's ties."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from planted import io
from planted.counting import tilts
from planted.counting.tie_triangles import triangle_sum
from planted.counting.tilts import Tilt
from planted.data import Graph, Table
from planted.data.ties import Floats, Numbers, Ties
from planted.engine.evidence import Evidence
from planted.errors import InputError
from planted.nulls._sign_walks import rarer_signs, walked
from planted.nulls.events import permuted_within

_TIES_A_STRATUM, _MOST_CLASSES, _PARTS = 60, 12, 3
_LEAST_SPREAD = 0.01
"""In log weight. Below this, what is left of a weight is taken for rounding."""

_CLIP = 3.0
"""Scores are cut off here, so that one enormous weight makes no group."""

_BEND = 0.15
"""In log weight: how far the shape of a count's law can take a stratum from the better of the two simple fits."""

_SCALINGS, _MATCHINGS, _SWEEPS_TO_MIX = 200, 2, 10


@dataclass(frozen=True, eq=False)
class TieNull(ABC):
    """A null fitted to `ties`, with what a search needs of it. `data` lends its labels to samples.

    `seed` fixes whatever all draws share.
    """

    ties: Ties
    data: Graph | Table | None = None
    seed: int = 0

    name: ClassVar[str]
    caveat: ClassVar[str | None] = None
    sides: ClassVar[int] = 1
    strong_set: ClassVar[str]
    """The words for the set by which a run's reach is measured."""

    @property
    def observed(self) -> Ties:
        """The data as searches see them, exchangeable with each `draw`."""
        return self.ties

    @property
    def in_full(self) -> Ties:
        """The data as the search for evidence sees them, with anything that fitting the null took out of a group."""
        return self.observed

    @property
    def exact(self) -> bool:
        return self.caveat is None

    @staticmethod
    @abstractmethod
    def read(data: Graph | Table) -> Ties: ...

    @property
    @abstractmethod
    def leaves_no_room(self) -> bool: ...

    @abstractmethod
    def draw(self, rng: np.random.Generator) -> Ties: ...

    @abstractmethod
    def tilts(self, ties: Ties) -> Sequence[Tilt]: ...

    @abstractmethod
    def motifs(self, ties: Ties) -> dict[str, float]:
        """Totals over the whole network, by the names of their tests."""

    @abstractmethod
    def effect(self, members: NDArray[Any], sides: NDArray[Any]) -> dict[str, tuple[float, float]]:
        """What is observed among `members`, and what the null expects."""

    @abstractmethod
    def strong_pair(self, density: float) -> tuple[float, float]:
        """For a pair inside `strong_set`: its mean log ratio, and its shift in standard deviations of the null."""

    def member_z(self, sides: NDArray[Any]) -> Floats:
        """How far each member's ties to the others stand out. `sides` is 0 outside the set."""
        ties, agree = self.in_full, sides[self.ties.u] * sides[self.ties.v]
        scores = (ties.values - ties.values.mean()) / ties.values.std()
        return np.asarray(ties.per_vertex(agree * scores) / np.sqrt(np.maximum(ties.per_vertex(agree**2), 1)))

    @abstractmethod
    def evidence(self, ratio: float, members: NDArray[Any], sides: NDArray[Any]) -> Evidence:
        """What a set's best log `ratio` is worth before any cost."""

    @abstractmethod
    def sample(self, *, rng: Any = None) -> Graph | Table:
        """One draw, with the data's labels."""

    def _labelled(self, ties: Ties) -> Graph | Table:
        if isinstance(self.data, Table):
            return replace(self.data, graph=ties.as_graph())
        return ties.as_graph(self.data and self.data.labels)


class ShuffledSigns(TieNull):
    """Uniform over the signs that give each vertex its observed number of negative ties.

    Those numbers are sufficient for logit P(ij is positive) = a_i + a_j, so the test is exact whatever the a. The
    chain runs from the data once and from there for every draw, which makes the draws exchangeable with the data
    however slowly it mixes (Besag and Clifford, 1989).
    """

    name, sides, strong_set = "signs", 2, "two perfectly opposed factions of {size:,} members in all"

    def strong_pair(self, density: float) -> tuple[float, float]:
        variance = float(self.ties.values.var())
        return -density * math.log(variance / 4) / 2, math.sqrt(density / variance)

    @staticmethod
    def read(data: Graph | Table) -> Ties:
        ties = Ties.weights_of(data)
        return replace(ties, values=np.sign(ties.values))

    @property
    def leaves_no_room(self) -> bool:
        return not rarer_signs(self.ties).any()

    @cached_property
    def _start(self) -> Ties:
        return walked(self.ties, 1, np.random.default_rng(self.seed))

    @cached_property
    def _chances(self) -> Floats:
        """The same for every draw, as they depend only on each vertex's counts."""
        return tilts.positive_chances(self.ties)

    def draw(self, rng: np.random.Generator) -> Ties:
        return walked(self._start, 1, rng)

    def sample(self, *, rng: Any = None) -> Graph | Table:
        return self._labelled(walked(self.ties, _SWEEPS_TO_MIX, np.random.default_rng(rng)))

    def tilts(self, ties: Ties) -> Sequence[Tilt]:
        return tilts.sign_tilts(ties, self._chances)

    def motifs(self, ties: Ties) -> dict[str, float]:
        return {"balance": triangle_sum(ties, tilts.without_vertex_effects(ties, ties.values))}

    def evidence(self, ratio: float, members: NDArray[Any], sides: NDArray[Any]) -> Evidence:
        return Evidence(min(ratio, tilts.faction_ratio(self.ties, members, sides)))

    def effect(self, members: NDArray[Any], sides: NDArray[Any]) -> dict[str, tuple[float, float]]:
        ties, chances = self.ties, self._chances
        within, own = ties.inside(members), sides[members[0]]
        between = sides[ties.u] * sides[ties.v] < 0
        found: dict[str, tuple[float, float]] = {}
        found["positive_ties"] = (int((ties.values[within] > 0).sum()), float(chances[within].sum()))
        if (sides == -own).any():
            negative = int((ties.values[between] < 0).sum())
            found["negative_ties_to_rivals"] = (negative, float(np.sum(1 - chances[between])))
        return found


class ShuffledWeights(TieNull):
    """log w_ij = a_i + a_j + noise, with the noise permuted among ties whose ends are alike (Freedman and Lane, 1983).

    Within such a stratum the noise has a trend and a spread of its own, as small counts need. A large group fills
    strata of its own and would pass for their trend, so `in_full` gives back what no law of counts could explain.
    """

    name, caveat = "strengths", "approximate, as the strengths are fitted"
    strong_set = "a group of {size:,} whose weights are raised by two standard deviations"

    def strong_pair(self, density: float) -> tuple[float, float]:
        return 2 * density, 2 * math.sqrt(density)

    @staticmethod
    def read(data: Graph | Table) -> Ties:
        ties = Ties.weights_of(data)
        if (ties.values < 0).any():
            raise InputError("weighted (--weighted) needs positive weights; without it, a network's signs are tested")
        return ties

    @property
    def leaves_no_room(self) -> bool:
        return not len(self.ties) or not (np.abs(self.in_full.values) > _LEAST_SPREAD).any()

    @cached_property
    def _fit(self) -> tuple[Numbers, Floats, Floats, Floats]:
        """Each tie's stratum, its expected log weight, the spread about that, and its score."""
        ties, logs = self.ties, np.log(self.ties.values)
        effects = tilts.vertex_effects(ties, logs)
        count = int(np.clip(math.sqrt(2 * len(ties) / _TIES_A_STRATUM), 1, _MOST_CLASSES))
        ends = np.c_[effects[ties.u], effects[ties.v]]
        classes = np.sort(np.searchsorted(np.quantile(ends, np.arange(1, count) / count), ends), axis=1)
        strata = np.unique(classes @ [count, 1], return_inverse=True)[1]

        def mean(values: Floats) -> Floats:
            return np.asarray(np.bincount(strata, values) / np.bincount(strata))[strata]

        index, noise = ends.sum(axis=1) - mean(ends.sum(axis=1)), logs - mean(logs)
        noise -= index * mean(index * noise) / np.maximum(mean(index**2), 1e-12)
        spread = np.sqrt(mean(noise**2))
        scores = np.where(spread > _LEAST_SPREAD, noise / np.maximum(spread, _LEAST_SPREAD), 0)
        return strata, logs - noise, spread, np.clip(scores, -_CLIP, _CLIP)

    def _centred(self, scores: Floats) -> Ties:
        rest = tilts.without_vertex_effects(self.ties, scores)
        spread = rest.std()
        return self.ties.with_values(rest / spread if spread > _LEAST_SPREAD else np.zeros_like(rest))

    @cached_property
    def observed(self) -> Ties:
        return self._centred(self._fit[3])

    @cached_property
    def in_full(self) -> Ties:
        (strata, _, spread, _), logs = self._fit, np.log(self.ties.values)
        misfits = tilts.without_vertex_effects(self.ties, logs), logs - tilts.above_floor(self.ties, logs)
        misfit = min(misfits, key=np.var)
        spread = np.maximum(spread, max(math.sqrt(np.mean(spread**2)), _LEAST_SPREAD))
        if np.count_nonzero(logs == logs.min()) == 1:
            return self.ties.with_values(np.clip(misfit / spread, -_CLIP, _CLIP))
        # Counts pile up at their least value, and neither fit is exact for them.
        excess = (np.bincount(strata, misfit) / np.bincount(strata))[strata]
        excess *= np.abs(excess) > _BEND
        return self.ties.with_values(self.observed.values + np.clip(excess / spread, -_CLIP, _CLIP))

    @cached_property
    def _exchangeable(self) -> tuple[Floats, Numbers]:
        """The scores as they were before fitting shrank them, and the blocks of like ties that they move within.

        A vertex with d ties takes about 1 / d of each one's variance, and so all of it if it has no other.
        """
        (strata, expected, _, scores), degrees = self._fit, self.ties.degrees
        left = (1 - 1 / degrees[self.ties.u]) * (1 - 1 / degrees[self.ties.v])
        blocks = _split(_split(np.where(left > 0, strata + 1, 0), left), expected)
        return scores / np.sqrt(np.where(left > 0, left, 1)), blocks

    def draw(self, rng: np.random.Generator) -> Ties:
        """Taking out the vertices' effects mixes the scores, which blurs each stratum's own law. So they are given
        the data's values again by rank, in turn with the centring."""
        (scores, blocks), strata, values = self._exchangeable, self._fit[0], self.observed.values
        drawn, ranked = self._centred(scores[permuted_within(blocks, rng)]), values[np.lexsort((values, strata))]
        for _ in range(_MATCHINGS):
            matched = np.empty_like(ranked)
            matched[np.lexsort((drawn.values, strata))] = ranked
            drawn = self._centred(matched)
        return drawn

    def tilts(self, ties: Ties) -> Sequence[Tilt]:
        return tilts.weight_tilts(ties, (self.observed if ties is self.in_full else ties).values, self._fit[0])

    def motifs(self, ties: Ties) -> dict[str, float]:
        return {"weighted-triangles": triangle_sum(ties, ties.values)}

    def evidence(self, ratio: float, members: NDArray[Any], sides: NDArray[Any]) -> Evidence:
        return Evidence(ratio, approximate=True)

    def _with_strengths(self, weights: Floats) -> Floats:
        """`weights` scaled at both ends until each vertex has its observed strength (Sinkhorn, 1964)."""
        ties, wanted = self.ties, self.ties.per_vertex(self.ties.values)
        for _ in range(_SCALINGS):
            factors = np.sqrt(wanted / np.maximum(ties.per_vertex(weights), np.finfo(float).tiny))
            weights = weights * factors[ties.u] * factors[ties.v]
        return weights

    @cached_property
    def _expected(self) -> Floats:
        return self._with_strengths(np.exp(self._fit[1]))

    def effect(self, members: NDArray[Any], sides: NDArray[Any]) -> dict[str, tuple[float, float]]:
        inside = self.ties.inside(members)
        return {"weight": (float(self.ties.values[inside].sum()), float(self._expected[inside].sum()))}

    def sample(self, *, rng: Any = None) -> Graph | Table:
        strata, expected, spread, scores = self._fit
        logs = expected + spread * scores[permuted_within(strata, np.random.default_rng(rng))]
        return self._labelled(replace(self.ties, values=self._with_strengths(np.exp(logs))))


def _split(blocks: Numbers, values: Floats) -> Numbers:
    """Each block cut into equal parts by its values."""
    sizes, rank = np.bincount(blocks), np.empty(len(blocks), np.int64)
    rank[np.lexsort((values, blocks))] = np.arange(len(blocks))
    return np.asarray(blocks * _PARTS + (rank - (sizes.cumsum() - sizes)[blocks]) * _PARTS // sizes[blocks])


class _OfTies:
    fitted: ClassVar[type[TieNull]]

    def fit(self, data: Any, *, rng: Any = None) -> TieNull:
        """`data` is a network, in any form that `planted.read` takes."""
        network = data if isinstance(data, Graph | Table) else io.read(data, kind="graph")
        assert isinstance(network, Graph | Table)
        return self.fitted(self.fitted.read(network), network)


@dataclass(frozen=True)
class Signs(_OfTies):
    """The ties stay, and so does each vertex's number of negative ones."""

    name, fitted = ShuffledSigns.name, ShuffledSigns


@dataclass(frozen=True)
class Strengths(_OfTies):
    """The ties stay, and so does each vertex's total weight."""

    name, fitted = ShuffledWeights.name, ShuffledWeights
