"""An embedding as words, pictures, a page, a data frame and GraphML."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from planted.data import Table
from planted.embedding import Embedding
from planted.io.atomic import PathLike
from planted.report import graphml, repeat, shapes, terminal
from planted.report.summary import Grid, Section, reading
from planted.report.tables import label_series
from planted.text import figure, percent, printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from planted.report.figures.style import Panel

_PAGE_UNITS = 1000
"""Graph viewers take x and y as pixels."""


def headline(fit: Embedding) -> str:
    space = fit.geometry.space.words
    if fit.description.is_geometric:
        return f"The {'table' if isinstance(fit.data, Table) else 'network'} lies on {space}"
    rival = f"{shapes.DESCRIPTIONS[fit.best][0]} describe it better" if fit.clear else "no description wins clearly"
    return f"Positions on {space}, but {rival}"


def sections(fit: Embedding) -> Iterator[Section]:
    yield Section("verdict", headline(fit), [shapes.comparison(fit.evidence, fit.clear)])
    low, high = fit.dimension_interval
    allowed = f"coordinates; the data allow {low:,} to {high:,}" if low < high else "coordinates"
    typical = float(np.median(fit.uncertainty[fit.graph.degrees > 0]))
    rows = [
        ["space", fit.space, "given" if "space" in fit.settings else "chosen by evidence"],
        ["dimension", str(fit.dimension), f"{allowed}, given" if "dimension" in fit.settings else allowed],
        ["intrinsic dimension", str(fit.intrinsic_dimension), "directions in which a position can move"],
        ["sharpness", figure(fit.sharpness), "near 1, distance hardly matters; above 5, it is almost a threshold"],
        ["ceiling", percent(fit.ceiling), "of the very nearest pairs are joined for their nearness"],
        ["noise", percent(fit.noise), "of the edges ignore distance"],
        ["uncertainty", figure(typical), "of a typical position along one axis, in a space of radius about 1"],
        [
            "held-out AUC",
            "-" if (auc := fit.held_out_auc) is None else f"{auc:.3f}",
            "how often a hidden edge outranks an absent pair",
        ],
    ]
    yield Section("geometry", "The geometry", grid=Grid(["", "fitted", "meaning"], "<><", rows))
    tried = [(space.words, nats, "a geometry") for space, nats in fit.by_space.items()]
    if fit.evidence["geometry"] > max(fit.by_space.values()):
        tried.append((fit.geometry.space.words, fit.evidence["geometry"], "a geometry, found from its signed cycles"))
    tried += [(shapes.DESCRIPTIONS[name][0], fit.evidence[name], shapes.DESCRIPTIONS[name][1]) for name in fit.margins]
    rows = [[name, shapes.nats(nats), about] for name, nats, about in sorted(tried, key=lambda row: -row[1])]
    remark = (
        "Evidence is the log marginal likelihood beyond that of the degrees, in nats, so each description has paid for "
        "its parameters. It is approximate, and is no p-value: `planted detect` gives that."
    )
    if max(fit.by_space.values()) > fit.evidence["geometry"]:
        remark += " A further dimension or a curved space is chosen only if it adds more than it does here."
    yield Section("evidence", "Evidence", grid=Grid(["description", "evidence", "says"], "<><", rows), remarks=[remark])
    if fit.notes:
        yield Section("notes", "Notes", remarks=[printable(note) for note in fit.notes])


def summary(fit: Embedding, *, width: int = 96, emphasis: Callable[[str], str] = str) -> str:
    return terminal.lay_out(reading(fit), sections(fit), fit.seed, width, emphasis)


def panels(fit: Embedding) -> list["Panel"]:
    from planted.report.figures.maps import draw_map, project
    from planted.report.figures.style import Panel, colour

    placed = np.flatnonzero(fit.graph.degrees)
    graph, labels = fit.graph.subgraph(placed), [fit.labels[vertex] for vertex in placed]
    chart = project(fit.positions[placed], fit.geometry.space, graph.degrees)
    caption = f"Vertices at their fitted positions, sized by degree, with a sample of the edges.{chart.caption}"
    ink: str | np.ndarray = colour(1)
    if isinstance(fit.data, Table):
        ink, caption = np.where(placed < fit.data.rows, colour(1), colour(0)), f"{caption} Rows are blue, columns red."
    size = 8.5, 4.8 if chart.is_globe else 7.0
    about = "Each space that was tried, beside the rival descriptions. Higher is better."
    return [
        Panel("picture", "Positions", caption, partial(draw_map, chart, graph, labels, ink), size),
        Panel("evidence", "Evidence against dimension", about, partial(_evidence, fit), (4.8, 3.2)),
    ]


def _evidence(fit: Embedding, axes: "Axes") -> None:
    from planted.report.figures.style import MUTED, colour

    for number, name in enumerate(("sphere", "flat")):
        if tried := {space.intrinsic: nats for space, nats in fit.by_space.items() if space.name == name}:
            axes.plot(list(tried), list(tried.values()), "o-", color=colour(number), label=name)
    rivals = sorted(fit.margins, key=fit.margins.__getitem__)
    for name, dashes in zip(rivals[:2], ("--", ":"), strict=False):
        axes.axhline(fit.evidence[name], color=MUTED, linestyle=dashes, linewidth=1, label=name)
    axes.set(xlabel="intrinsic dimension", ylabel="nats beyond the degrees")
    axes.set_xticks(sorted({space.intrinsic for space in fit.by_space}))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def plot(fit: Embedding) -> "Figure":
    from matplotlib import pyplot

    from planted.report.figures.style import styled

    with styled():
        figure, row = pyplot.subplots(1, 2, figsize=(12, 5), width_ratios=(5, 2), layout="constrained")
        figure.suptitle(headline(fit), weight="bold", fontsize=12)
        for panel, axes in zip(panels(fit), row, strict=True):
            panel.draw_on(axes)
    return figure


def render(fit: Embedding, *, notebook: bool = False) -> str:
    from planted.report import page

    command, call = repeat.command(fit, "embed"), repeat.call(fit, "embed")
    return page.fill(fit, list(sections(fit)), panels(fit), fit.description.is_geometric, command, call, notebook)


def frame(fit: Embedding) -> pl.DataFrame:
    columns = [label_series("label", fit.labels)]
    if isinstance(fit.data, Table):
        columns.append(pl.Series("side", np.array(["row", "column"])[fit.data.sides]))
    columns.append(pl.Series("degree", fit.graph.degrees))
    return pl.DataFrame([*columns, *(pl.Series(name, values) for name, values in _measures(fit).items())])


def write_graphml(fit: Embedding, path: PathLike) -> None:
    from planted.report.figures.maps import project

    x, y = _PAGE_UNITS * project(fit.positions, fit.geometry.space, fit.graph.degrees).places.T
    columns = {name: values.tolist() for name, values in (_measures(fit) | {"x": x, "y": y}).items()}
    graphml.write_network(fit, path, dict.fromkeys(columns, "double"), columns)


def _measures(fit: Embedding) -> dict[str, np.ndarray]:
    axes = {f"x{number}": axis for number, axis in enumerate(fit.positions.T, 1)}
    return axes | {"uncertainty": fit.uncertainty, "reach": fit.reach}
