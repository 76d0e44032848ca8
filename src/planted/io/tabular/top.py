"""The top of a table: its title, its header, and the line on which its data start."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from planted.errors import InputError
from planted.io.assemble import NO_EDGES
from planted.io.options import ReadOptions
from planted.io.tabular import words
from planted.io.tabular.dialect import Row
from planted.io.tabular.words import is_number, is_run, is_text, is_whole, mostly_numbers, shape
from planted.text import quoted, were

JUDGED = 40
"""The columns that tell an edge list from a matrix; a wider table is no different further right."""

Cells = list[str]
Column = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """The data start on line `start`, and `columns` holds their first cells.

    An edge list has `ends`, which are `inferred` unless the header or the user names them; `details` such as
    its weights; and `serials`, which were ruled out for being new on every row. A matrix has `values`
    and perhaps `row_labels`.
    """

    start: int
    header: list[str] | None
    columns: list[Column]
    notes: tuple[str, ...] = ()
    ends: tuple[int, int] | None = None
    inferred: bool = False
    details: Mapping[str, int] = field(default_factory=dict)
    serials: Sequence[int] = ()
    values: tuple[int, ...] = ()
    row_labels: int | None = None

    @property
    def width(self) -> int:
        return len(self.columns)

    @property
    def is_named(self) -> bool:
        """Whether a header says more than the 0, 1, 2 or V1, V2, V3 that a program gives to nameless columns."""
        return not is_run([re.sub("^(column_?|V|X|_c)", "", name) for name in self.header or () if name])

    def name(self, column: int) -> str:
        return quoted(self.header[column]) if self.header and self.header[column] else str(column + 1)

    def names(self, columns: list[int]) -> str:
        return ", ".join(map(self.name, columns[:5])) + (", ..." if columns[5:] else "")


def overlap(first: Column, second: Column) -> float:
    return len({*first} & {*second}) / len({*first, *second})


def find_top(rows: list[Row], options: ReadOptions) -> Layout:
    """The title, header and first cells of a table that starts with these rows."""
    if not rows:
        raise InputError("it is empty" if options.wants_numbers else NO_EDGES)
    top = title_rows([row.cells for row in rows], options) if options.skip is None else 0
    title = quoted(" ".join(filter(None, rows[0].cells)))
    notes = (f"{were(top, 'line')} skipped as a title, from {title}.",) if top else ()
    first, *rest = (row.cells for row in rows[top:])
    if not _has_header(first, rest, options):
        return Layout(rows[top].line, None, by_column([first, *rest], _usual_width([first, *rest])), notes)
    if not rest:
        raise InputError("it has a header and no rows" if options.wants_numbers else f"{NO_EDGES}, only a header")
    header = with_corner(
        [first[0].removeprefix("#") or first[0], *first[1:]] if _is_marked(first, rest) else first, rest
    )
    width = max(_filled_width(header), min(len(header), _usual_width(rest)))
    body = [cells for cells in rest if cells != first] or rest
    return Layout(rows[top + 1].line, header[:width], by_column(body, width), notes)


def _is_marked(first: Cells, rest: list[Cells]) -> bool:
    """Whether the first row alone starts with #, among names that would else make it a hashtag."""
    marked = [cell for cells in (first[1:], *rest) for cell in cells[:2] if cell.startswith("#")]
    return first[0].startswith("#") and not marked and all(map(is_text, first))


def _padded(cells: Cells, width: int) -> Cells:
    return (cells + [""] * (width - len(cells)))[:width]


def by_column(body: list[Cells], width: int) -> list[Column]:
    return list(zip(*(_padded(cells, width) for cells in body), strict=True))


def _filled_width(cells: Cells) -> int:
    return next((i for i in range(len(cells), 0, -1) if cells[i - 1]), 0)


def _usual_width(body: list[Cells]) -> int:
    """The width of the commonest sort of row, without any empty columns at its end."""
    usual = Counter(len(cells) for cells in body if len(cells) > 1).most_common(1)
    return max(_filled_width(cells) for cells in body if not usual or len(cells) == usual[0][0])


def with_corner(header: Cells, body: list[Cells]) -> Cells:
    """R writes no heading above the row names."""
    firsts = [cells[0] for cells in body]
    if any(len(cells) != len(header) + 1 for cells in body) or not any(cells[-1] for cells in body):
        return header
    names_rows = is_run(firsts) or (not words.named_ends(header) and len(set(firsts)) == len(firsts))
    return ["", *header] if names_rows else header


def named_columns(options: ReadOptions) -> set[str]:
    given = (str(name).strip() for name in (*(options.columns or ()), *(options.drop or ())))
    return {name.casefold().lstrip("# ") for name in given if not name.isdigit()}


def title_rows(rows: list[Cells], options: ReadOptions) -> int:
    """The number of rows above the header or, without one, above the data."""
    if options.header is not False:
        wanted = named_columns(options)
        for i, cells in enumerate(rows[:30]):
            if words.named_ends(cells) or (wanted and wanted <= {cell.casefold().lstrip("# ") for cell in cells}):
                # Rows that share labels with those below are data, whatever stands between them.
                shared = {cell for row in rows[:i] if _filled_width(row) > 1 for cell in row[:2] if cell}
                if shared.isdisjoint(cell for row in rows[i + 1 :] for cell in row[:2]):
                    return i
    below = rows[len(rows) // 2 :]
    width = _usual_width(below)
    numeric = mostly_numbers([cell for cells in below for cell in cells[width > 2 : JUDGED]])
    for i, cells in enumerate(rows[:-1]):
        filled = [cell for cell in cells if cell]
        if len(filled) == 1 < width:
            is_title = len(cells) == 1 or is_text(filled[0])
        else:
            misfit = len(cells) not in (len(below[-1]), width, width - 1) or 2 * len(filled) < width - 1
            is_title = misfit and numeric and is_text(cells[0]) and not any(map(is_number, filled[2:]))
        if not (is_title or _groups_headings(cells, rows[i + 1], below[-1])):
            return i
    return len(rows) - 1


def _groups_headings(cells: Cells, under: Cells, data: Cells) -> bool:
    """Whether a row with gaps names groups of columns, above a full row of their headings."""
    gapped = not all(cells[1 : len(under)]) and all(map(is_text, filter(None, cells)))
    heads = words.headings(under) > 1 or any(map(is_number, data[1:]))
    return gapped and heads and all(map(is_text, under))


def _has_header(first: Cells, rest: list[Cells], options: ReadOptions) -> bool:
    if options.header is not None:
        return options.header
    if words.named_ends(first) or named_columns(options):
        return True
    headings = words.headings(first)
    if not rest:
        return headings >= 2 or sum(map(is_text, first)) > 3 or (len(first) > 2 and not first[0])
    width = _usual_width(rest)
    top = _padded(with_corner(first, rest), min(width, JUDGED))
    below = by_column([cells[:JUDGED] for cells in rest], len(top))
    seen = {cell for column in below for cell in column}
    fresh = [cell not in seen for cell in top]
    if (
        (_is_marked(first, rest) and all(fresh) and len(rest) > 2)
        or _heads_numbers(top, below, fresh)
        or _heads_labelled_rows(top, below[0])
    ):
        return True
    if len(top) > 3 and is_text(top[0]) and all(fresh) and words.is_rising(top[1:]):
        return True  # Years, say, above named rows.
    if top[0] == "0" and is_run(top) and (width > 4 or any(map(is_text, rest[0][:2]))):
        # A frame without names is saved under 0, 1, 2, ..., but a square of distances can start so too.
        return len(rest) + 1 != width or not mostly_numbers(rest[0])
    like_data = {shape(cell) for cell in top[:2]} & {shape(cell) for cell in rest[0][:2]}
    return headings >= 2 and all(fresh) and not like_data and not any(map(is_number, top))


def _heads_numbers(top: Cells, below: list[Column], fresh: list[bool]) -> bool:
    """Whether words stand above columns of numbers, other than by a slip in one cell of the data."""
    numeric = [j for j, column in enumerate(below) if mostly_numbers(column)]
    named = [j for j in numeric if is_text(top[j])]
    if 2 * len(named) > len(numeric):
        return named[-1] >= 2 or all(fresh[:2])
    others = [cell for cell in top if not is_text(cell)]
    labels = all(map(is_whole, others)) and len(set(others)) == len(others)
    return bool(named) and labels and (len(top) > 4 or is_run(others) or all(fresh[:2]))


def _heads_labelled_rows(top: Cells, labels: Column) -> bool:
    """Whether an empty corner stands between two runs of distinct labels, which may be numbers."""
    if len(top) < 3 or top[0] or len({*top}) < len(top) or len({*labels} - {""}) < len(labels):
        return False
    return is_run(top[1:]) or top[1] in labels or is_run(labels) or not mostly_numbers(labels)
