"""What the words and numbers in a table's cells say about its columns."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from planted.errors import InputError
from planted.io.options import ReadOptions, flag
from planted.text import quoted, some

MISSING = frozenset(["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", ".", "-", "--", "?"])
"""Cells that stand for a missing number, in lower case. As labels they are names like any other."""

TABLE_HEADER = ("row_label", "column_label")
"""The header by which a list of pairs declares itself two-mode."""

GAPS = " \u00a0\u202f'\u2019"
"""What may stand between a number's thousands, besides a comma or a point."""

_SPACE, _MONEY = "[ \u00a0\u202f]?", "$€£¥₹"
BEFORE, AFTER = f"[{_MONEY}]{_SPACE}", f"{_SPACE}[%{_MONEY}]"
"""The symbols that a spreadsheet shows beside a number."""

_SPACED = rf"[1-9]\d{{0,2}}([{GAPS}]\d{{3}})+"
_DIGITS = rf"((\d+|{_SPACED})([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|\d{{1,3}}((,\d{{3}})+(\.\d*)?|(\.\d{{3}})+,\d*)"
_NUMBER = re.compile(rf"[-+\u2212]?(({BEFORE}-?)?({_DIGITS})({AFTER})?|inf(inity)?)", re.ASCII | re.IGNORECASE)
_MEASURE = re.compile(r"(\W{0,2}|[A-Z]{3}\s)\d[\d,]*[.,]\d+\D{0,8}|-?\d+\s\D{1,8}")
_WHOLE = re.compile(r"(?i)\d+([.,]0*)?|\de\+\d\d|\d\.\d+e\+\d\d", re.ASCII)
_FIRST = ("source", "from", "src", "sender", "origin", "rowlabel")
_SECOND = ("target", "to", "dst", "dest", "tgt", "trg", "destination", "receiver", "recipient", "columnlabel")
_WEIGHTS = ("weight", "weights", "edgeweight", "w", "value", "count", "strength")
_INDEXES = ("", "id", "index", "idx", "no", "nr", "unnamed0", "rowid", "edgeid", "edge", "key")
DATES = ("date", "timestamp", "datetime", "year")
_DETAILS = (*DATES, "t", "time", "type", "kind", "note", "notes", "score")
_HEADINGS = re.compile(
    "(source|target|from|to|src|dst|node|vertex|user|account|item|post|product|buyer|seller|customer|author"
    "|paper|actor|movie|person|friend|follower|followee|gene|protein|name|label|id|row|col|column|head|tail"
    "|parent|child|ego|alter|start|end|member|group|hashtag|tweet|url|page|word|document|citing|cited"
    "|subject|sample|patient|participant)"
    "s?(id|name)?[12ab]?|[uvijxy]|[vxn][12]"
)


def key(name: object) -> str:
    """A column's name without case, spaces or punctuation."""
    return re.sub(r"[\W_]", "", str(name)[:80].casefold())


def is_number(cell: str) -> bool:
    return len(cell) < 400 and _NUMBER.fullmatch(cell) is not None


def is_text(cell: str) -> bool:
    return not is_number(cell) and cell.lower() not in MISSING and cell.lower() not in ("true", "false")


def is_whole(cell: str) -> bool:
    """Whether the cell is a whole number from 0 up, also as `numpy.savetxt` writes one."""
    if len(cell) > 400 or not _WHOLE.fullmatch(cell):
        return False
    return "e" not in cell.lower() or float(cell).is_integer()


def mostly_numbers(cells: Sequence[str]) -> bool:
    return 10 * sum(map(is_text, cells)) <= sum(map(is_number, cells)) > 0


def is_total(label: str) -> bool:
    return key(label) in ("total", "totals", "grandtotal", "sum", "all")


def is_heading(cell: str) -> bool:
    """Whether the cell is a word that people put above a column of labels."""
    return _HEADINGS.fullmatch(key(cell)) is not None


def is_index(name: str) -> bool:
    return key(name) in _INDEXES


def is_detail(name: str) -> bool:
    """Whether a column of this name describes an edge, and is not one of its ends."""
    return key(name) in (*_INDEXES, *_WEIGHTS, *_DETAILS)


def is_fraction(cell: str) -> bool:
    """Whether the cell is a number that could not be an id."""
    digits = cell.lstrip("-+")
    return is_number(cell) and not is_whole(digits) and not re.fullmatch(_SPACED, digits)


def is_measure(cell: str) -> bool:
    """Whether the cell is text that looks like a number with its unit, such as 12.5 kg."""
    return not is_number(cell) and _MEASURE.fullmatch(cell[:80]) is not None


def is_rising(cells: Sequence[str]) -> bool:
    """Whether the cells are whole numbers, each larger than the last."""
    if not all(cell.isascii() and cell.isdigit() and len(cell) < 30 for cell in cells):
        return False
    return all(int(a) < int(b) for a, b in pairwise(cells))


def is_run(cells: Sequence[str]) -> bool:
    """Whether the cells count up from 0 or from 1."""
    return any(list(cells) == [str(i + start) for i in range(len(cells))] for start in (0, 1))


def named_ends(header: Sequence[str]) -> tuple[int, int] | None:
    """The columns that are named as source and target, if both are."""
    keys = [key(name) for name in header[:200]]
    for ending in ("", "id", "nodeid", "node", "name", "label", "user", "account"):
        first, second = (_find(keys, [word + ending for word in words]) for words in (_FIRST, _SECOND))
        if first is not None and second is not None:
            return first, second
    return None


def named_weight(header: Sequence[str]) -> int | None:
    return _find([key(name) for name in header], _WEIGHTS)


def _find(keys: list[str], words: Sequence[str]) -> int | None:
    return next((keys.index(word) for word in words if word in keys), None)


def find_columns(wanted: Iterable[object], header: Sequence[str] | None, width: int, option: str) -> list[int]:
    """The positions of the columns that the user gave by name or, counting from 1, by number."""
    exact, folded = defaultdict(list), defaultdict(list)
    for place, name in enumerate(header or ()):
        exact[name].append(place)
        folded[name.casefold()].append(place)
    found = []
    for text in (str(item).strip() for item in wanted):
        if len(places := exact.get(text) or folded.get(text.casefold(), [])) == 1:
            found += places
        elif re.fullmatch(r"[0-9]{1,9}", text) and 1 <= int(text) <= width:
            found.append(int(text) - 1)
        elif places:
            raise InputError(f"{flag(option)} gives {quoted(text)}, which names {len(places)} columns; give a number")
        else:
            named = f"one of {some(header, 12)} or " if header else ""
            raise InputError(f"{flag(option)} must give {named}a number from 1 to {width}; got {quoted(text)}")
    if len(set(found)) < len(found):
        raise InputError(f"{flag(option)} must give different columns")
    return found


def chosen_columns(header: Sequence[str] | None, width: int, options: ReadOptions) -> list[int]:
    """The columns of a matrix that `columns` and `drop` leave."""
    kept = find_columns(options.columns, header, width, "columns") if options.columns else range(width)
    dropped = set(find_columns(options.drop or (), header, width, "drop"))
    if dropped.issuperset(kept):
        raise InputError(f"{flag('drop')} leaves no column")
    return [column for column in kept if column not in dropped]
