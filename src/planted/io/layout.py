"""What each column of a table holds, judged from the header and the first rows."""

from dataclasses import dataclass, replace
from itertools import combinations

from planted.errors import InputError
from planted.io import headers
from planted.io.dialect import HEAD_ROWS
from planted.io.edges import NO_EDGES
from planted.io.headers import is_fraction, is_number, is_run, is_text, is_whole, mostly_numbers
from planted.io.options import ReadOptions, flag
from planted.text import printable, quoted, some, were

JUDGED = 40
"""The columns that tell an edge list from a matrix; a wider table is no different further right."""

_GENOMIC = (
    "chr",
    "chrom",
    "chromosome",
    "seqname",
    "seqnames",
    "strand",
    "start",
    "end",
    "stop",
    "pos",
    "position",
    "length",
    "width",
)

Column = tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    """The data start on line `start` and fill `width` columns.

    An edge list has `ends` and perhaps a `weight`. A matrix has `values` and perhaps `row_labels`.
    `unsure` says that the first row was taken as an edge only because nothing shows it to be a header.
    """

    start: int
    width: int
    header: list[str] | None
    notes: tuple[str, ...] = ()
    ends: tuple[int, int] | None = None
    weight: int | None = None
    weight_is_guess: bool = False
    unsure: bool = False
    values: tuple[int, ...] = ()
    row_labels: int | None = None

    def ignores_zeros(self, zeros: int, rows: int) -> bool:
        """Whether a weight of 0 still makes an edge: an unnamed column may hold times, from 0."""
        return self.weight_is_guess and 10 * zeros <= rows

    def name(self, column: int) -> str:
        return quoted(self.header[column]) if self.header and self.header[column] else str(column + 1)

    def names(self, columns: list[int]) -> str:
        return ", ".join(map(self.name, columns[:5])) + ", ..." * (len(columns) > 5)


def choose_columns(layout: Layout, columns: list[Column], options: ReadOptions) -> Layout:
    """Complete `layout`, given the first cells of every column."""
    ends = _named_ends(layout, columns)
    if options.columns and not (options.chooses_cells or options.wants_numbers):
        first, second = headers.find_columns(options.columns, layout.header, layout.width, "columns")
        ends = first, second
    if not (ends or options.columns or options.drop or options.layout == "edges"):
        _refuse_annotation(layout, columns)
    if options.layout is not None:
        is_matrix = options.layout == "matrix"
    elif options.row_labels is not None or options.chooses_cells or (options.wants_numbers and not ends):
        is_matrix = True
    else:
        is_matrix = not ends and options.weight is None and _is_matrix(layout, columns[:JUDGED], options)
    if options.layout == "lists":
        raise InputError(f"{flag('layout', 'lists')} applies only to text files")
    return _as_matrix(layout, columns, options) if is_matrix else _as_edges(layout, columns, ends, options)


def _named_ends(layout: Layout, columns: list[Column]) -> tuple[int, int] | None:
    """The columns named as source and target, unless they are a matrix's, as `from` and `to` can be."""
    ends = headers.named_ends(layout.header or ())
    if ends is None or layout.header is None or layout.width == 2:
        return ends
    cells = columns[ends[0]] + columns[ends[1]]
    if any(map(is_text, cells)):
        return ends
    wide = layout.width > JUDGED and all(map(mostly_numbers, columns[1:JUDGED]))
    named_rows = not layout.header[0] and any(map(is_text, columns[0]))
    fractions = any(is_fraction(cell) for cell in cells)
    return None if wide or (named_rows and fractions) or _same_labels(columns[0], layout.header) else ends


def _is_matrix(layout: Layout, columns: list[Column], options: ReadOptions) -> bool:
    rows = len(columns[0])
    if layout.header and layout.width > 2 and _same_labels(columns[0], layout.header):
        return True
    used = [columns[j] for j in _candidates(layout, columns)]
    if len(used) < 2:
        return layout.width > 2
    width = layout.width - len(columns) + len(used)
    if not options.wants_network:
        _refuse_measures(used)
    words = [2 * sum(map(is_text, column)) > rows for column in used]
    if words[1]:
        return _holds_records(used) and _undecided(width, options)
    ids = [cell for column in used[words[0] : 2] for cell in column]
    fractions = any(is_fraction(cell) for cell in ids)
    if width == 2:
        if not fractions or words[0] or options.wants_network:
            return False
        return _overlap(*used) < 0.2 or _undecided(width, options)  # Ids such as 0704.0001 recur.
    if fractions or 2 * sum(cell.lower() in headers.MISSING for cell in ids) > len(ids):
        return True
    if rows > 2 and all(cell.lower() in ("true", "false") or _is_bit(cell) for cell in ids):
        return True
    if any(words[2:]):
        return _holds_records(used) and _undecided(width, options)
    if rows == width < HEAD_ROWS and not words[0] and (width > 4 or _is_adjacency(used)):
        return True
    named_once = words[0] and len(set(used[0])) == rows > 2
    if width <= 4 and not named_once:
        # Counts and ratings draw every column from the same few values, which would make many self-loops.
        loops = sum(a == b for a, b in zip(*used[:2], strict=True))
        alike = rows >= 20 and 15 * loops >= rows and min(_overlap(used[2], c) for c in used[:2]) >= 0.6
        return alike and _undecided(width, options)
    answers = {cell for column in used for cell in column}
    if width > 4 and 2 * len(answers) <= rows and all(2 * len({*column}) >= len(answers) for column in used):
        return True  # Every column draws on one short scale, as in a survey.
    counts = not any(is_fraction(cell) for column in used for cell in column)
    if (named_once and width > 4) or (width > 10 and not words[0] and (counts or "0" in ids[rows:])):
        return True
    return _undecided(width, options)


def _refuse_measures(columns: list[Column]) -> None:
    """Numbers with units are text, so that a matrix of them would pass for pairs of names."""
    found = [[*filter(headers.is_measure, column)] for column in columns[1:3]]
    if len(columns) > 2 and all(2 * len(cells) > len(columns[0]) for cells in found):
        raise InputError(
            f"its cells look like numbers with units, such as {quoted(found[0][0])}: save them as plain numbers, "
            f"or give {flag('layout', 'edges')} if they are names"
        )


def _holds_records(columns: list[Column]) -> bool:
    """Whether the rows could be subjects with measurements, led by a name or a category such as sex."""
    first, second, *rest = columns
    measured = sum(mostly_numbers(column) and any(map(is_fraction, column)) for column in rest)
    category = 5 * min(len({*first}), len({*second})) <= len(first)
    return measured >= 2 and not _overlap(first, second) and (category or len({*first}) == len(first) >= 10)


def _overlap(first: Column, second: Column) -> float:
    return len({*first} & {*second}) / len({*first, *second})


def _undecided(width: int, options: ReadOptions) -> bool:
    if options.wants_network:
        return False
    raise InputError(
        f"its {width} columns could be a matrix or an edge list: "
        f"give {flag('layout', 'matrix')} or {flag('layout', 'edges')}"
    )


def _is_bit(cell: str) -> bool:
    return not cell or (is_whole(cell) and float(cell.replace(",", ".")) <= 1)


def _same_labels(column: Column, header: list[str]) -> bool:
    """Whether the labels along the top run down this column too."""
    shared = set(column) & set(header)
    return len(set(column)) == len(column) and 2 * len(shared) > max(len(column), min(len(header), 20))


def _is_adjacency(columns: list[Column]) -> bool:
    symmetric = columns == list(zip(*columns, strict=True))
    return symmetric or all(not column[i].strip("0.,e+") for i, column in enumerate(columns))


def _as_matrix(layout: Layout, columns: list[Column], options: ReadOptions) -> Layout:
    options.forbid(("weight",), "a matrix")
    chosen = headers.chosen_columns(layout.header, layout.width, options)
    dropped = headers.find_columns(options.drop or (), layout.header, layout.width, "drop")
    header = layout.header or [""] * layout.width
    left = next((j for j, column in enumerate(columns) if header[j] or any(column)), 0)
    words = [j for j in range(left, layout.width) if _holds_words(columns[j])]
    labels = left if options.row_labels else None
    if options.row_labels is None:
        distinct = (j for j in words if len(set(columns[j])) == len(columns[j]))
        top = layout.header and layout.header[left:]
        labels = left if _names_rows(columns[left], columns[-1], top) else next(distinct, None)
        if labels in dropped or (options.columns and labels in chosen and labels not in words):
            labels = None
    spare = {labels} if options.columns else {labels, *words, *range(left)}
    values = tuple(j for j in chosen if j not in spare)
    if not values:
        raise InputError(f"it has no column of numbers; see {flag('separator')} and {flag('row_labels')}")
    taken = ["the header"] * bool(layout.header) + ([] if labels is None else [f"column {labels + 1}"])
    notes = [f"Labels were taken from {' and '.join(taken)}."] if taken else []
    if ignored := [j for j in words if j != labels and j not in dropped and not options.columns]:
        notes.append(f"{were(len(ignored), 'column')} ignored for holding text ({layout.names(ignored)}).")
    return replace(layout, values=values, row_labels=labels, notes=(*layout.notes, *notes))


def _refuse_annotation(layout: Layout, columns: list[Column]) -> None:
    """A table of genes may start with their places in the genome, which are numbers but no measurements."""
    keys = [headers.key(name) for name in layout.header or ()]
    described = [keys[j] in _GENOMIC or _holds_words(columns[j]) for j in range(1, min(len(keys), JUDGED))]
    run = list(range(1, 1 + [*described, False].index(False)))
    placed = any(keys[j].startswith(("chr", "strand", "seqname")) and keys[j] in _GENOMIC for j in run)
    rest = columns[len(run) + 1 : JUDGED]
    if placed and len(rest) > 1 and all(map(mostly_numbers, rest)):
        assert layout.header is not None
        raise InputError(
            f"the columns {layout.names(run)} describe the rows and are no measurements: "
            f"{flag('drop', printable(','.join(layout.header[j] for j in run)))} reads the others as a matrix"
        )


def _holds_words(column: Column) -> bool:
    return not any(map(is_number, column)) and any(is_text(cell) and cell[0].isalpha() for cell in column)


def _names_rows(column: Column, beside: Column, header: list[str] | None) -> bool:
    """Whether a matrix's first column holds labels."""
    if sum(map(is_text, column)) > max(len(column) // 4, len(column) > 1):
        return True
    if header and (headers.is_index(header[0]) or _same_labels(column, header[1:])):
        return True
    if len(set(column)) < len(column) or not all(map(is_whole, column)):
        return False
    if not header:
        return len(column) > 4 and is_run(column) and any(map(is_fraction, beside))
    name = headers.key(header[0])
    named = name in headers.DATES or (len(name) > 2 and headers.is_heading(name))
    return named or (len(column) >= 10 and headers.is_rising(column))


def _as_edges(layout: Layout, columns: list[Column], named: tuple[int, int] | None, options: ReadOptions) -> Layout:
    options.forbid(("drop",), "an edge list")
    if options.chooses_cells:
        raise InputError(f"{flag('columns')} takes the two ends of the edges, such as from,to")
    ends = named or _ends_by_position(layout, columns[:JUDGED])
    weight = _weight_column(layout, columns, ends, options)
    ignored = [j for j, column in enumerate(columns) if j not in (*ends, weight) and any(column)]
    notes = list(layout.notes)
    if ignored or ends != (0, 1) or (layout.header and not named):
        note = f"Columns {layout.name(ends[0])} and {layout.name(ends[1])} were read as the ends of the edges"
        note += f"; {were(len(ignored), 'other column')} ignored ({layout.names(ignored)})" * bool(ignored)
        notes.append(note + (f"; {flag('columns')} chooses others." if ignored and not named else "."))
    weighted = weight is not None and is_number(columns[weight][0])
    unsure = layout.header is None and options.header is None and not weighted
    guess = options.weight is None and (layout.header is None or is_run(layout.header))
    return replace(layout, ends=ends, weight=weight, weight_is_guess=guess, unsure=unsure, notes=tuple(notes))


def _candidates(layout: Layout, columns: list[Column]) -> list[int]:
    """The columns that could be the ends of edges."""
    filled = [j for j, column in enumerate(columns) if any(column)]
    if layout.header:
        named = [j for j in range(len(columns)) if layout.header[j]]
        plain = [j for j in named if not headers.is_detail(layout.header[j])]
        return next((found for found in (plain, named) if len(found) >= 2), filled)
    numbered = len(filled) > 2 and len(columns[0]) > 2 and is_run(columns[filled[0]])
    return filled[1:] if numbered and all(is_text(columns[j][0]) for j in filled[1:3]) else filled


def _ends_by_position(layout: Layout, columns: list[Column]) -> tuple[int, int]:
    found = _candidates(layout, columns)
    if len(found) < 2:
        raise InputError(
            f"{NO_EDGES}: an edge needs two columns, and it has one, starting {some(columns[-1][:2])}; "
            f"if something else separates them, give the {flag('separator')}"
        )
    if layout.header and headers.named_weight(layout.header) in found[:2]:
        raise InputError(f"the ends of the edges are not among {layout.names(found)}; see {flag('columns')}")
    first, second = (columns[j] for j in found[:2])
    if set(first).isdisjoint(filter(None, second)) or (len(first) >= 20 and is_run(first)):
        for a, b in combinations(found, 2):
            shared = {*columns[a]} & {*columns[b]}
            numbers = len(shared) >= 10 and _overlap(columns[a], columns[b]) >= 0.4 and a != found[0]
            if b != found[1] and (numbers or sum(map(is_text, shared)) > 1):
                raise InputError(
                    f"columns {layout.name(a)} and {layout.name(b)} have more in common than the first two: "
                    f"name the ends of the edges, as in {flag('columns', f'{a + 1},{b + 1}')}"
                )
    return found[0], found[1]


def _weight_column(layout: Layout, columns: list[Column], ends: tuple[int, int], options: ReadOptions) -> int | None:
    if options.weight is not None:
        return headers.find_columns([options.weight], layout.header, layout.width, "weight")[0]
    if layout.header and not is_run(layout.header):
        named = headers.named_weight(layout.header)
        return None if named in ends else named
    after = max(ends) + 1
    if after >= len(columns) or (options.columns and options.min_weight is None):
        return None
    from_networkx = any(cell.startswith("{") and (options.min_weight or cell != "{}") for cell in columns[after])
    return after if from_networkx or mostly_numbers(columns[after]) else None
