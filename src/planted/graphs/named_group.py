"""The test of a group that the user names beforehand. Nothing is searched, so nothing is paid for a search."""

from functools import partial

from planted.data import Graph
from planted.engine import Run, calibrate
from planted.graphs.describing import Finding, classify
from planted.graphs.judging import affordable_draws
from planted.graphs.members import Vertices
from planted.graphs.motifs import EDGES, TRIANGLES
from planted.graphs.nulls import Null
from planted.graphs.residual import Centring, Residual
from planted.graphs.search import Search
from planted.results import Test


def named_group_test(null: Null, members: Vertices, run: Run) -> tuple[list[Test], Finding | None]:
    """Rank the set's signed triangles and its edges among the same set's in null draws."""
    search = Search.against(null, ())
    counts = partial(_counts, search.centring, members)
    calibration = calibrate(
        counts(null.observed),
        lambda rng: counts(null.draw(rng)),
        run,
        "named group",
        affordable=affordable_draws(search.cost / 2),
        least_spread=0.15,
    )
    names = ("group triangles", "group edges")
    tests = [calibration.test(name, index, null.name, len(members)) for index, name in enumerate(names)]
    if calibration.pvalue > run.alpha:
        return tests, None
    return tests, classify(Residual.of(null.observed, search.centring), members, run.stream("shape"))


def _counts(centring: Centring, members: Vertices, graph: Graph) -> list[float]:
    inside = Residual.of(graph, centring).restrict(members)
    return [motif.total(inside)[0] for motif in (TRIANGLES, EDGES)]
