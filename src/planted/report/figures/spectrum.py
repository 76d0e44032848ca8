"""The spectrum against its noise edge, and the components' factors."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from planted.report.figures.style import FOUND, INK, MUTED, NULL, Panel, colour
from planted.report.words import mode_names
from planted.results import Component, Result, Spectrum

_MOST_COMPONENTS = 5
_MOST_ENTRIES = 1200


def panels(result: Result) -> Iterator[Panel]:
    if result.spectrum and result.spectrum.values:
        caption = "The largest values after preparation. Noise alone ends near the dashed line."
        caption += " Red: significant." * bool(result.components)
        if sum(abs(value) > result.spectrum.edge for value in result.spectrum.values) < len(result.components):
            caption += " Those under the line showed once the stronger ones no longer counted as noise."
        caption += " Triangles are negative." * (result.spectrum.values[-1] < -0.01 * result.spectrum.edge)
        draw = partial(_spectrum, result.spectrum, result.components)
        yield Panel("picture", "Spectrum", caption, draw, (4.7, 4.5))
    components = result.components[:_MOST_COMPONENTS]
    if len(components) > 1:
        mode = int(result.settings.get("variables") == "rows")
        caption = "Each point is one of them, placed by its weights in the two strongest components."
        draw = partial(_scores, components, mode)
        yield Panel("picture", f"Scores: {mode_names(result)[mode]}", caption, draw, (4.7, 4.5))
    for mode, name in enumerate(mode_names(result)):
        if mode == 0 or components[0].factors[mode] != components[0].factors[0]:
            caption = "The weight of each entry in the leading components, in the order of the input."
            size = (4.7, 1.0 + 0.55 * len(components))
            yield Panel("components", f"Factors: {name}", caption, partial(_factors, components, mode), size)


def _spectrum(spectrum: Spectrum, components: list[Component], axes: Axes) -> None:
    """By size, since a symmetric matrix can have signal at either end."""
    values = np.array(sorted(spectrum.values, key=abs, reverse=True)[: max(40, 2 * len(components))])
    ranks = np.arange(1, len(values) + 1)
    for negative, marker in enumerate("ov"):
        side = (values < 0) == negative
        sizes = np.abs(values[side])
        signal = sum((component.strength < 0) == negative for component in components)
        inks = np.where(np.arange(len(sizes)) < signal, FOUND, MUTED).tolist()
        axes.scatter(ranks[side], sizes, s=18, c=inks, marker=marker, zorder=3)
    axes.axhline(spectrum.edge, color=INK, linestyle="--", linewidth=0.9)
    axes.annotate("noise edge", (ranks[-1], spectrum.edge), (0, 4), textcoords="offset points", ha="right")
    axes.set(xlabel="rank", ylabel="size of eigenvalue or singular value")
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.margins(y=0.08)


def _scores(components: list[Component], mode: int, axes: Axes) -> None:
    x, y = (component.factors[mode] for component in components[:2])
    size = float(np.clip(3000 / len(x), 1, 18))
    axes.scatter(x, y, s=size, color=FOUND, alpha=0.6, linewidths=0, rasterized=len(x) > _MOST_ENTRIES)
    axes.set(xlabel="component 1", ylabel="component 2")
    axes.locator_params(nbins=6)


def _factors(components: list[Component], mode: int, axes: Axes) -> None:
    for index, component in enumerate(components):
        factor = np.array(component.factors[mode])
        # A long factor keeps its largest entries, which hide the others anyway.
        entries = np.argsort(-np.abs(factor))[:_MOST_ENTRIES]
        heights = 0.46 * factor[entries] / (np.abs(factor).max() or 1.0)
        axes.axhline(-index, color=NULL, linewidth=0.5)
        width = float(np.clip(170 / len(factor), 0.4, 6))
        axes.vlines(entries, -index, heights - index, color=colour(index), linewidth=width)
    axes.set_yticks(-np.arange(len(components)), [str(index + 1) for index in range(len(components))])
    axes.set(ylabel="component", ylim=(0.45 - len(components), 0.55))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
