"""Excel workbooks: one sheet, read as the text file that it would be saved as."""

import io
import re
from typing import Any
from zipfile import ZipFile

import fastexcel
import numpy as np
import polars as pl

from planted.data import Data
from planted.errors import InputError
from planted.io.dialect import HEAD_ROWS
from planted.io.grid import Grid
from planted.io.limits import check_cells
from planted.io.notes import annotate
from planted.io.options import ReadOptions, flag
from planted.io.source import Source, damaged
from planted.io.tables import grid_edges, grid_matrix
from planted.io.text import listed_network
from planted.io.top import find_layout
from planted.text import quoted, some


def read_xlsx(source: Source, options: ReadOptions) -> Data:
    with damaged("an Excel workbook"):
        _check_extent(source.raw)
        book = fastexcel.read_excel(source.raw)
        name, notes = _choose_sheet(book, options.sheet)
        grid = _cells(book, name)
    grid = grid.where(grid.lines > (options.skip or 0))
    layout = find_layout([grid.row(i) for i in range(min(len(grid), HEAD_ROWS))], options)
    if layout.ends is None:
        return annotate(grid_matrix(grid, layout, options), *notes)
    return annotate(listed_network(grid_edges(grid, layout, options), layout, options), *notes)


def _check_extent(raw: bytes) -> None:
    """A sheet is held as a full rectangle, which one far cell of a small file can make huge."""
    with ZipFile(io.BytesIO(raw)) as archive:
        for name in archive.namelist():
            if "worksheets/" in name and name.endswith(".xml"):
                sheet = archive.read(name)
                letters = set(re.findall(rb'r=["\']([A-Za-z]{1,7})\d', sheet))
                rows = max(map(int, set(re.findall(rb'r=["\'][A-Za-z]*(\d{1,12})', sheet))), default=0)
                columns = [sum(26**i * (c - 64) for i, c in enumerate(word.upper()[::-1])) for word in letters]
                check_cells((rows, max(columns, default=0)), cell_bytes=128)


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


def _cells(book: Any, name: str) -> Grid:
    sheets = (book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind) for kind in ("string", "float"))
    frames = [sheet.to_polars() for sheet in sheets]
    rows, width = frames[0].shape
    if not rows * width:
        return Grid.from_rows([])
    text, number = (pl.concat(frame.get_columns(), rechunk=True) for frame in frames)
    text = text.str.strip_chars()
    # As text, the library rounds a number to nine decimals. A label such as 007 equals its number.
    rounded = (text.cast(pl.Float64, strict=False) != number) & number.is_finite()
    cells = number.cast(pl.String).zip_with(rounded.fill_null(False), text).replace("", None)
    by_row = np.arange(rows * width).reshape(width, rows).T.ravel()
    return Grid(cells.gather(by_row), np.full(rows, width), np.arange(1, rows + 1)).without_empty_rows()
