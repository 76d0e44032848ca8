"""Labels that the program which saved them has spelled in two ways, or has damaged."""

from collections.abc import Callable

import polars as pl

from planted.errors import InputError
from planted.text import count, quoted, some

_WHOLE = "^[0-9]+$"
_AS_FLOAT = r"^[0-9]+(\.0+|(\.[0-9]+)?[eE]\+[0-9]{1,2})$"


def even_numbers(first: pl.Series, second: pl.Series) -> tuple[pl.Series, pl.Series, list[str]]:
    """A frame's column of ids is saved as 7.0 once it has a gap, while the other column still says 7."""
    for plain, floats in ((first, second), (second, first)):
        if not floats.drop_nulls().head(1).str.contains(_AS_FLOAT).any():
            continue
        if floats.str.contains(_AS_FLOAT).all() and plain.str.contains(_WHOLE).all():
            values = floats.cast(pl.Float64)
            if ((values < 2**53) & (values == values.floor())).all():
                ids = values.cast(pl.Int64).cast(pl.String)
                note = "Ids such as 7.0 in one column were taken to be the ids such as 7 in the other."
                return (plain, ids, [note]) if plain is first else (ids, plain, [note])
    return first, second, []


def composed(labels: pl.Series) -> pl.Series:
    """Accents as one character and spaces as plain ones, so that names which look alike are alike."""
    return labels.str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)


def check_labels(labels: pl.Series, line_of: Callable[[int], int]) -> list[str]:
    """Refuse distinct labels that cannot be what their author meant, and remark on those that may not be."""
    faults = {
        r"[\x00-\x08\n]": "which holds a line end or a control character; is a quotation mark out of place?",
        r"^[1-9]([.,][0-9]{1,5})?E\+(1[1-9]|[2-9][0-9])$": "an id that a spreadsheet has rounded",
    }
    for pattern, fault in faults.items():
        if len(found := labels.str.contains(pattern).arg_true()):
            raise InputError(f"line {line_of(found[0])} has {quoted(labels[found[0]])}, {fault}")
    odd = labels.filter(~labels.str.contains(_WHOLE))
    if 0 < 10 * len(odd) < len(labels):
        return [f"The labels are numbers but for {count(len(odd), 'name')}, kept as written: {some(odd)}."]
    return []
