"""All the cells of a text file or a worksheet, as text. Polars tokenises; untidy text is tidied for it first."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.errors import InputError
from planted.io.limits import TEXT_CELL_BYTES, check_cells
from planted.io.tabular.dialect import BLANKS, Dialect, Row, escaped

_QUOTE = "\x02"
"""Stands for a quotation mark around a cell in tidy text, where a `"` is a character like any other."""

_LONGEST_CELL = 1 << 22


@dataclass(frozen=True)
class Grid:
    """Stripped cells, null where empty, one column after another, so that a wide table costs no more than a long one.

    Row i starts on line `lines[i]` and has `widths[i]` cells, empty or not.
    """

    cells: pl.Series
    widths: NDArray[np.int64]
    lines: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def width(self) -> int:
        return len(self.cells) // max(len(self), 1)

    def where(self, keep: NDArray[Any]) -> "Grid":
        if keep.all():
            return self
        return Grid(self.cells.filter(np.tile(keep, self.width)), self.widths[keep], self.lines[keep])

    def filled(self, start: int = 0) -> NDArray[np.bool_]:
        """Which rows have a cell that is not empty, from column `start` on."""
        found = self.cells.is_not_null().to_numpy().reshape(self.width, len(self))[start:]
        return np.asarray(found.any(axis=0) | (self.widths > self.width))

    def column(self, j: int) -> pl.Series:
        return self.cells.slice(j * len(self), len(self)) if j < self.width else self.cells.clear(len(self))

    def rows(self, start: int = 0, most: int | None = None) -> list[Row]:
        chosen, width = np.arange(len(self))[start:][:most], self.width
        cells = self.cells.gather((chosen[:, None] + len(self) * np.arange(width)).ravel()).fill_null("").to_list()
        return [
            Row(int(self.lines[i]), cells[k * width : k * width + min(width, self.widths[i])])
            for k, i in enumerate(chosen)
        ]


def tokenise(pieces: Iterable[bytes], dialect: Dialect, first_line: int = 1, *, partial: bool = False) -> Grid:
    """The rows of UTF-8 text that comes in pieces of whole lines. If `partial`, it may end inside a quotation."""
    texts, widths, starts, line = [], [np.empty(0, np.int64)], [np.empty(0, np.int64)], first_line
    for text in _tidy_pieces(pieces, dialect, first_line, partial):
        counts, ends = _shape(text, dialect.separator)
        texts.append(text)
        widths.append(counts)
        starts.append(line + np.r_[0, ends[:-1]])
        line += ends[-1]
    counts = np.concatenate(widths)
    # One runaway line must not widen all the others. `widths` still shows it.
    width = int(min(counts.max(initial=1), 100 + 4 * counts.sum() // max(np.count_nonzero(counts > 1), 1)))
    check_cells((len(counts), width), TEXT_CELL_BYTES)
    names = dialect.separator.join(f"c{j}" for j in range(width))
    text = b"".join([names.encode(), b"\n", *texts])
    del texts
    frame = pl.read_csv(
        text, separator=dialect.separator, quote_char=_QUOTE, infer_schema=False, truncate_ragged_lines=True
    )
    cells = pl.concat(frame.get_columns(), rechunk=width > 8)
    blanks = {b" ", b"\t", b"\x0b", b"\x0c", _QUOTE.encode()} - {dialect.separator.encode()}
    if not text.isascii() or any(blank in text for blank in blanks):
        cells = cells.str.strip_chars().replace("", None)
    grid = Grid(cells, counts, np.concatenate(starts))
    return grid.where(grid.filled())


def _shape(text: bytes, separator: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each row's number of cells, and of lines up to its end. Polars pads short rows in silence and counts no lines."""
    codes = np.frombuffer(text, np.uint8)
    marks = np.flatnonzero((codes == ord(separator)) | (codes == ord("\n")))
    breaks = codes[marks] == ord("\n")
    ends = np.arange(1, np.count_nonzero(breaks) + 1)
    if _QUOTE.encode() in text:
        outside = ~np.logical_xor.accumulate(codes == ord(_QUOTE))[marks]
        ends, breaks = ends[outside[breaks]], breaks[outside]
    return np.diff(np.flatnonzero(breaks), prepend=-1), ends


def _tidy_pieces(pieces: Iterable[bytes], dialect: Dialect, line: int, partial: bool) -> Iterator[bytes]:
    """Pieces of whole rows. A quotation that is open at the end of one piece is carried into the next."""
    rest = b""
    for piece in pieces:
        if _QUOTE.encode() in piece or b"\0" in piece:
            at = max(piece.find(_QUOTE.encode()), piece.find(b"\0"))
            line += (rest + piece[:at]).count(b"\n")
            raise InputError(f"line {line} holds a control character, so it is not plain text")
        text, rest = _tidy(rest + piece, dialect)
        if text:
            yield text
        line += text.count(b"\n")
        if len(rest) > _LONGEST_CELL:
            break
    if rest and not partial:
        raise InputError(f"line {line} has a quotation mark that is never closed, or is out of place")


def _tidy(raw: bytes, dialect: Dialect) -> tuple[bytes, bytes]:
    """The whole rows without comments, padding or runs of blanks, on the same lines; and what follows them."""
    mark, blanks = escaped(dialect.separator), dialect.separator == BLANKS
    commented = any(sign in raw for sign in (b"#", b"%", b"`")) or (b"-" in raw and b"---" in raw)
    if not (blanks or commented or b'"' in raw):
        return raw, b""
    text, comment = pl.Series([raw]).cast(pl.String), f"(?m:^{dialect.comment}).*"
    commented = commented and text.str.contains(comment).item()
    if blanks:
        text = text.str.replace_all(comment, "") if commented else text
        return _between_blanks(text, raw).cast(pl.Binary).item(), b""
    if b'"' not in raw:
        return text.str.replace_all(comment, "").cast(pl.Binary).item() if commented else raw, b""
    if not commented and text.str.contains(rf'\A(?:(?:"[^"]*"|[^"{mark}\n]*)[{mark}\n])*\z').item():
        return raw.replace(b'"', _QUOTE.encode()), b""
    # A cell is quoted, perhaps between spaces. Or else its quotation marks are its own, as in 5" or "Al" Smith.
    cell = rf' *(?:"((?:[^"]|"")*)" *|((?:[^" {mark}\n]|"[^"{mark}\n]*" *[^" {mark}\n])[^{mark}\n]*))?'
    row = rf"(?:{cell}[{mark}])*{cell}\n"
    text = text.str.extract(rf"\A(?:{comment}\n|{row})*", 0)
    rest = raw[text.str.len_bytes().item() :]
    if commented:
        text = text.str.replace_all(rf"{comment}(\n)|({row})", "${1}${2}")
    text = text.str.replace_all(rf"{cell}([{mark}\n])", _QUOTE + "${1}${2}" + _QUOTE + "${3}")
    return text.str.replace_all('""', '"', literal=True).cast(pl.Binary).item(), rest


def _between_blanks(text: pl.Series, raw: bytes) -> pl.Series:
    """One space between cells. A cell may be quoted, or be the dictionary that NetworkX writes."""
    if b'"' in raw or b"{" in raw or b"#" in raw:
        text = text.str.replace_all(r'(?m)("[^"\n]*")|[ \t]#(?:[ \t].*)?$', "${1}")
        cell = r"""[ \t]*(?:"([^"\n]*)"|(\{\}|\{'.*|[^ \t\n]+))[ \t]*"""
        text = text.str.replace_all(cell, f"{_QUOTE}${{1}}${{2}}{_QUOTE} ")
    elif b"\t" in raw:
        text = pl.Series([text.cast(pl.Binary).item().replace(b"\t", b" ")]).cast(pl.String)
    return (
        text.str.replace_all("  +", " ").str.replace_all(" \n", "\n").str.replace_all("\n ", "\n").str.strip_prefix(" ")
    )
