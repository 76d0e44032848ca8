"""The result as HTML: one self-contained page, or a fragment for a notebook. It has no scripts."""

import base64
import io
import warnings
from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import jinja2
from matplotlib.figure import Figure

from planted import __version__, text
from planted.report import figures, repeat, summary, words
from planted.report.figures.style import Panel, colour, styled
from planted.results import Outcome, Result


@dataclass(frozen=True)
class _Picture:
    title: str
    caption: str
    address: str
    width: int


def render(result: Result, *, notebook: bool = False) -> str:
    parts = [*summary.sections(result), *summary.further_groups(result)]
    command, call = repeat.command(result), repeat.call(result)
    return fill(result, parts, figures.panels(result), result.detected, command, call, notebook)


def fill(
    result: Outcome,
    parts: list[summary.Section],
    panels: list[Panel],
    found: bool,
    command: str | None,
    call: str,
    notebook: bool,
) -> str:
    """The page, of which the first of `parts` is the headline."""
    pictures = defaultdict(list)
    for panel in panels:
        pictures[panel.section].append(_picture(panel))
    verdict, *sections = parts
    if "picture" in pictures:
        sections.insert(0, summary.Section("picture", "The data"))
    template = _templates().get_template("report.html" if notebook else "page.html")
    return template.render(
        found=found,
        source=words.source_name(result),
        reading=summary.reading(result),
        verdict=verdict,
        sections=sections,
        pictures=pictures,
        colours={f"group-{index + 1}": colour(index) for index in range(len(sections))},
        command=command,
        call=call,
        version=__version__,
        most_members=200 if notebook else 5000,
    )


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("planted.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(printable=text.printable, shortened=text.shortened, figure=text.figure)
    return environment


def _picture(panel: Panel) -> _Picture:
    drawing = io.BytesIO()
    with styled(), warnings.catch_warnings():
        # The browser sets the text, in its own fonts, so letters that Matplotlib's font lacks do no harm.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(panel.size, layout="constrained")
        panel.draw_on(figure.add_subplot())
        figure.savefig(drawing, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    address = "data:image/svg+xml;base64," + base64.b64encode(drawing.getvalue()).decode()
    return _Picture(panel.title, panel.caption, address, round(96 * panel.size[0]))
