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
_TIMES = re.compile(
    r"t|when|created|epoch|(.* )?(ts|(unix|date)?time(stamp)?|date|year|month|week|day|hour|utc)|.* at"
    r"|(ts|time|timestamp|date) .*"
)
_RELATIONS = re.compile(r"layer ?(id)?|(.* )?(type|kind)|relation(ship)?|interaction|predicate|action")
_REMARKS = re.compile(
    r"(.* )?(weight|count|score|rating|amount|price|quantity|duration|seconds|minutes|distance|sign|notes?|text)"
)
_QUANTITIES = re.compile(r"(.* )?(age|height|length|width|size|mass|income|salary|pressure|rate|total|points)s?( .*)?")
_ACTORS = (
    "node|vertex|user|account|buyer|seller|customer|author|actor|person|friend|follower|followee|gene|protein"
    "|interactor|parent|child|employee|ego|alter|member|caller|callee|citing|cited|visitor|who"
)
_THINGS = "item|post|product|paper|movie|hashtag|tweet|url|page|word|document|subject|sample|patient|participant"
_HEADINGS = re.compile(
    f"({_ACTORS}|{_THINGS}|source|target|from|to|src|dst|name|label|id|row|col|column|head|tail|start|end|group)"
    "s?(id|name)?[12ab]?|[uvijxy]|[vxn][12]"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4}|\d\d?/\d\d?/\d\d|\d\d\.\d\d\.\d\d(?= )"
    rf"|([a-z]{{3,9}},? )?(\d\d?[-/ ]{_MONTH}[-/ ]\d{{2,4}}|{_MONTH} +\d\d?[a-z]{{0,2}},? \d[\d:]+))([ T,:].*)?"
    r"|\d\d?:\d\d:\d\d.{0,12}",
    re.IGNORECASE,
)
_INSTANTS = re.compile(r"t|(.* )?(ts|(unix ?)?time(stamp)?|epoch)|(ts|timestamp) .*")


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


def headings(cells: Sequence[str]) -> int:
    """How many of the cells are words that people put above a column."""
    return sum(len(key(cell)) > 1 and (is_heading(cell) or is_detail(cell)) for cell in cells[:40])


def _phrase(name: str) -> str:
    """The words of a name such as `created_at` or `layerID`, in lower case, with a space between them."""
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:80]).casefold()))


def is_actor(name: str) -> bool:
    return re.fullmatch(f"({_ACTORS})s?(id|name)?", key(name)) is not None


def names_two_sides(first: str, second: str) -> bool:
    """Whether one column holds people and the other things, which differ even where their ids are alike."""
    people = re.fullmatch("(user|account|buyer|seller|customer|author|visitor|member)(id)?", key(first))
    things = re.fullmatch("(item|post|product|paper|movie|hashtag|tweet|url|page)(id)?", key(second))
    return bool(people and things) or (first, second) == TABLE_HEADER


def is_id(name: str, *, loosely: bool = False) -> bool:
    """Whether a column of this name holds ids: it says so or, `loosely`, it names people or things."""
    named = loosely and re.fullmatch(f"({_ACTORS}|{_THINGS})(id)?", key(name)) is not None
    return named or _phrase(name).rpartition(" ")[2] == "id"


def is_weight(name: str) -> bool:
    return key(name) in _WEIGHTS


def is_time(name: str) -> bool:
    return _TIMES.fullmatch(_phrase(name)) is not None


def is_instant(name: str) -> bool:
    """Whether plain numbers under this name are seconds, and not years, weekdays or durations."""
    phrase = _phrase(name)
    return _INSTANTS.fullmatch(phrase) is not None and not re.fullmatch(r"(?!event|unix).+ time", phrase)


def is_relation(name: str) -> bool:
    return _RELATIONS.fullmatch(_phrase(name)) is not None


def is_detail(name: str) -> bool:
    """Whether a column of this name describes an edge, and is not one of its ends."""
    return is_weight(name) or is_time(name) or is_relation(name) or _REMARKS.fullmatch(_phrase(name)) is not None


def is_quantity(name: str) -> bool:
    return is_detail(name) or _QUANTITIES.fullmatch(_phrase(name)) is not None


def is_date(cells: Sequence[str]) -> bool:
    return any(cells) and all(_DATE.fullmatch(cell[:80]) for cell in cells if cell)


def is_unix_time(cells: Sequence[str]) -> bool:
    """Whether the cells could be seconds, or any thousandth of them, from 1970 to some time between 1995 and 2039."""
    pattern = re.compile(r"([89]\d{8}|1\d{9}|2[01]\d{8})(\d{3}){0,3}([.,]\d+)?")
    return any(cells) and all(pattern.fullmatch(cell) for cell in cells if cell)


def is_serial_date(low: float, high: float) -> bool:
    """Whether numbers in this range are a spreadsheet's days, from 1990 to 2035."""
    return 32_874 <= low <= high < 49_675


def is_sorted(cells: Sequence[str]) -> bool:
    """Whether the cells mostly differ and run one way, as the ids and times of a log do."""
    order = [(len(cell.partition(".")[0]), cell) for cell in cells]
    return 2 * len(set(cells)) > len(cells) > 2 and sorted(order) in (order, order[::-1])


def shape(label: str) -> str:
    """What `user12` and `user7` have in common."""
    return re.sub(r"\d+", "0", label)


def is_fraction(cell: str) -> bool:
    """Whether the cell is a number that could not be an id."""
    digits = cell.lstrip("-+")
    return is_number(cell) and not is_whole(digits) and not re.fullmatch(_SPACED, digits)


def is_measured(cells: Sequence[str]) -> bool:
    return mostly_numbers(cells) and any(map(is_fraction, cells))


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


def _find(keys: list[str], words: Sequence[str]) -> int | None:
    return next((keys.index(word) for word in words if word in keys), None)


def find_columns(wanted: Iterable[object], header: Sequence[str] | None, width: int, option: str) -> list[int]:
    """The positions of the columns that the user gave by name or, counting from 1, by number."""
    exact, folded = defaultdict(list), defaultdict(list)
    for place, name in enumerate(header or ()):
        exact[name].append(place)
        folded[name.casefold().lstrip("# ")].append(place)
    found = []
    for text in (str(item).strip() for item in wanted):
        if len(places := exact.get(text) or folded.get(text.casefold().lstrip("# "), [])) == 1:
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
