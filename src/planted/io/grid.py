"""All the cells of a text file or a worksheet, as text."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.io.dialect import BLANKS, END_COMMENT, WORD, Dialect, Row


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
        """The same cells as `dialect.rows` gives, split in bulk unless quotation marks need its care."""
        if '"' in text:
            return cls.from_rows(dialect.rows(line + "\n" for line in text.split("\n")))
        line = pl.col("line")
        frame = pl.DataFrame({"line": [text]}).select(line.str.split("\n").explode()).with_row_index("at", 1)
        frame = frame.slice(dialect.skip)
        if any(mark in text for mark in "#%`"):
            frame = frame.filter(~line.str.contains(f"^(?:{dialect.comment})"))
            if dialect.separator == BLANKS:
                frame = frame.with_columns(line.str.strip_chars().str.replace(END_COMMENT, ""))
        if dialect.separator == BLANKS and any(odd in text for odd in ("\t", "  ", "{")):
            split = line.str.strip_chars().str.extract_all(WORD)
        else:
            split = (line.str.strip_chars() if dialect.separator == BLANKS else line).str.split(
                dialect.separator
            )
        rows = frame.lazy().select("at", split).filter(line.list.len() > 0).collect()
        cells = rows.select(line.explode().str.strip_chars().replace("", None))["line"]
        widths, lines = (s.cast(pl.Int64).to_numpy() for s in (rows["line"].list.len(), rows["at"]))
        return cls(cells, widths, lines).without_empty_rows()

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
        places = np.arange(1, len(self.cells) + 1) * self.cells.is_not_null().to_numpy()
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
        if (self.widths == len(columns)).all():
            return self.cells
        return self.cells.gather((self.starts[:, None] + np.array(columns)).ravel())
