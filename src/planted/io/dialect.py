"""How a text file marks its cells and comments, judged from its first lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

from planted.errors import InputError
from planted.io.headers import is_number, named_ends
from planted.io.options import ReadOptions, flag
from planted.io.source import Source, decoding
from planted.text import quoted

HEAD_ROWS = 200
BLANKS = " "
"""The separator that stands for any run of spaces and tabs."""

WORD = r""""[^"]*"|\{(?:\}|'.*)|[^ \t]+"""
"""A cell between blanks: quoted, or the dictionary that NetworkX writes, or plain."""

END_COMMENT = r"[ \t]#([ \t].*)?$"


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Dialect:
    """`comment` is a pattern for whole lines, and `skip` the number of lines above the table."""

    separator: str
    comment: str
    skip: int = 0

    def split(self, line: str) -> list[str]:
        """The cells of one line, taken by itself."""
        if self.separator == BLANKS:
            words = re.findall(WORD, re.sub(END_COMMENT, "", line.strip()) if "#" in line else line.strip())
            return [(w[1:-1] if len(w) > 1 and w[0] == w[-1] == '"' else w).strip() for w in words]
        try:
            cells = next(csv.reader([line], delimiter=self.separator, skipinitialspace=True))
        except csv.Error:
            cells = [line]
        return [cell.strip() for cell in cells]

    def rows(self, lines: Iterable[str]) -> Iterator[Row]:
        """The rows that are neither empty nor comments."""
        is_comment = re.compile(self.comment).match
        kept = ("" if i < self.skip or is_comment(line) else line for i, line in enumerate(lines))
        if self.separator == BLANKS:
            yield from (Row(i, cells) for i, line in enumerate(kept, 1) if any(cells := self.split(line)))
            return
        reader = csv.reader(kept, delimiter=self.separator, skipinitialspace=True, strict=True)
        start = 1
        try:
            for cells in reader:
                if any(cells := [cell.strip() for cell in cells]):
                    yield Row(start, cells)
                start = reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"line {start} has a quotation mark out of place or an overlong cell") from error


@dataclass(frozen=True)
class Head:
    """The top of a text file: its first rows and the comments above them."""

    dialect: Dialect
    rows: list[Row]
    comments: list[Row]


def read_head(source: Source, options: ReadOptions) -> Head:
    skip = options.skip or 0
    with decoding():
        lines = _first_lines(islice(source.lines(options.encoding), skip, None))
        if any("\0" in line for line in lines):
            raise InputError(f"it is not plain text; give its {flag('format')} or its {flag('encoding')}")
        plain = [line for line in lines if line.strip() and line.lstrip()[0] not in "#%`"]
        separator = options.separator or _separator(plain or lines, _last_comment(lines))
        dialect = Dialect(separator, _comment(plain, separator), skip)
        rows = list(islice(dialect.rows(source.lines(options.encoding)), min(len(lines), HEAD_ROWS)))
    above = lines[: rows[0].line - 1 - skip] if rows else lines
    return Head(dialect, rows, [Row(skip + i, [line]) for i, line in enumerate(above, 1) if line.strip()])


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
        if any(named_ends(Dialect(mark, "").split(line[:2000])) for line in tops):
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


def _comment(plain: list[str], separator: str) -> str:
    """Among numbers, any line that starts with # or % is a comment. Among names, `#rust` is a name."""
    firsts = [Dialect(separator, "").split(line[:200])[:1] for line in plain]
    if 2 * sum(is_number(cell) for first in firsts for cell in first) > len(firsts):
        return r"[ \t]*(```|\|?:?---|%|#([^DNRV]|.[a-z]|$))"  # A spreadsheet's #N/A or #DIV/0! is a cell.
    mark = r" \t" if separator == BLANKS else f"\\x{ord(separator):02x}"
    return rf"[ \t]*(```|\|?:?---|[#%]([ \t#%]|[^{mark}]*$))"
