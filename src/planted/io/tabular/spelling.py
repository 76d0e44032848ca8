"""Vertex numbers for labels, which the program that saved them may have spelled in two ways or damaged."""

import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from planted.errors import InputError
from planted.io.assemble import ABSENT
from planted.io.tabular.words import MISSING
from planted.runtime import kernel
from planted.text import count, quoted, some, were

_WHOLE = "^[0-9]+$"
_AS_FLOAT = r"^[0-9]+(\.0+|(\.[0-9]+)?[eE]\+[0-9]{1,2})$"
_FAULTS = {
    r"[\x00-\x08\n]": "which holds a line end or a control character; is a quotation mark out of place?",
    r"^[1-9]([.,][0-9]{1,5})?E\+(1[1-9]|[2-9][0-9])$": "an id that a spreadsheet has rounded",
    r"^([1-9]\.[0-9]+[eE]\+(1[6-9]|[2-9][0-9])|[0-9]{17,}\.0+)$": "an id that was rounded as a float above 2^53",
    r"^#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!)$": "a spreadsheet's error; mend the cell or empty it",
}

Numbered = tuple[pl.Series, NDArray[Any], NDArray[Any]]


def number_labels(first: pl.Series, second: pl.Series) -> Numbered:
    """The distinct labels, and both columns as positions among them, ABSENT for null.

    Labels are sorted, so that the order of the rows does not matter: whole numbers by value, then the others as text.
    """
    both = pl.concat([first, second], rechunk=True).alias("label")
    for seed in itertools.count():  # Numbering hashes is several times faster than joining on the labels.
        numbers, firsts = _number_hashes(both.hash(seed).to_numpy())
        distinct = both.gather(firsts)
        if distinct.gather(numbers).equals(both):
            break
    label = pl.col("label")
    order = [pl.when(label.str.contains(_WHOLE)).then(label.str.len_bytes())] if first.dtype == pl.String else []
    labels = distinct.to_frame().with_row_index().drop_nulls().sort([*order, label], nulls_last=True)
    place = np.full(len(distinct), ABSENT, np.int32)
    place[labels["index"].to_numpy()] = np.arange(len(labels))
    return labels["label"], place[numbers[: len(first)]], place[numbers[len(first) :]]


@kernel
def _number_hashes(hashes: NDArray[np.uint64]) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Each hash's number in order of appearance, and where each first appears, by linear probing."""
    numbers, firsts = np.empty(len(hashes), np.int32), np.empty(len(hashes), np.int32)
    seen, slots, distinct, i = np.empty(len(hashes), np.uint64), np.zeros(1024, np.int32), 0, 0
    while i < len(hashes):
        at = np.int64(hashes[i] >> np.uint64(24)) & (len(slots) - 1)
        while slots[at] and seen[slots[at] - 1] != hashes[i]:
            at = (at + 1) & (len(slots) - 1)
        if not slots[at]:
            seen[distinct], firsts[distinct], slots[at] = hashes[i], i, distinct + 1
            distinct += 1
        numbers[i] = slots[at] - 1
        i += 1
        if 2 * distinct > len(slots):
            slots, distinct, i = np.zeros(8 * len(slots), np.int32), 0, 0
    return numbers, firsts[:distinct]


def as_labels(values: pl.Series | list[Any]) -> NDArray[Any]:
    """A flat array of plain Python objects, even if they are tuples."""
    return np.fromiter(values if isinstance(values, list) else values.to_list(), object, len(values))


def number_texts(
    first: pl.Series, second: pl.Series, place: Callable[[int], str]
) -> tuple[pl.Series, NDArray[Any], NDArray[Any], list[str]]:
    """`number_labels` for the cells of a file, with notes on what was mended. Damaged labels are refused."""
    first, second, notes = _even_numbers(first, second)
    labels, u, v = number_labels(first, second)
    for pattern, fault in _FAULTS.items():
        if len(found := labels.str.contains(pattern).arg_true()):
            row = int(np.argmax((u == found[0]) | (v == found[0])))
            raise InputError(f"{place(row)} has {quoted(labels[found[0]])}, {fault}")
    mended, missing = without_missing(labels)
    if labels.str.contains("[^ -~]").any():
        # Accents as one character and spaces as plain ones, so that names which look alike are alike.
        composed = mended.str.normalize("NFC").str.replace_all("\u00a0", " ", literal=True)
        if alike := mended.n_unique() - composed.n_unique():
            mended = composed
            notes.append(f"{were(alike, 'label')} merged with one that has the same accents or spaces in other bytes.")
    if not mended.equals(labels):
        labels, number, _ = number_labels(mended, mended.clear())
        u, v = (np.append(number, ABSENT)[end] for end in (u, v))
    odd = labels.filter(~labels.str.contains(_WHOLE))
    if 0 < 10 * len(odd) < len(labels):
        notes.append(f"The labels are numbers but for {count(len(odd), 'name')}, kept as written: {some(odd)}.")
    return labels, u, v, notes + missing


def without_missing(labels: pl.Series) -> tuple[pl.Series, list[str]]:
    """Null for a lone dash and, among ids that are numbers, for any word for a missing one. It would become a hub."""
    named = labels.filter(~labels.str.contains(_WHOLE)).unique(maintain_order=True)
    signs = [*MISSING, "\\n"] if 10 * len(named) < len(labels) and len(named) < len(MISSING) else ["-"]
    found = named.filter(named.str.to_lowercase().is_in(signs)).to_list()
    if not found:
        return labels, []
    return labels.replace(found, [None] * len(found)), [f"{some(found)} was taken for a missing label, not a vertex."]


def _even_numbers(first: pl.Series, second: pl.Series) -> tuple[pl.Series, pl.Series, list[str]]:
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
