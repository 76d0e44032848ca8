"""The strongest group of a judged graph: which candidates to grow, which outcome to keep, and its p-value."""

from functools import partial
from typing import NamedTuple

import numpy as np

from planted.graphs.describing import Finding, classify, dense_group, triangle_group
from planted.graphs.judging import Judgement
from planted.graphs.members import Vertices, membership, strongest_component
from planted.graphs.motifs import EDGES, TRIANGLES, Motif


class Choice(NamedTuple):
    finding: Finding
    pvalue: float
    found_by: str


def strongest(judgement: Judgement) -> Choice | None:
    """None if no single group is significant, as when the structure is diffuse."""
    search, z, alpha = judgement.search, judgement.calibration.z, judgement.run.alpha
    rng = judgement.run.stream("shape", judgement.null.observed.n)
    if judgement.calibration.pvalue > alpha:
        return None
    lead = max(search.motifs, key=lambda motif: z[judgement.best(motif)])
    pvalue = judgement.pvalue(judgement.best(lead))
    if search.size:
        return Choice(_of_known_size(judgement, lead, rng), pvalue, lead.test) if pvalue <= alpha else None
    finding = _of_any_size(judgement, lead, rng)
    if finding is None:
        return None
    if finding.sphere and finding.share > 0.5:  # Beyond the sizes scanned, it is the total that speaks.
        pvalue = judgement.calibration.pvalue
    else:
        # The candidate may have been many small things together, so the group must be significant alone too.
        size = len(finding.members)
        pvalue = max(pvalue, min(judgement.pvalue_as_found(m, size, finding.score(m)) for m in search.motifs))
    return Choice(finding, pvalue, lead.test) if pvalue <= alpha else None


def _of_known_size(judgement: Judgement, motif: Motif, rng: np.random.Generator) -> Finding:
    residual, start = judgement.residual, _vertices(judgement, motif)
    regrown = np.sort(np.argsort(-membership(residual, motif, start), kind="stable")[: len(start)])
    members = max((start, regrown), key=lambda vertices: motif.total(residual.restrict(vertices))[0])
    return classify(residual, strongest_component(residual, members), rng, doubt=0.03)


def _of_any_size(judgement: Judgement, lead: Motif, rng: np.random.Generator) -> Finding | None:
    residual, motifs, run = judgement.residual, judgement.search.motifs, judgement.run
    significant = [motif for motif in motifs if judgement.pvalue(judgement.best(motif)) <= run.alpha]
    starts = [_vertices(judgement, EDGES)] if EDGES in significant else []
    finding = None
    if TRIANGLES in motifs and significant != [EDGES]:
        around_best = [_vertices(judgement, TRIANGLES, step) for step in (-2, 0, 2)]
        finding = triangle_group(residual, around_best, partial(judgement.chance_score, TRIANGLES), rng, run.jobs)
        if finding.sphere:
            return finding
        starts.insert(len(starts) if lead == EDGES else 0, finding.members)
    for start in starts:
        if (dense := dense_group(residual, start, rng)) and dense.share < 0.9:
            return dense
    return finding if finding and len(finding.members) >= 3 and finding.is_local else None


def _vertices(judgement: Judgement, motif: Motif, step: int = 0) -> Vertices:
    """The motif's best candidate, or the one that many sizes smaller."""
    span = judgement.search.positions(motif)
    return judgement.candidates[min(max(judgement.best(motif) + step, span.start), span.stop - 1)].vertices
