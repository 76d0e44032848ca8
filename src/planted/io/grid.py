"""All the cells of a text file or a worksheet, as text."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.io.dialect import BLANKS, END_COMMENT, WORD, Dialect, Row

_PIECE = 1 << 22


@dataclass(frozen=True)
class Grid:
    """Rows of any widths. `cells` runs through them row by row, stripped, with null for an empty cell.

    One flat column serves two columns of ten million rows as well as ten thousand of each.
    """

    cells: pl.Series
    widths: NDArray[np.int64]
    lines: NDArray[np.int64]

    @classmethod
    def from_rows(cls, rows: Iterable[Row]) -> Self:
        waiting = iter(rows)
        parts, widths, lines = [pl.Series(dtype=pl.String)], [], []
        while batch := list(islice(waiting, 500)):
            parts.append(pl.Series([cell or None for row in batch for cell in row.cells], dtype=pl.String))
            widths += [len(row.cells) for row in batch]
            lines += [row.line for row in batch]
        return cls(pl.concat(parts, rechunk=True), np.array(widths, np.int64), np.array(lines, np.int64))

    @classmethod
    def from_text(cls, text: str, dialect: Dialect) -> "Grid":
        """The same cells as `dialect.rows` gives, split in bulk unless a quotation runs over its line."""
        grids, start, line = [cls.from_rows([])], 0, 1
        while start < len(text):
            stop = text.find("\n", start + _PIECE) + 1 or len(text)
            grid = _split(text[start:stop], line, dialect)
            if grid is None:
                return cls.from_rows(dialect.rows(io.StringIO(text)))
            grids.append(grid)
            start, line = stop, line + text.count("\n", start, stop)
        cells = pl.concat([grid.cells for grid in grids], rechunk=True)
        return cls(cells, np.concatenate([g.widths for g in grids]), np.concatenate([g.lines for g in grids]))

    def __len__(self) -> int:
        return len(self.widths)

    @cached_property
    def starts(self) -> NDArray[np.int64]:
        return np.cumsum(self.widths) - self.widths

    @cached_property
    def filled_widths(self) -> NDArray[np.int64]:
        """Each row's width up to its last cell that is not empty."""
        if not self.cells.null_count():
            return self.widths
        places = np.arange(1, len(self.cells) + 1)
        places *= self.cells.is_not_null().to_numpy()
        widths: NDArray[np.int64] = np.maximum(np.maximum.reduceat(places, self.starts) - self.starts, 0)
        return widths

    def without_empty_rows(self) -> "Grid":
        return self.where(self.filled_widths > 0)

    def where(self, keep: NDArray[Any]) -> "Grid":
        if keep.all():
            return self
        return Grid(self.cells.filter(np.repeat(keep, self.widths)), self.widths[keep], self.lines[keep])

    def row(self, index: int) -> Row:
        cells = self.cells.slice(int(self.starts[index]), int(self.widths[index])).fill_null("")
        return Row(int(self.lines[index]), cells.to_list())

    def column(self, index: int) -> pl.Series:
        """Null where a row is too short."""
        places = pl.Series(self.starts + index)
        return self.cells.gather(places.scatter(np.flatnonzero(self.widths <= index), None))

    def block(self, columns: tuple[int, ...]) -> pl.Series:
        """The cells of these columns, row by row. Every row must reach the last of them."""
        if (self.widths == len(columns)).all() and list(columns) == sorted(columns):
            return self.cells
        return self.cells.gather((self.starts[:, None] + np.array(columns)).ravel())


def _split(text: str, first_line: int, dialect: Dialect) -> Grid | None:
    line, blanks = pl.col("line"), dialect.separator == BLANKS
    frame = pl.Series("line", text.removesuffix("\n").split("\n"), pl.String).to_frame()
    frame = frame.with_row_index("at", first_line).filter(pl.col("at") > dialect.skip)
    if any(mark in text for mark in ("#", "%", "```", "---")):
        frame = frame.filter(~line.str.contains(f"^(?:{dialect.comment})"))
    cell = line.explode()
    if blanks:
        bare = line.str.strip_chars().str.replace(END_COMMENT, "") if "#" in text else line.str.strip_chars()
        plain = not any(odd in text for odd in ("\t", "  ", "{", '"'))
        split = bare.str.split(" ") if plain else bare.str.extract_all(WORD)
        cell = cell if plain else _unquoted(cell)
    elif '"' in text:
        mark = f"\\x{ord(dialect.separator):02x}"
        pattern = f' *(?:"(?:[^"]|"")*"|[^" {mark}][^{mark}]*)?{mark}'
        frame = frame.with_columns(line + dialect.separator)
        if not frame["line"].str.contains(f"^(?:{pattern})*$").all():
            return None
        split = line.str.extract_all(pattern)
        cell = cell.str.strip_suffix(dialect.separator).str.strip_chars_start(" ")
        cell = _unquoted(cell, doubled=True)
    else:
        split = line.str.split(dialect.separator)
    rows = frame.select("at", split).filter(line.list.len() > 0)
    cells = rows.select(cell.str.strip_chars().replace("", None))["line"]
    widths, lines = (column.cast(pl.Int64).to_numpy() for column in (rows["line"].list.len(), rows["at"]))
    return Grid(cells, widths, lines).without_empty_rows()


def _unquoted(cell: pl.Expr, *, doubled: bool = False) -> pl.Expr:
    inside = cell.str.strip_prefix('"').str.strip_suffix('"')
    inside = inside.str.replace_all('""', '"', literal=True) if doubled else inside
    is_quoted = cell.str.starts_with('"') & cell.str.ends_with('"') & (cell.str.len_bytes() > 1)
    return pl.when(is_quoted).then(inside).otherwise(cell)
