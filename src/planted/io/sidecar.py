"""The cells of a small table that goes with the data."""

from typing import Any

from planted.errors import InputError
from planted.io import source as sources
from planted.io.dialect import read_head
from planted.io.options import ReadOptions
from planted.io.top import _title_rows, _with_corner


def file_cells(source: Any, encoding: str | None) -> list[list[str]]:
    """The rows below any title, equally long."""
    content, options = sources.load(source), ReadOptions(encoding=encoding)
    rows = [row.cells for row in read_head(content, options).dialect.rows(content.lines(encoding))]
    if not rows:
        raise InputError("it is empty")
    first, *rest = rows[_title_rows(rows, options) :]
    rows = [_with_corner(first, rest), *rest]
    width = max(map(len, rows))
    return [row + [""] * (width - len(row)) for row in rows]
