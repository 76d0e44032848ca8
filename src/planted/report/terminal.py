"""The summary as plain text."""

import textwrap
from collections.abc import Callable, Iterable, Iterator

from planted.report.summary import Grid, Roster, Section, reading, sections
from planted.results import Result
from planted.text import shortened

_INDENT = "  "
_LINES_OF_LABELS = 3


def summary(result: Result, *, width: int = 96, emphasis: Callable[[str], str] = str) -> str:
    """The result in words. `emphasis` dresses the headings, which never hold a user's text."""
    return lay_out(reading(result), sections(result), result.seed, width, emphasis)


def lay_out(opening: str, parts: Iterable[Section], seed: int, width: int, emphasis: Callable[[str], str]) -> str:
    blocks = [_wrapped(opening, width, "")]
    blocks += ["\n".join([emphasis(section.title), *_body(section, width)]) for section in parts]
    blocks.append(f"Seed {seed}: the same seed gives the same result.")
    return "\n\n".join(blocks)


def _body(section: Section, width: int) -> Iterator[str]:
    for paragraph in section.text:
        yield _wrapped(paragraph, width)
    if section.grid:
        yield from _table(section.grid, width)
    for roster in section.rosters:
        yield from _labels(roster, width)
    for remark in section.remarks:
        bullet = "- " if section.key == "notes" else ""
        yield _wrapped(bullet + remark, width, hanging=len(bullet))


def _wrapped(text: str, width: int, indent: str = _INDENT, hanging: int = 0) -> str:
    later = indent + " " * hanging
    return textwrap.fill(
        text,
        width,
        initial_indent=indent,
        subsequent_indent=later,
        break_on_hyphens=False,
        break_long_words=False,
    )


def _table(grid: Grid, width: int) -> Iterator[str]:
    rows = [grid.header, *grid.rows]
    sizes = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = [f"{cell:{side}{size}}" for cell, side, size in zip(row, grid.align, sizes, strict=True)]
        start = 2 * _INDENT + "".join(cell + "  " for cell in cells[:-1])
        # A last column of prose wraps under itself.
        lines = textwrap.wrap(cells[-1], max(width - len(start), 24)) or [""]
        yield (start + ("\n" + " " * len(start)).join(lines)).rstrip()


def _labels(roster: Roster, width: int) -> Iterator[str]:
    """A few lines of labels, none of them broken across lines, then the number left out."""
    line, lines = f"{_INDENT}{roster.title}{', strongest first' * bool(roster.evidence)}:", 1
    for shown, label in enumerate(roster.labels):
        text = shortened(label)
        text = f'"{text}"' if "," in text or text != text.strip() or not text else text
        left = len(roster.labels) - shown
        if lines == _LINES_OF_LABELS and len(line) + len(text) + 18 > width and left > 1:
            line += f" and {left:,} more"
            break
        if len(line) + len(text) + 2 > width:
            yield line
            line, lines = 2 * _INDENT[:-1] + " ", lines + 1
        line += f" {text}{',' * (left > 1)}"
    yield line
