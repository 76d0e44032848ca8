"""Each statistic against its null, and what each null explains."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from planted.report.figures.style import FOUND, INK, MUTED, NULL, Panel
from planted.results import Result, Test
from planted.text import figure, p_equals

_MOST_TESTS = 6
_SIZE = (3.1, 2.0)
_FAR = 2.0
"""An observation this many widths of the null away is drawn past a break in the axis."""


def panels(result: Result) -> Iterator[Panel]:
    tests = result.tests[:_MOST_TESTS]
    weighed = [test for test in tests if test.log10_evalue is not None and not test.null_distribution]
    if weighed:
        caption = "Each test's evidence, after paying for its search. The null gives as much at most 1/e of the time."
        yield Panel("evidence", "Evidence, log10 e", caption, partial(_evidence, result, weighed), (6.0, 1.9))
    for test in (test for test in tests if test not in weighed):
        title = f"{_name(result, test)}: {p_equals(test.pvalue, result.alpha)}"
        ink = FOUND if test.pvalue <= result.alpha else INK
        if test.null_distribution:
            caption = f"Grey: the statistic on {len(test.null_distribution):,} draws from the null."
            yield Panel("evidence", title, caption, partial(_against_draws, test, ink), _SIZE)
        elif test.z is not None and test.size is None:  # A search lifts z far above 2 in pure noise.
            caption = "Grey: two standard deviations either side of the null's mean."
            yield Panel("evidence", title, caption, partial(_against_spread, test.z, ink), _SIZE)
    if any(step.share is not None for step in result.explained):
        caption = "The triangles that each null expects, beside those that are there."
        yield Panel("explained", "Triangles", caption, partial(_explained, result), (6.0, 1.9))


def _name(result: Result, test: Test) -> str:
    return test.name if test.null == result.null else f"{test.name}, {test.null}"


def _evidence(result: Result, tests: list[Test], axes: Axes) -> None:
    """Evidence below 1 speaks for nothing, and gets no bar."""
    lengths = [max(test.log10_evalue or 0, 0) for test in tests]
    inks = [FOUND if test.pvalue <= result.alpha else NULL for test in tests]
    _bars(axes, [_name(result, test) for test in tests], lengths, [figure(x) if x else "none" for x in lengths], inks)


def _against_draws(test: Test, ink: str, axes: Axes) -> None:
    draws = np.array(test.null_distribution)
    low, high = float(draws.min()), float(draws.max())
    if high - low <= 1e-9 * abs(high):
        low, high = low - 0.5, high + 0.5
    axes.hist(draws, bins=min(24, 4 + len(draws) // 6), range=(low, high), color=NULL)
    _mark(axes, test.statistic, low, high, ink)
    axes.set_xlabel("statistic")


def _against_spread(z: float, ink: str, axes: Axes) -> None:
    axes.axvspan(-2, 2, ymax=0.25, color=NULL, linewidth=0)
    _mark(axes, z, -2, 2, ink)
    axes.set_xlabel("z")


def _mark(axes: Axes, observed: float, low: float, high: float, ink: str) -> None:
    """Draw the observation beside a null that spans `low` to `high`."""
    width = high - low
    at = min(max(observed, low - _FAR * width), high + _FAR * width)
    near = (min(low, at), max(high, at)) if at == observed else (low - 0.2 * width, high + 0.2 * width)
    ticks = MaxNLocator(4 if at == observed else 2).tick_values(*near)
    axes.set_xticks([tick for tick in ticks if near[0] <= tick <= near[1]])
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: _tick(value)))
    along = axes.get_xaxis_transform()
    if at != observed:
        gap = (at + (high if at > high else low)) / 2
        box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
        axes.text(gap, 0, "//", transform=along, ha="center", va="center", color=MUTED, bbox=box)
    axes.axvline(at, ymax=0.86, color=ink, linewidth=2)
    side = "right" if at > (low + high) / 2 else "left"
    axes.text(at, 0.9, f"observed {figure(observed)}", transform=along, ha=side, color=ink)
    margin = 0.06 * (max(high, at) - min(low, at))
    axes.set(xlim=(min(low, at) - margin, max(high, at) + margin), ylim=(0, 1.25 * axes.get_ylim()[1]))
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)


def _tick(value: float) -> str:
    return f"{value:,.6g}" if abs(value) < 1e6 else f"{value / 1e6:,.6g}M"


def _explained(result: Result, axes: Axes) -> None:
    names = [*(step.null for step in result.explained), "observed"]
    triangles = [*(step.triangles for step in result.explained), result.input["triangles"]]
    _bars(axes, names, triangles, list(map(figure, triangles)), [NULL] * len(result.explained) + [FOUND])


def _bars(axes: Axes, names: list[str], lengths: list[float], labels: list[str], inks: list[str]) -> None:
    axes.bar_label(axes.barh(names, lengths, height=0.62, color=inks), labels, padding=4)
    axes.set(xticks=[], xlim=(0, 1.18 * max(*lengths, 1)))
    axes.tick_params(length=0)
    axes.spines["bottom"].set_visible(False)
    axes.invert_yaxis()
