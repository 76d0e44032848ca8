"""The plan for `embed`: check the choice of space, and describe the network with positions for all of it."""

import numpy as np

from planted.data import Graph, Table
from planted.engine import Run
from planted.errors import InputError, one_of, whole_number
from planted.nulls.ensemble import canonical, graph_of
from planted.shapes.describe import IN_EMBED, MOST_COORDINATES, SCHEDULE, Description, describe
from planted.text import count


def describe_network(
    data: Graph | Table, space: str | None, dimension: int | None, run: Run
) -> tuple[Description, list[str]]:
    """The description, and notes on what limits it."""
    graph = canonical(graph_of(data))
    placed = int(np.count_nonzero(graph.degrees))
    if placed < SCHEDULE.fewest_vertices:
        raise InputError(f"embed needs at least {SCHEDULE.fewest_vertices} vertices with edges; got {placed}")
    if space is not None:
        one_of("space", space, ("sphere", "flat"))
    if dimension is not None:
        name = "dimension (a sphere's number of coordinates, 2 for a ring)" if space == "sphere" else "dimension"
        dimension = whole_number(name, dimension, 1 + (space == "sphere"), min(MOST_COORDINATES, placed - 2))
    bare = Table(graph, data.rows) if isinstance(data, Table) else graph
    found = describe(bare, run.stream("shape"), IN_EMBED, name=space, coordinates=dimension, jobs=run.jobs)
    notes = []
    if found.edges < graph.m:
        notes.append(f"The descriptions and dimensions were compared on a sample of {found.edges:,} edges.")
    if placed < graph.n:
        alone = count(graph.n - placed, "vertex", "vertices")
        notes.append(f"Nothing is known of where the {alone} without edges may lie, so such positions are random.")
    if (pieces := _pieces(graph) - (graph.n - placed)) > 1:
        notes.append(f"The edges fall into {pieces:,} separate pieces, and distances between pieces mean little.")
    return found, notes


def _pieces(graph: Graph) -> int:
    from scipy.sparse.csgraph import connected_components

    return int(connected_components(graph.to_scipy(), directed=False)[0])
