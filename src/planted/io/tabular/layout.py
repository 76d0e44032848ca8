"""Whether a table is an edge list or a matrix, and which columns a matrix has, judged from the first rows."""

from dataclasses import replace
from itertools import takewhile

from planted.errors import InputError
from planted.io.options import ReadOptions, flag
from planted.io.tabular import words
from planted.io.tabular.dialect import HEAD_ROWS
from planted.io.tabular.ends import ENOUGH_ROWS, as_edges, candidates, id_columns, question
from planted.io.tabular.top import JUDGED, Column, Layout, overlap
from planted.io.tabular.words import is_fraction, is_number, is_run, is_text, is_whole, mostly_numbers
from planted.text import printable, quoted, were

_GENOME = ("chr", "chrom", "chromosome", "seqname", "seqnames", "strand")
_PLACES = (*_GENOME, "start", "end", "stop", "pos", "position", "length", "width")


def choose_columns(layout: Layout, options: ReadOptions) -> Layout:
    """Complete `layout` as an edge list or as a matrix."""
    if options.layout == "lists":
        raise InputError(f"{flag('layout', 'lists')} applies only to text files")
    ends = _named_ends(layout)
    if options.columns and not (options.chooses_cells or options.wants_numbers):
        first, second = words.find_columns(options.columns, layout.header, layout.width, "columns")
        ends = first, second
    if not (ends or options.columns or options.drop or options.layout == "edges"):
        _refuse_annotation(layout)
    is_matrix: bool | None
    if options.layout is not None:
        is_matrix = options.layout == "matrix"
    elif (
        options.row_labels is not None
        or options.chooses_cells
        or (options.wants_numbers and (options.columns or not ends))
    ):
        is_matrix = True
    elif ends or options.weight is not None or options.time:
        measured = ends and options.columns and all(words.is_measured(layout.columns[j]) for j in ends)
        is_matrix = None if measured else False
    else:
        is_matrix = _is_matrix(layout, options)
        if is_matrix and id_columns(layout) and not _same_labels(layout.columns[0], layout.header or []):
            is_matrix = None
    if is_matrix is None and not options.wants_network:
        if layout.is_named and layout.width > 2 and not ends:
            raise question(layout)
        raise InputError(
            "its columns could be a matrix or an edge list: "
            f"give {flag('layout', 'matrix')} or {flag('layout', 'edges')}"
        )
    return _as_matrix(layout, options) if is_matrix else as_edges(layout, ends, options)


def _named_ends(layout: Layout) -> tuple[int, int] | None:
    """The columns named as source and target, unless they are a matrix's, as `from` and `to` can be."""
    ends, columns = words.named_ends(layout.header or ()), layout.columns
    if ends is None or layout.header is None or layout.width == 2:
        return ends
    cells = columns[ends[0]] + columns[ends[1]]
    if any(map(is_text, cells)):
        return ends
    wide = layout.width > JUDGED and all(map(mostly_numbers, columns[1:JUDGED]))
    named_rows = not layout.header[0] and any(map(is_text, columns[0]))
    fractions = any(is_fraction(cell) for cell in cells)
    return None if wide or (named_rows and fractions) or _same_labels(columns[0], layout.header) else ends


def _is_matrix(layout: Layout, options: ReadOptions) -> bool | None:
    """None if the table could be either."""
    if layout.header and layout.width > 2 and _same_labels(layout.columns[0], layout.header):
        return True
    used = [layout.columns[j] for j in candidates(layout)]
    if len(used) < 2:
        return layout.width > 2
    rows, width = len(used[0]), max(layout.width - JUDGED, 0) + len(used)
    if not options.wants_network:
        _refuse_measures(used)
    worded = [2 * sum(map(is_text, column)) > rows for column in used]
    if worded[1] or (width == 2 and (worded[0] or options.wants_network)):
        return None if _holds_records(used) else False
    ids = [cell for column in used[worded[0] : 2] for cell in column]
    if any(map(is_fraction, ids)):
        return True if width > 2 or overlap(*used) < 0.2 else None  # Ids such as 0704.0001 recur.
    if width > 2 < rows and all(cell.lower() in (*words.MISSING, "true", "false") or _is_bit(cell) for cell in ids):
        return True
    if any(worded[2:]):
        numbers = [column for column, is_worded in zip(used, worded, strict=True) if not is_worded]
        if not worded[0] and layout.is_named and _whole_numbers_are_cells(layout, numbers, len(numbers), False):
            return True
        return None if _holds_records(used) else False
    if 2 < rows == width < HEAD_ROWS and not worded[0] and (width > 4 or _is_adjacency(used)):
        return True
    return _whole_numbers_are_cells(layout, used, width, worded[0])


def _whole_numbers_are_cells(layout: Layout, used: list[Column], width: int, labelled: bool) -> bool | None:
    """Whether columns of whole numbers, perhaps after one of labels, are ratings or counts rather than ids."""
    headed = zip((layout.header or ())[:JUDGED], layout.columns, strict=False)
    names = [name for name, column in headed if not words.is_index(name) and mostly_numbers(column)]
    numbers, rows = used[labelled:], len(used[0])
    named_once = labelled and len(set(used[0])) == rows > 2
    # An edge list has few self-loops, and its other columns are not on the scale of its ids.
    tied = rows >= ENOUGH_ROWS and 15 * sum(a == b for a, b in zip(*used[:2], strict=True)) >= rows
    one_scale = len(numbers) > 2 and rows >= ENOUGH_ROWS and _on_one_scale(numbers)
    if layout.is_named and (named_once or not labelled):
        series = len({words.shape(name) for name in names}) == 1 and not words.is_actor(names[0][:-1])
        if named_once or series or not any(words.is_heading(name) or words.is_id(name) for name in names[:2]):
            measures = not any(map(words.is_time, names)) and all(map(words.is_quantity, names[:2]))
            if len(names) > 2 and (series or measures or (one_scale and (tied or width > 3))):
                return True
            if len(names) > 2 and width <= 4 and overlap(*used[:2]) < 0.2:
                return None
        elif width <= 10:
            return False
    if width <= 4:
        return None if (tied and one_scale) or (named_once and width > 2) else False
    counts = not any(is_fraction(cell) for column in numbers for cell in column)
    wide = width > 10 and not labelled and (counts or "0" in used[1])
    return True if named_once or wide or (tied and one_scale) else None


def _on_one_scale(columns: list[Column]) -> bool:
    """Whether the middle value of every column lies within the range of all the others."""
    values = [sorted(float(cell.replace(",", ".")) for cell in column if is_whole(cell)) for column in columns]
    if not all(values):
        return False
    low, high = max(column[0] for column in values), min(column[-1] for column in values)
    return all(low <= column[len(column) // 2] <= high for column in values)


def _refuse_measures(columns: list[Column]) -> None:
    """Numbers with units are text, so that a matrix of them would pass for pairs of names."""
    found = [[*filter(words.is_measure, column)] for column in columns[1:3]]
    if len(columns) > 2 and all(5 * len(cells) > len(columns[0]) for cells in found):
        raise InputError(
            f"its cells look like numbers with units, such as {quoted(found[0][0])}: save them as plain numbers, "
            f"or give {flag('layout', 'edges')} if they are names"
        )


def _holds_records(columns: list[Column]) -> bool:
    """Whether the rows could be subjects with measurements, led by a name or a category such as sex."""
    first, second, *rest = columns
    category = 5 * min(len({*first}), len({*second})) <= len(first)
    measured = sum(map(words.is_measured, rest)) >= 2
    return measured and not overlap(first, second) and (category or len({*first}) == len(first) >= 10)


def _is_bit(cell: str) -> bool:
    return not cell or (is_whole(cell) and float(cell.replace(",", ".")) <= 1)


def _same_labels(column: Column, header: list[str]) -> bool:
    """Whether the labels along the top run down this column too."""
    shared = set(column) & set(header)
    return len(set(column)) == len(column) and 2 * len(shared) > max(len(column), min(len(header), 20))


def _is_adjacency(columns: list[Column]) -> bool:
    symmetric = columns == list(zip(*columns, strict=True))
    return symmetric or all(not column[i].strip("0.,e+") for i, column in enumerate(columns))


def _as_matrix(layout: Layout, options: ReadOptions) -> Layout:
    options.forbid(("weight",), "a matrix")
    columns, header = layout.columns, layout.header or [""] * layout.width
    chosen = words.chosen_columns(layout.header, layout.width, options)
    dropped = words.find_columns(options.drop or (), layout.header, layout.width, "drop")
    left = next((j for j, column in enumerate(columns) if header[j] or any(column)), 0)
    worded = [j for j in range(left, layout.width) if _holds_words(columns[j])]
    labels = left if options.row_labels else None
    if options.row_labels is None:
        distinct = (j for j in worded if len(set(columns[j])) == len(columns[j]) and j not in dropped)
        top = layout.header and layout.header[left:]
        labels = left if left not in dropped and _names_rows(columns[left], columns[-1], top) else next(distinct, None)
        if options.columns and labels in chosen and labels not in worded:
            labels = None
    spare = {labels} if options.columns else {labels, *worded, *range(left)}
    values = tuple(j for j in chosen if j not in spare)
    if not values:
        raise InputError(f"it has no column of numbers; see {flag('separator')} and {flag('row_labels')}")
    taken = (["the header"] if layout.header else []) + ([] if labels is None else [f"column {labels + 1}"])
    notes = [f"Labels were taken from {' and '.join(taken)}."] if taken else []
    if ignored := [j for j in worded if j != labels and j not in dropped and not options.columns]:
        notes.append(f"{were(len(ignored), 'column')} ignored for holding text ({layout.names(ignored)}).")
    return replace(layout, values=values, row_labels=labels, notes=(*layout.notes, *notes))


def _refuse_annotation(layout: Layout) -> None:
    """A table of genes may start with their places in the genome, which are numbers but no measurements."""
    header = layout.header or []
    keys = list(map(words.key, header[:JUDGED]))
    run = list(takewhile(lambda j: keys[j] in _PLACES or _holds_words(layout.columns[j]), range(1, len(keys))))
    rest = layout.columns[len(run) + 1 : JUDGED]
    if any(keys[j] in _GENOME for j in run) and len(rest) > 1 and all(map(mostly_numbers, rest)):
        run = [0, *run] if keys[0] in _PLACES else run
        raise InputError(
            f"the columns {layout.names(run)} describe the rows and are no measurements: "
            f"{flag('drop', printable(','.join(header[j] for j in run)))} reads the others as a matrix"
        )


def _holds_words(column: Column) -> bool:
    worded = any(is_text(cell) and cell[0].isalpha() for cell in column)
    return (worded or words.is_date(column)) and not any(map(is_number, column))


def _names_rows(column: Column, beside: Column, header: list[str] | None) -> bool:
    """Whether a matrix's first column holds labels."""
    if sum(map(is_text, column)) > max(len(column) // 4, len(column) > 1):
        return True
    if header and (words.is_index(header[0]) or _same_labels(column, header[1:])):
        return True
    if len(set(column)) < len(column) or not all(map(is_whole, column)):
        return False
    if not header:
        return len(column) > 4 and is_run(column) and any(map(is_fraction, beside))
    name = words.key(header[0])
    named = (
        words.is_id(header[0])
        or (len(name) > 1 and words.is_time(header[0]))
        or (len(name) > 2 and words.is_heading(name))
    )
    return named or (len(column) >= 10 and words.is_rising(column))
