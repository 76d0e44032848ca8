"""How a text file marks its cells and comments, judged from its first lines."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from planted.errors import InputError
from planted.io.options import ReadOptions, flag
from planted.io.source import Source
from planted.io.tabular.words import is_number, named_ends
from planted.text import quoted

HEAD_ROWS = 200
BLANKS = " "
"""The separator that stands for any run of spaces and tabs."""


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    """`comment` is a pattern for the start of a line."""

    separator: str
    comment: str

    def rows(self, lines: list[str], first_line: int = 1, *, partial: bool = True) -> list[Row]:
        """The lines that are neither empty nor comments. If `partial`, the last may end inside a quotation."""
        kept = [(i, line) for i, line in enumerate(lines, first_line) if not re.match(self.comment, line)]
        if any(re.search(r'["{]|[ \t]#', line) for _, line in kept):
            from planted.io.tabular.grid import tokenise

            return tokenise(["\n".join([*lines, ""]).encode()], self, first_line, partial=partial).rows()
        # Plain lines need no tokeniser, whose import would cost a file of whole numbers a tenth of its time.
        mark = "[ \t]+" if self.separator == BLANKS else re.escape(self.separator)
        rows = (Row(i, re.split(mark, line.strip() if self.separator == BLANKS else line)) for i, line in kept)
        return [Row(i, cells) for i, row in rows if any(cells := [cell.strip() for cell in row])]


@dataclass(frozen=True)
class Head:
    """The top of a text file: its first rows, and the comments above them as rows of one cell.

    `skipped` counts the lines before both.
    """

    dialect: Dialect
    rows: list[Row]
    comments: list[Row]
    skipped: int


def read_head(source: Source, options: ReadOptions) -> Head:
    skip, separator = options.skip or 0, options.separator
    with source.lines(options.encoding) as text:
        lines = _first_lines(islice(text, skip, None))
    if any("\0" in line for line in lines):
        raise InputError(f"it is not plain text; give its {flag('format')} or its {flag('encoding')}")
    if lines and (stated := re.fullmatch(r'"?sep=([ -/:-@|\t])"?[,;\t]*', lines[0], re.IGNORECASE)):  # Excel's hint.
        lines, skip, separator = lines[1:], skip + 1, separator or stated[1]
    plain = [line for line in lines if line.strip() and line.lstrip()[0] not in "#%`"]
    separator = separator or _separator(plain or lines, _last_comment(lines))
    dialect = Dialect(separator, _comment(plain, separator))
    rows = dialect.rows(lines, skip + 1)
    above = lines[: rows[0].line - 1 - skip] if rows else lines
    return Head(dialect, rows, [Row(skip + i, [line]) for i, line in enumerate(above, 1) if line.strip()], skip)


def _first_lines(lines: Iterable[str]) -> list[str]:
    """Enough lines to judge by: fewer when they are long, and not counting comments."""
    first, size, rows = [], 0, 0
    for line in lines:
        first.append(line.rstrip("\n"))
        size += len(line)
        rows += line.lstrip()[:1] not in "#%"
        if rows >= HEAD_ROWS or (size > 200_000 and rows >= 20) or len(first) > 100_000:
            break
    return first


def _last_comment(lines: list[str]) -> str:
    """The comment just above the table, which may name its columns."""
    return "".join(list(takewhile(lambda line: line.startswith(("#", "%")), lines))[-1:])


def _separator(lines: list[str], comment: str) -> str:
    bare = [re.sub(r'"[^"]*"| (\{|# ).*', "x", line[:2000]) for line in lines]
    marks = "\t;,|"
    for mark in marks:
        tops = lines[:30] + [comment] * (bool(lines) and mark in lines[0])
        if any(named_ends(line[:2000].split(mark)) for line in tops if mark in line):
            return mark
    mark = max(marks, key=lambda mark: sum(mark in line.strip() for line in bare[len(bare) // 4 :]))
    marked = [line for line in bare if mark in line.strip()]
    if not marked or 2 * len(marked) < len(bare) - 2:
        return BLANKS
    # In `1 2 0,5` the comma is a decimal one, and in `1 2<tab>3` the tab is one more blank.
    # In `1 234<tab>5 678`, where several cells have a space and each is a number, the spaces mark thousands.
    gapped = [[cell for cell in map(str.strip, line.split(mark)) if " " in cell] for line in marked]
    spaced = sum(all(map(is_number, line.split()[:3])) for line, cells in zip(marked, gapped, strict=True) if cells)
    thousands = max(map(len, gapped)) > 1 and all(is_number(cell) for cells in gapped for cell in cells[:3])
    if 2 * spaced > len(marked) and not thousands:
        return BLANKS
    if all(re.fullmatch(r"[^ ,]+ [^ ,]+ -?\d+,\d+", line) for line in marked):
        raise InputError(
            f"spaces or commas could separate the cells of {quoted(marked[0])}: "
            f"give {flag('separator', 'space')} or {flag('separator', 'comma')}"
        )
    return mark


def escaped(separator: str) -> str:
    """The characters that separate, for use between a pattern's brackets."""
    return r" \t" if separator == BLANKS else f"\\x{ord(separator):02x}"


def _comment(plain: list[str], separator: str) -> str:
    """Among numbers, any line that starts with # or % is a comment. Among names, `#rust` is a name."""
    firsts = [re.split(f"[{escaped(separator)}]", line[:200].strip())[0].strip(' "') for line in plain]
    rules = r"[ \t]*(?:```|\|?:?---|"  # Markdown's.
    if 2 * sum(map(is_number, firsts)) > len(firsts):
        return rules + r"%|#(?:[^DNRV\n]|.[a-z]|$))"  # A spreadsheet's #N/A or #DIV/0! is a cell.
    return rules + rf"[#%](?:[ \t#%]|[^{escaped(separator)}\n]*$))"
