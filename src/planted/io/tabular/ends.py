"""Which columns of an edge list hold the ends, and which the weights, times and relations."""

import re
from dataclasses import replace
from itertools import combinations

from planted.errors import InputError
from planted.io.assemble import NO_EDGES
from planted.io.options import ReadOptions, flag
from planted.io.tabular import words
from planted.io.tabular.top import JUDGED, Column, Layout, overlap
from planted.io.tabular.words import is_run, is_text, mostly_numbers
from planted.text import printable, quoted, some, were

ENOUGH_ROWS = 20
"""In fewer rows than this, a column of ends may well repeat no label."""


_CLOCK = re.compile(r"(?i)\d\d?:\d\d(:[\d.,]+)? ?([ap]m)?")


def as_edges(layout: Layout, named: tuple[int, int] | None, options: ReadOptions) -> Layout:
    options.forbid(("drop",), "an edge list")
    if options.chooses_cells:
        raise InputError(f"{flag('columns')} takes the two ends of the edges, such as from,to")
    serials: list[int] = []
    ends = named or (_by_header(layout, serials, options) if layout.is_named else _by_position(layout))
    details = _details(layout, ends, options)
    kept = (*ends, *(j for role, j in details.items() if role in ("weight", "sign", "time", "date")))
    ignored = [j for j, column in enumerate(layout.columns) if j not in kept and any(column)]
    notes = list(layout.notes)
    if "time" in details and not options.time:
        notes.append(f"Column {layout.name(details['time'])} holds times.")
    if ignored or ends != (0, 1) or (layout.header and not named):
        note = f"Columns {layout.name(ends[0])} and {layout.name(ends[1])} were read as the ends of the edges"
        note += f"; {were(len(ignored), 'other column')} ignored ({layout.names(ignored)})" if ignored else ""
        notes.append(note + (f"; {flag('columns')} chooses others." if ignored and not named else "."))
    return replace(layout, ends=ends, details=details, serials=serials, inferred=not named, notes=tuple(notes))


def question(layout: Layout, reason: str = "its columns could be read in several ways") -> InputError:
    """List the columns with a value of each, and ask. A matrix is offered only in a form that could be right."""
    filled = [j for j, column in enumerate(layout.columns) if any(column)]
    listing = ", ".join(f"{layout.name(j)} ({quoted(next(filter(None, layout.columns[j])))})" for j in filled[:20])
    ids = id_columns(layout)
    numeric = [j for j in filled[:JUDGED] if j not in ids and mostly_numbers(layout.columns[j])]
    advice = f"name the two that hold the ends of the edges with {flag('columns')}"
    if not ids and len(numeric) > 1:
        advice += f"; or, if the numbers are measurements, give {flag('layout', 'matrix')}"
    elif layout.header and sum(words.is_measured(layout.columns[j]) for j in numeric) > 1:
        drop = flag("drop", printable(",".join(layout.header[j] for j in ids)))
        advice += f"; or, if the other numbers are measurements, give {drop}"
    return InputError(f"{reason}. They are {listing}{', ...' if filled[20:] else ''}: {advice}")


def id_columns(layout: Layout) -> list[int]:
    """The columns after the first that hold ids or Unix times, which are numbers but no measurements."""
    if not layout.is_named:
        return []
    assert layout.header is not None
    return [
        j
        for j, (name, column) in enumerate(zip(layout.header[1:JUDGED], layout.columns[1:], strict=False), 1)
        if (words.is_unix_time(column) and (words.is_time(name) or words.is_sorted(column)))
        or (words.is_id(name, loosely=layout.width <= JUDGED) and _holds_ids(column))
    ]


def _holds_ids(column: Column) -> bool:
    return any(column) and all(map(words.is_whole, filter(None, column))) and not {*column} <= {"", "0", "1"}


def candidates(layout: Layout) -> list[int]:
    """The columns that could be the ends of edges, for all that their names or an index show."""
    columns = layout.columns[:JUDGED]
    filled = [j for j, column in enumerate(columns) if any(column)]
    if header := layout.header:
        named = [j for j in range(len(columns)) if header[j]]
        plain = [j for j in named if not words.is_detail(header[j]) and not words.is_index(header[j])]
        return next((found for found in (plain, named) if len(found) >= 2), filled)
    numbered = len(filled) > 2 and len(columns[0]) > 2 and is_run(columns[filled[0]])
    return filled[1:] if numbered and all(is_text(columns[j][0]) for j in filled[1:3]) else filled


def _by_header(layout: Layout, serials: list[int], options: ReadOptions) -> tuple[int, int]:
    """The two columns that remain when the others are ruled out. `serials` collects those that seem never to repeat."""
    header, columns = layout.header, layout.columns
    assert header is not None
    used = [j for j in range(layout.width) if header[j] or (j and any(columns[j]))]
    if len(used) < 3:
        if any(len(header[j]) > 1 and (words.is_time(header[j]) or words.is_weight(header[j])) for j in used):
            raise question(layout, "it has no two columns of labels")
        return _by_position(layout)
    left = [j for j in used if not _describes(header[j], columns[j])]
    given = {str(name).casefold() for name in (options.weight, options.time) if name}
    left = [j for j in left if given.isdisjoint((header[j].casefold(), str(j + 1)))]
    if (pair := _twins(header, left)) is not None:
        return pair
    for j in sorted(left, key=lambda j: not words.is_index(header[j])):
        if len(left) > 2 and _is_serial(layout, j, left):
            left.remove(j)
            serials.append(j)
    if len(left) != 2:
        raise question(layout, f"{'more' if left[2:] else 'fewer'} than two of its columns could be the ends of edges")
    first, second = left
    if words.is_actor(header[second]) and not words.is_actor(header[first]):
        return second, first  # Accounts are the rows of a two-mode table, wherever they stand.
    return first, second


def _describes(name: str, column: Column) -> bool:
    """Whether the column says something about an edge, and so is not one of its ends."""
    if words.is_detail(name):
        return True
    if words.is_id(name, loosely=True) or words.is_heading(name):
        return False
    return _holds_times(column) or words.is_measured(column)


def _holds_times(column: Column) -> bool:
    return words.is_date(column) or (words.is_unix_time(column) and words.is_sorted(column))


def _holds_days(column: Column) -> bool:
    days = [int(cell[:5]) if re.fullmatch(r"[0-9]{5}([.,]\d*)?", cell) else 0 for cell in column if cell]
    return words.is_serial_date(min(days), max(days))


def _twins(header: list[str], left: list[int]) -> tuple[int, int] | None:
    """The only two columns that are named alike but for 1 and 2, or A and B."""
    stems: dict[str, list[tuple[str, int]]] = {}
    for j in left:
        if found := re.fullmatch(r"(.{3,}?)(\d+|(?<=[\W_])[A-Za-z]|(?<=[a-z])[A-Z])", header[j][:80]):
            stems.setdefault(found[1], []).append((found[2].lower(), j))
    pairs = [columns for columns in stems.values() if len(columns) > 1]
    if len(pairs) == 1 and "".join(mark for mark, _ in pairs[0]) in ("12", "ab", "ij", "uv"):
        first, second = (j for _, j in pairs[0])
        rivals = [j for j in left if j not in (first, second) and words.is_actor(header[j])]
        return None if rivals or not words.is_heading(re.sub(".$", "", header[first])) else (first, second)
    return None


def _is_serial(layout: Layout, j: int, left: list[int]) -> bool:
    """Whether the first rows show column `j` to be a record's own id. The rest of it is checked once it is read."""
    assert layout.header is not None
    name, column = layout.header[j], layout.columns[j]
    if len({*column}) < len(column) or words.is_actor(name) or (j != left[0] and not words.is_id(name)):
        return False
    shared = any({*column} & {*layout.columns[other]} for other in left if other != j)
    if shared:  # As an employee's id recurs in the column of managers.
        return words.is_index(name) and words.is_sorted(column)
    return words.is_index(name) or len(column) >= ENOUGH_ROWS


def _by_position(layout: Layout) -> tuple[int, int]:
    columns, found = layout.columns, candidates(layout)
    if len(found) < 2:
        raise InputError(
            f"{NO_EDGES}: an edge needs two columns, and it has one, starting {some(columns[-1][:2])}; "
            f"if something else separates them, give the {flag('separator')}"
        )
    first, second = (columns[j] for j in found[:2])
    counts_up = len(first) >= ENOUGH_ROWS and is_run(first)
    if set(first).isdisjoint(filter(None, second)) or counts_up:
        for a, b in combinations(found, 2):
            shared = {*columns[a]} & {*columns[b]}
            numbers = len(shared) >= 10 and overlap(columns[a], columns[b]) >= 0.4 and a != found[0]
            if b != found[1] and (numbers or sum(map(is_text, shared)) > 1):
                raise question(layout, f"columns {a + 1} and {b + 1} have more in common than the first two")
    if found[2:] and _holds_times(first) and not (words.is_date(second) or words.is_unix_time(second)):
        raise question(layout, "its first column seems to hold times")
    return found[0], found[1]


def _details(layout: Layout, ends: tuple[int, int], options: ReadOptions) -> dict[str, int]:
    """The columns that are kept with the edges, under the names that `Entries` has for them."""
    found: dict[str, int | None] = {}
    if layout.is_named:
        others = [(j, name) for j, name in enumerate(layout.header or ()) if j not in ends and any(layout.columns[j])]
        tests = {"weight": words.is_weight, "relation": words.is_relation}
        found = {role: next((j for j, name in others if test(name)), None) for role, test in tests.items()}
        found |= _times(layout, others)
        if found["weight"] is None:  # Ratings and signs are weights if some are negative.
            rated = (j for j, name in others if words.key(name) in ("sign", "rating", "trust", "vote"))
            found["sign"] = next((j for j in rated if any(map(words.is_number, layout.columns[j]))), None)
    else:
        dated = (j for j, column in enumerate(layout.columns) if words.is_unix_time(column) or words.is_date(column))
        found["time"] = next((j for j in dated if j not in ends), None)
    if not layout.is_named and (not options.columns or options.min_weight is not None):
        after = range(max(ends) + 1, layout.width)
        if after and (found["time"] != after[0] or options.min_weight is not None):
            column = layout.columns[after[0]]
            found["weight"] = after[0] if mostly_numbers(column) else None
        if after and any(cell.startswith("{") and (options.min_weight or cell != "{}") for cell in layout.columns[-1]):
            found["weight"] = after[-1]  # NetworkX's dictionary, which follows the key of a multigraph's edge.
    if options.weight is not None:
        found["weight"] = words.find_columns([options.weight], layout.header, layout.width, "weight")[0]
    if options.time:
        (chosen,) = words.find_columns([options.time], layout.header, layout.width, "time")
        if chosen in ends:
            raise InputError(f"{flag('time')} gives {layout.name(chosen)}, which holds one end of the edges")
        if chosen != found.get("time"):
            found = {role: j for role, j in found.items() if j != chosen and role != "date"} | {"time": chosen}
    return {role: j for role, j in found.items() if j is not None}


def _times(layout: Layout, others: list[tuple[int, str]]) -> dict[str, int | None]:
    """The column of times that varies most, and the dates that go with it if it holds clock times alone.

    A "period", such as a year or a weekday, is too coarse to be the time of an event.
    """
    columns, named = layout.columns, [(j, name) for j, name in others if words.is_time(name)]
    dated = [j for j, _ in others if words.is_date(columns[j])]
    numbers = [j for j, name in named if words.is_instant(name) and mostly_numbers(columns[j])]
    numbers += [j for j, _ in named if words.is_unix_time(columns[j]) or _holds_days(columns[j])]
    numbers += [j for j, name in others if not words.is_id(name, loosely=True) and _holds_times(columns[j])]
    clocks = [j for j, _ in others if any(columns[j]) and all(map(_CLOCK.fullmatch, filter(None, columns[j])))]
    days = [j for j in dated if j not in clocks and ":" not in "".join(columns[j])]
    if clocks and days:
        return {"time": clocks[0], "date": days[0]}
    usable = sorted({*dated, *numbers} - {j for j in clocks if not words.is_time((layout.header or [])[j])})
    time = max(usable, key=lambda j: len({*columns[j]}), default=None)
    return {"time": time, "period": named[0][0] if named and time is None else None}
