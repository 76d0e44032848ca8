"""A small table that goes with the data, such as its blocks or its covariates, in any tabular format."""

from collections.abc import Container
from dataclasses import replace
from typing import Any

from planted.errors import InputError
from planted.io import source as sources
from planted.io.options import ReadOptions
from planted.io.tabular import words
from planted.io.tabular.dialect import Row, read_head
from planted.io.tabular.text import commented_header
from planted.io.tabular.top import title_rows, with_corner


def file_cells(source: Any, encoding: str | None, known: Container[str]) -> list[list[str]]:
    """The rows below any title, with the header if there is one. A row with a `known` label is never a title."""
    rows = _rows(sources.load(source), ReadOptions(encoding=encoding), known)
    if not rows:
        raise InputError("it is empty")
    cells = [row.cells for row in rows]
    top = title_rows(cells, ReadOptions())
    unknown = next((i for i, row in enumerate(cells) if any(cell in known for cell in row)), len(cells))
    for i in range(top + 1, min(unknown + 1, len(rows) - 1, 6)):  # A title may be as wide as the table below it.
        filled = [cell for cell in cells[i] if cell]
        alone = rows[i].line > rows[i - 1].line + 1 and rows[-1].line - rows[i].line == len(rows) - 1 - i
        if (i < unknown and filled and words.headings(filled) == len(filled)) or (
            alone and unknown < len(cells) and i <= 3
        ):
            top = i
    first, *rest = cells[min(top, unknown) :]
    return [with_corner(first, rest) if rest and unknown > top else first, *rest]


def _rows(content: sources.Source, options: ReadOptions, known: Container[str]) -> list[Row]:
    if (form := content.format()) == "xlsx":
        from planted.io.tabular.workbooks import sheet_grid

        return sheet_grid(content, None)[0].rows()
    if form == "parquet":
        from planted.io.tabular.frames import parquet_columns

        index, named = parquet_columns(content)
        columns = [[name, *column] for name, column in index + named]
        return [Row(i, ["" if x is None else str(x) for x in row]) for i, row in enumerate(zip(*columns, strict=True))]
    head = read_head(content, options)
    lines = content.text(options.encoding).split("\n")
    lines = [""] * head.skipped + lines[head.skipped :]
    dialect = head.dialect
    if any(line.startswith(("#", "%")) and line.strip() in known for line in lines):
        dialect = replace(dialect, comment=r"[ \t]*[#%](?:[ \t#%]|$)")
    rows = dialect.rows(lines, partial=False)
    # One label a line, which may hold spaces and commas of its own.
    whole = [Row(row.line, [lines[row.line - 1].strip()]) for row in rows]
    if sum(row.cells[0] in known for row in whole) > sum(any(cell in known for cell in row.cells) for row in rows):
        return whole
    return [*commented_header(head, options), *rows]
