"""Excel workbooks: one sheet, read as the text file that it would be saved as."""

import io
import re
from typing import Any
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl
from defusedxml.ElementTree import fromstring

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import annotate
from planted.io.limits import check_cells
from planted.io.options import ReadOptions, flag
from planted.io.source import Source, damaged
from planted.io.tabular.cells import grid_edges, grid_matrix
from planted.io.tabular.dialect import HEAD_ROWS
from planted.io.tabular.grid import Grid
from planted.io.tabular.layout import choose_columns
from planted.io.tabular.listing import listed_network
from planted.io.tabular.top import find_top
from planted.io.tabular.words import is_number
from planted.text import quoted, some, were

_SHEET_CELL_BYTES = 128
_PLACE = rb"([A-Z]{1,3})(\d{1,7})"
_MERGED = re.compile(rb"mergeCell\s+ref=[\"']" + _PLACE + b":" + _PLACE)
_ERROR = re.compile(
    rb"\sr=[\"']" + _PLACE + rb"[\"'][^<>]*\st=[\"']e[\"'][^<>]*>(?:<[^<>]*f\b[^<>]*>[^<>]*)*<[\w:]*v>([^<]*)"
)


def read_xlsx(source: Source, options: ReadOptions) -> Data:
    grid, notes = sheet_grid(source, options.sheet)
    grid = grid.where(grid.lines > (options.skip or 0))
    layout = choose_columns(find_top(grid.rows(0, HEAD_ROWS), options), options)
    if layout.ends is None:
        return annotate(grid_matrix(grid, layout, options), *notes)
    return annotate(listed_network(grid_edges(grid, layout, options), layout, options), *notes)


def sheet_grid(source: Source, wanted: str | int | None) -> tuple[Grid, list[str]]:
    with damaged("an Excel workbook"), ZipFile(io.BytesIO(source.raw)) as archive:
        paths = _sheet_paths(archive)
        for path in paths.values():
            _check_extent(archive.read(path))
        book = fastexcel.read_excel(source.raw)
        name, notes = _choose_sheet(book, wanted)
        left, columns = _columns(book, name)
        notes += _restore(columns, left, archive.read(paths[name]))
    cells = pl.concat([pl.Series(dtype=pl.String), *columns], rechunk=True)
    rows = len(columns[0]) if columns else 0
    grid = Grid(cells, np.full(rows, len(columns)), np.arange(1, rows + 1))
    return grid.where(grid.filled()), notes


def _sheet_paths(archive: ZipFile) -> dict[str, str]:
    targets = {link.get("Id"): link.get("Target") for link in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    return {
        sheet.get("name"): "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
        for key, link in sheet.items()
        if key.endswith("}id")
    }


def _column_number(letters: bytes) -> int:
    return sum(26**i * (letter - ord("@")) for i, letter in enumerate(letters.upper()[::-1]))


def _check_extent(sheet: bytes) -> None:
    """A sheet is held as a full rectangle, which one far cell of a small file can make huge."""
    columns = map(_column_number, set(re.findall(rb'r=["\']([A-Za-z]{1,7})\d', sheet)))
    rows = map(int, set(re.findall(rb'r=["\'][A-Za-z]*(\d{1,12})', sheet)))
    check_cells((max(rows, default=0), max(columns, default=0)), _SHEET_CELL_BYTES)


def _choose_sheet(book: Any, wanted: str | int | None) -> tuple[str, list[str]]:
    names: list[str] = book.sheet_names
    if wanted is not None:
        for number, name in sorted(enumerate(names, 1), key=lambda sheet: sheet[1] != wanted):
            if str(wanted).casefold() in (name.casefold(), str(number)):
                return name, []
        raise InputError(f"{flag('sheet')} must be one of {some(names, 12)}, or its number; got {quoted(wanted)}")
    if len(names) == 1:
        return names[0], []
    sheets = [book.load_sheet(name, header_row=None, dtypes="string") for name in names]
    tables = [sheet.name for sheet in sheets if sheet.width > 1 and sheet.visible == "visible"] or names[:1]
    tables = [name for name in tables if name.casefold() == "edges"] or tables
    if len(tables) > 1:
        raise InputError(f"it has the sheets {some(tables, 12)}; choose one with {flag('sheet')}")
    return tables[0], [f"The sheet {quoted(tables[0])} was read, of {len(names)}; {flag('sheet')} chooses another."]


def _columns(book: Any, name: str) -> tuple[int, list[pl.Series]]:
    """The number of the first column that is used, from 1, and the columns from there on."""
    sheets = [book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind) for kind in ("string", "float")]
    frames = [sheet.to_polars() for sheet in sheets]
    rows, width = frames[0].shape
    if not rows * width:
        return 1, []
    text, number = (pl.concat(frame.get_columns(), rechunk=True) for frame in frames)
    text = text.str.strip_chars()
    # As text, the library rounds a number to nine decimals. A label such as 007 equals its number.
    rounded = (text.cast(pl.Float64, strict=False) != number) & number.is_finite()
    cells = number.cast(pl.String).zip_with(rounded.fill_null(False), text).replace("", None)
    return sheets[0].available_columns()[0].absolute_index + 1, [cells.slice(j * rows, rows) for j in range(width)]


def _restore(columns: list[pl.Series], left: int, sheet: bytes) -> list[str]:
    """Put back what the library leaves empty: errors such as #DIV/0!, and the other cells of a merged one.

    Merged text fills its first column alone, so that a title stays one cell.
    """
    changes: dict[int, dict[int, str]] = {}
    for letters, row, error in _ERROR.findall(sheet) if b'"e"' in sheet or b"'e'" in sheet else ():
        changes.setdefault(_column_number(letters) - left, {})[int(row) - 1] = error.decode()
    merged = 0
    for first, top, last, bottom in _MERGED.findall(sheet):
        j, rows = _column_number(first) - left, range(int(top) - 1, int(bottom))
        if 0 <= j < len(columns) and rows.start < len(columns[j]) and (value := columns[j][rows.start]):
            span = range(j, min(_column_number(last) - left + 1, len(columns)) if is_number(value) else j + 1)
            merged += len(rows) * len(span) > 1
            for k in span:
                changes.setdefault(k, {}).update(dict.fromkeys(rows[: len(columns[j]) - rows.start], value))
    for j, cells in changes.items():
        columns[j] = columns[j].clone().scatter(sorted(cells), [cells[row] for row in sorted(cells)])
    return [f"{were(merged, 'merged cell')} read as holding one value throughout."] if merged else []
