"""The strongest group of a scanned network: which candidates to grow, which outcome to keep, and its p-value."""

from functools import partial
from typing import NamedTuple

import numpy as np

from planted.counting.motifs import EDGES, TRIANGLES, Motif
from planted.counting.residual import Indices
from planted.engine import Comparison, Run
from planted.groups.builder import WHOLE_NETWORK, Subgraph
from planted.groups.growth import KNOWN_SIZE_ERROR, classify, dense_group, is_local, triangle_group
from planted.groups.membership import membership, strongest_component
from planted.nulls import Ensemble
from planted.searches.network_scan import NetworkScan
from planted.searches.peeling import nearest_size

Scanned = Comparison[Ensemble, NetworkScan]


class Choice(NamedTuple):
    found: Subgraph
    pvalue: float
    found_by: str


def strongest(tested: Scanned, run: Run) -> Choice | None:
    """None if no single group is significant, as when the structure is diffuse."""
    if tested.pvalue > run.alpha:
        return None
    scan, rng = tested.search, run.stream("shape", tested.null.observed.n)
    lead = max(scan.motifs, key=lambda motif: tested.calibration.z[tested.best(motif.test)])
    pvalue = tested.pvalue_of(lead.test)
    if scan.size:
        return Choice(_of_known_size(tested, lead, rng), pvalue, lead.test) if pvalue <= run.alpha else None
    found = _of_any_size(tested, lead, run, rng)
    if found is None:
        return None
    if found.sphere and found.share > 0.5:  # Beyond the sizes scanned, it is the total that speaks.
        pvalue = tested.pvalue
    else:
        # The candidate may have been many small things together, so the group must be significant alone too.
        nth = nearest_size(scan.sizes, len(found.members))
        pvalue = max(pvalue, min(tested.pvalue_if(motif.test, found.z(motif), nth) for motif in scan.motifs))
    return Choice(found, pvalue, lead.test) if pvalue <= run.alpha else None


def chance_z(tested: Scanned, size: int) -> float:
    """The z of the signed triangles that the scan finds at this size in a typical null draw. The whole graph's is 0."""
    centres = tested.calibration.centre[tested.places(TRIANGLES.test)]
    return float(np.interp(size, [*tested.search.sizes[::-1], tested.null.observed.n], [*centres[::-1], 0]))


def _of_known_size(tested: Scanned, motif: Motif, rng: np.random.Generator) -> Subgraph:
    residual, start = tested.null.residual(), _members(tested, motif)
    regrown = np.sort(np.argsort(-membership(residual, motif, start), kind="stable")[: len(start)])
    members = max((start, regrown), key=lambda vertices: motif.total(residual.restrict(vertices))[0])
    return classify(residual, strongest_component(residual, members), rng, KNOWN_SIZE_ERROR)


def _of_any_size(tested: Scanned, lead: Motif, run: Run, rng: np.random.Generator) -> Subgraph | None:
    residual, motifs = tested.null.residual(), tested.search.motifs
    significant = [motif for motif in motifs if tested.pvalue_of(motif.test) <= run.alpha]
    starts = [_members(tested, EDGES)] if EDGES in significant else []
    found = None
    if TRIANGLES in motifs and significant != [EDGES]:
        around_best = [_members(tested, TRIANGLES, step) for step in (-2, 0, 2)]
        found = triangle_group(residual, around_best, partial(chance_z, tested), rng, run.jobs)
        if found.sphere:
            return found
        starts.insert(len(starts) if lead == EDGES else 0, found.members)
    for start in starts:
        if (dense := dense_group(residual, start, rng)) and dense.share < WHOLE_NETWORK:
            return dense
    return found if found and len(found.members) >= 3 and is_local(found) else None


def _members(tested: Scanned, motif: Motif, step: int = 0) -> Indices:
    """The motif's best candidate, or the one that many sizes smaller."""
    places = tested.places(motif.test)
    return np.asarray(tested.candidates[min(max(tested.best(motif.test) + step, places[0]), places[-1])].members)
