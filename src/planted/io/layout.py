"""Where a table's header, labels and numbers are, judged from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from planted.errors import InputError
from planted.io import headers
from planted.io.dialect import HEAD_ROWS, Row
from planted.io.edges import NO_EDGES
from planted.io.headers import is_number, is_run, is_text, is_whole
from planted.io.options import ReadOptions, flag
from planted.io.wording import quoted, some, were

_JUDGED = 40
"""The columns that are looked at; a wider table is no different further right."""


@dataclass(frozen=True)
class Layout:
    """The data start on line `start` and fill `width` columns. `ends` is None for a matrix.

    `unsure` says that the first row was taken as data only because nothing shows it to be a header.
    """

    start: int
    width: int
    header: list[str] | None
    ends: tuple[int, int] | None = None
    weight: int | None = None
    unsure: bool = False
    notes: tuple[str, ...] = ()

    def name(self, column: int) -> str:
        return quoted(self.header[column]) if self.header and self.header[column] else str(column + 1)


def find_layout(rows: list[Row], options: ReadOptions) -> Layout:
    if not rows:
        raise InputError("it is empty" if options.wants_numbers else NO_EDGES)
    top = _title_rows(rows, options)
    notes = [f"{were(top, 'line')} skipped as a title, from {quoted(_text(rows[0]))}."] if top else []
    first, *rest = (row.cells for row in rows[top:])
    if not _has_header(first, rest, options):
        width = _usual_width([first, *rest])
        body = [_padded(cells, width) for cells in (first, *rest)]
        return choose_columns(Layout(rows[top].line, width, None, notes=tuple(notes)), body, options)
    if not rest:
        raise InputError("it has a header and no rows" if options.wants_numbers else NO_EDGES)
    if _lacks_corner(first, rest):
        first = ["", *first]
    width = max(_filled_width(first), min(len(first), _usual_width(rest)))
    layout = Layout(rows[top + 1].line, width, first[:width], notes=tuple(notes))
    return choose_columns(layout, [_padded(cells, width) for cells in rest], options)


def _text(row: Row) -> str:
    return " ".join(filter(None, row.cells))


def _padded(cells: list[str], width: int) -> list[str]:
    return (cells + [""] * (width - len(cells)))[:width]


def _filled_width(cells: list[str]) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def _usual_width(body: list[list[str]]) -> int:
    usual = Counter(len(cells) for cells in body if len(cells) > 1).most_common(1)
    return max(_filled_width(cells) for cells in body if not usual or len(cells) == usual[0][0])


def _lacks_corner(header: list[str], body: list[list[str]]) -> bool:
    """R writes no heading above the row names."""
    firsts = [cells[0] for cells in body]
    if any(len(cells) != len(header) + 1 for cells in body) or not any(cells[-1] for cells in body):
        return False
    return is_run(firsts) or (not headers.named_ends(header) and len(set(firsts)) == len(firsts))


def _mostly_numbers(cells: Sequence[str]) -> bool:
    return 10 * sum(map(is_text, cells)) <= sum(map(is_number, cells)) > 0


def _title_rows(rows: list[Row], options: ReadOptions) -> int:
    """The number of rows above the header or, without one, above the data."""
    if options.skip is not None:
        return 0
    if options.header is not False:
        wanted = {str(name).strip().casefold() for name in options.columns or () if not str(name).isdigit()}
        for i, row in enumerate(rows[:30]):
            named = headers.named_ends(row.cells) or (wanted and wanted <= set(map(str.casefold, row.cells)))
            if named and not any(_same_kind(above.cells, rows[-1].cells) for above in rows[1:i][:-1]):
                return i
    below = [row.cells for row in rows[len(rows) // 2 :]]
    width = _usual_width(below)
    numeric = _mostly_numbers([cell for cells in below for cell in cells[width > 2 : _JUDGED]])
    for i, (_, cells) in enumerate(rows[:-1]):
        filled = [cell for cell in cells if cell]
        alone = len(filled) == 1 < width and (len(cells) == 1 or is_text(cells[0]))
        misfit = len(cells) not in (len(below[-1]), width, width - 1) or 2 * len(filled) < width - 1
        if not (alone or (misfit and numeric and is_text(cells[0]) and not any(map(is_number, filled[2:])))):
            return i
        if alone and width > 2 and cells[0] and any(cells[0] in row.cells[1:] for row in rows):
            return i  # A label that recurs is a vertex without edges.
    return len(rows) - 1


def _same_kind(cells: list[str], other: list[str]) -> bool:
    return len(cells) == len(other) and all(cells) and all(map(is_number, cells))


def _has_header(first: list[str], rest: list[list[str]], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    if headers.named_ends(first) or any(not str(name).strip().isdigit() for name in options.columns or ()):
        return True
    if not rest:
        return False
    width = _usual_width(rest)
    top = _padded(["", *first] if _lacks_corner(first, rest) else first, width)[:_JUDGED]
    below = list(zip(*(_padded(cells[:_JUDGED], len(top)) for cells in rest), strict=True))
    seen = {cell for column in below for cell in column}
    fresh = [cell not in seen for cell in top]
    over_numbers = [
        is_text(cell) and _mostly_numbers(column) for cell, column in zip(top, below, strict=True)
    ]
    if any(over_numbers[2:]) or (any(over_numbers[:2]) and all(fresh[:2])):
        return True
    if len(top) > 2 and all(top[1:]) and len(set(top[1:])) == len(top) - 1:
        labels = [cell for cell in below[0] if cell]
        corner = not top[0] and len(set(labels)) == len(rest)
        if corner and (is_run(top[1:]) or top[1] in labels or not _mostly_numbers(labels) or is_run(labels)):
            return True
    # A frame without names is saved under the header 0, 1, 2, ...
    if is_run(top) and top[0] == "0" and (width > 4 or any(is_text(cell) for cell in rest[0][:2])):
        return len(rest) + 1 != width or not _mostly_numbers(rest[0])
    pattern = [re.sub(r"\d+", "0", cell) for cell in top[:2]]
    like_data = any(re.sub(r"\d+", "0", cell) in pattern for cell in rest[0][:2])
    named = [headers.is_heading(cell) and len(headers.key(cell)) > 1 for cell in top]
    return sum(named) >= 2 and all(fresh) and not like_data and not any(map(is_number, top))


def choose_columns(layout: Layout, body: list[list[str]], options: ReadOptions) -> Layout:
    """Complete `layout` with the columns of an edge list, unless the table is a matrix."""
    header, width = layout.header, layout.width
    columns = [[cells[j] for cells in body] for j in range(min(width, _JUDGED))]
    ends = headers.named_ends(header or ())
    if options.columns:
        first, second = (headers.find_column(name, header, width, "columns") for name in options.columns)
        if first == second:
            raise InputError(f"{flag('columns')} must give two different columns")
        ends = first, second
    if options.layout == "matrix" or options.row_labels is not None or (options.wants_numbers and not ends):
        return layout
    guessed = ends is None
    if ends is None:
        asked = options.layout == "edges" or options.weight is not None
        if not asked and _is_matrix(layout, columns, options):
            return layout
        ends = _ends_by_position(layout, columns)
    weight = _weight_column(layout, columns, ends, options)
    ignored = [j for j in range(width) if j not in (*ends, weight) and (j >= _JUDGED or any(columns[j]))]
    notes = list(layout.notes)
    if ignored or ends != (0, 1) or (guessed and header):
        note = f"Columns {layout.name(ends[0])} and {layout.name(ends[1])} were read as the ends of the edges"
        listed = ", ".join(layout.name(j) for j in ignored[:5]) + ", ..." * (len(ignored) > 5)
        note += f"; {were(len(ignored), 'other column')} ignored ({listed})" if ignored else ""
        notes.append(note + (f"; {flag('columns')} chooses others." if guessed and width > 2 else "."))
    numbered = weight is not None and is_number(body[0][weight])
    unsure = header is None and options.header is None and not numbered
    return Layout(layout.start, width, header, ends, weight, unsure, tuple(notes))


def _candidates(layout: Layout, columns: list[list[str]]) -> list[int]:
    """The columns that could be the ends of edges."""
    filled = [j for j, column in enumerate(columns) if any(column)]
    if layout.header:
        plain = [j for j in filled if not headers.is_detail(layout.header[j])]
        named = [j for j in filled if layout.header[j]]
        return next((found for found in (plain, named) if len(found) >= 2), filled)
    numbered = len(filled) > 2 and len(columns[0]) > 2 and is_run(columns[filled[0]])
    return filled[1:] if numbered and all(is_text(columns[j][0]) for j in filled[1:3]) else filled


def _is_matrix(layout: Layout, columns: list[list[str]], options: ReadOptions) -> bool:
    rows = len(columns[0])
    if layout.header and layout.width > 2 and set(layout.header[1:]) >= set(columns[0]):
        return rows >= min(layout.width - 1, 20)  # The same labels run along both sides.
    used = [columns[j] for j in _candidates(layout, columns)]
    if len(used) < 2:
        return layout.width > 2
    wide = layout.width - (len(columns) - len(used))
    distinct = len(set(used[0])) == rows
    named_rows = 2 * sum(map(is_text, used[0])) > rows
    numbers = [cell for column in used[named_rows:] for cell in column]
    words = [2 * sum(map(is_text, column)) > rows for column in used]
    if words[1]:
        return False
    if wide == 2:
        return not named_rows and not all(
            is_whole(cell.lstrip("-")) or not is_number(cell) for cell in numbers
        )
    ids = [cell for column in used[named_rows:2] for cell in column]
    if not all(is_whole(cell) or not cell or is_text(cell) for cell in ids) or 2 * ids.count("") > len(ids):
        return True
    if any(words[2:]):
        return False
    if rows > 2 and all(is_whole(cell) and float(cell.replace(",", ".")) <= 1 for cell in numbers if cell):
        return True
    if rows == wide < HEAD_ROWS and not named_rows and (wide > 4 or _is_adjacency(used)):
        return True
    if wide <= 4 and not (named_rows and distinct and rows > 2):
        return False
    if wide > 10 and (distinct or not named_rows) and all(is_whole(c) or not is_number(c) for c in numbers):
        return True
    if named_rows and distinct and wide > 4:
        return True
    if options.wants_network:
        return False
    raise InputError(
        f"its {wide} columns could be a matrix, or an edge list with extra columns: "
        f"give {flag('layout', 'matrix')} or {flag('layout', 'edges')}"
    )


def _is_adjacency(columns: list[list[str]]) -> bool:
    symmetric = columns == [list(row) for row in zip(*columns, strict=True)]
    return symmetric or all(not column[i].strip("0.,e+") for i, column in enumerate(columns))


def _ends_by_position(layout: Layout, columns: list[list[str]]) -> tuple[int, int]:
    found = _candidates(layout, columns)
    if len(found) < 2:
        raise InputError(
            f"{NO_EDGES}: an edge needs two columns, and it has one, starting {some(columns[-1][:2])}; "
            f"if something else separates them, give the {flag('separator')}"
        )
    words = {j: {cell for cell in columns[j] if is_text(cell)} for j in found}
    if set(columns[found[0]]).isdisjoint(filter(None, columns[found[1]])):
        for a, b in combinations(found, 2):
            if len(words[a] & words[b]) > 1:
                raise InputError(
                    f"columns {layout.name(a)} and {layout.name(b)} share labels and the first two do not: "
                    f"name the ends of the edges, as in {flag('columns', f'{a + 1},{b + 1}')}"
                )
    return found[0], found[1]


def _weight_column(
    layout: Layout, columns: list[list[str]], ends: tuple[int, int], options: ReadOptions
) -> int | None:
    if options.weight is not None:
        return headers.find_column(options.weight, layout.header, layout.width, "weight")
    if layout.header:
        named = headers.named_weight(layout.header)
        return None if named in ends else named
    after = max(ends) + 1
    if after >= len(columns) or (options.columns and options.min_weight is None):
        return None
    return after if _mostly_numbers(columns[after]) or any("'weight'" in c for c in columns[after]) else None
