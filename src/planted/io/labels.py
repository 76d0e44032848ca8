"""Lists of labels that go with the data: a group, the vertices' blocks, the vertex list."""

import os
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from planted.data import Array, Data, Graph, Table
from planted.data.entries import rows_of
from planted.errors import InputError
from planted.io import source as sources
from planted.io.assemble import NO_EDGES
from planted.io.options import flag
from planted.io.tabular import words
from planted.text import count, quoted, some, were

_LABEL_HEADINGS = ("member", "members", "vertex", "node", "label", "name", "id", "account", "row")
_BLOCK_HEADINGS = ("block", "community", "cluster", "group", "class", "department", "modularityclass")


class Rows:
    """Finds rows by label. Labels go by their text, so the number 7 finds the "7" of a file."""

    def __init__(self, data: Data, mode: int = 0) -> None:
        size = data.n if isinstance(data, Graph) else data.rows if isinstance(data, Table) else data.values.shape[mode]
        self.labels = data.names(np.arange(size)) if isinstance(data, Graph) else data.names(mode, np.arange(size))
        self.number = {str(label): i for i, label in enumerate(self.labels)}
        self.shared = {str(label) for i, label in enumerate(self.labels) if self.number[str(label)] != i}

    @cached_property
    def _alike(self) -> dict[str, str]:
        return {_as_seen(text): text for text in self.number if not text.isascii()}

    def get(self, label: Any) -> int | None:
        if (text := str(label)) not in self.number:
            text = _as_seen(text.removeprefix("'"))  # The mark that keeps a label from becoming a formula.
            text = self._alike.get(text, text)
        if text in self.shared:
            raise InputError(f"the label {quoted(text)} belongs to several rows")
        return self.number.get(text)

    def places(self, given: Sequence[Any], option: str, *noun: str) -> list[int]:
        """Where each row's label is in `given`, which may hold others too."""
        if list(map(str, given)) == list(map(str, self.labels)):
            return list(range(len(given)))
        place: dict[int, int] = {}
        for at, label in enumerate(given):
            if (row := self.get(label)) is not None and place.setdefault(row, at) != at:
                raise InputError(f"{flag(option)} has several rows for {quoted(label)}")
        if missing := [label for row, label in enumerate(self.labels) if row not in place]:
            raise InputError(
                f"{flag(option)} has no row for {count(len(missing), *noun)}: {some(missing)}; "
                f"its labels look like {some(given, 3)}"
            )
        return [place[row] for row in range(len(place))]

    def find(self, labels: Sequence[Any], option: str, advice: str = "") -> NDArray[np.int64]:
        found = [self.get(label) for label in labels]
        if unknown := [label for label, row in zip(labels, found, strict=True) if row is None]:
            raise InputError(
                f"{flag(option)} has {count(len(unknown), 'label')} that the data do not: {some(unknown)}; "
                f"the data's labels look like {some(self.labels, 3)}{advice}"
            )
        return np.array(found, np.int64)


def _as_seen(text: str) -> str:
    return normalize("NFC", text).replace("\u00a0", " ")


def group_rows(data: Data, group: Any, encoding: str | None = None) -> NDArray[np.int64]:
    """The sorted row numbers of a file or an iterable of labels."""
    rows = Rows(data)
    found = np.unique(rows.find(_labels(group, rows, "group", encoding), "group"))
    if len(found) < 2:
        raise InputError(f"{flag('group')} must name at least 2 different members; got {len(found)}")
    return found


def block_numbers(data: Data, blocks: Any, encoding: str | None = None) -> NDArray[np.int64]:
    """One number a vertex, counting the blocks from 0 in the order in which the vertices meet them."""
    rows = Rows(data)
    attributes = {} if isinstance(data, Array) else (data if isinstance(data, Graph) else data.graph).attributes
    if attributes and isinstance(blocks, str) and blocks != "-" and not os.path.exists(os.path.expanduser(blocks)):
        if blocks not in attributes:
            raise InputError(
                f"{flag('blocks')} must be a file or one of the attributes {some(attributes, 12)}; got {quoted(blocks)}"
            )
        blocks = dict(zip(rows.labels, attributes[blocks], strict=False))
    pairs = _block_pairs(blocks, rows, encoding)
    advice = f". If they are vertices without edges, add them with {flag('vertices')}"
    found = rows.find([label for label, _ in pairs], "blocks", advice * isinstance(data, Graph))
    block_of: dict[int, str] = {}
    for row, (label, block) in zip(found.tolist(), pairs, strict=True):
        given = block is not None and str(block) not in ("", "nan", "<NA>")
        if given and block_of.setdefault(row, str(block)) != str(block):
            raise InputError(f"{flag('blocks')} puts {quoted(label)} in two blocks: {some([block_of[row], block])}")
    if missing := [label for row, label in enumerate(rows.labels) if row not in block_of]:
        vertices = count(len(missing), "vertex", "vertices")
        raise InputError(f"{flag('blocks')} gives no block for {vertices}: {some(missing)}")
    number: dict[str, int] = {}
    return np.array([number.setdefault(block_of[row], len(number)) for row in range(len(block_of))], np.int64)


def on_vertices(data: Data, vertices: Any, encoding: str | None = None) -> Graph:
    """The graph on exactly these vertices, in their order."""
    if isinstance(data, Table | Array):
        raise InputError(f"{flag('vertices')} applies only to a one-mode network")
    rows = Rows(data)
    labels = list({str(label): label for label in _labels(vertices, rows, "vertices", encoding)}.values())
    number = np.full(data.n, -1, np.int32)
    for place, label in enumerate(labels):
        if (row := rows.get(label)) is not None:
            number[row], labels[place] = place, rows.labels[row]
    u, v = (number[end] for end in data.pairs)
    inside = (u >= 0) & (v >= 0)
    if not inside.any():
        raise InputError(f"{NO_EDGES} among the {flag('vertices')} given; its labels look like {some(rows.labels, 3)}")
    graph = Graph.from_edges(len(labels), u[inside], v[inside], np.fromiter(labels, object, len(labels)))
    _carry_over(data, graph, number)
    kept, notes = int(np.count_nonzero(number >= 0)), list(data.reading.notes)
    if kept < graph.n:
        notes.append(f"{were(graph.n - kept, 'vertex', 'vertices')} added from the vertex list, without edges.")
    if kept < data.n:
        dropped = were(data.n - kept, "vertex", "vertices")
        notes.append(f"{dropped} dropped, with {count(data.m - graph.m, 'edge')}, for not being on the vertex list.")
    return graph.with_reading(replace(data.reading, notes=tuple(notes)))


def _carry_over(old: Graph, new: Graph, number: NDArray[Any]) -> None:
    """Give `new` the entries and attributes of `old`, whose vertex i became `number[i]`, or -1 if it was dropped."""
    if old.entries is not None:
        u, v = number[old.entries.u], number[old.entries.v]
        inside = (u >= 0) & (v >= 0)
        new.entries = replace(old.entries, u=u[inside], v=v[inside], columns=rows_of(old.entries.columns, inside))
    origin = np.full(new.n, -1)
    origin[number[number >= 0]] = np.flatnonzero(number >= 0)
    new.attributes = {name: np.append(column, np.array([None]))[origin] for name, column in old.attributes.items()}


def _as_list(values: Any, option: str) -> list[Any]:
    if not isinstance(values, Iterable) or isinstance(values, bytes):
        raise InputError(f"{flag(option)} must be a file or a collection; got {quoted(values)}")
    items = values.tolist() if isinstance(values, np.ndarray) else list(values)
    return sorted(items, key=str) if isinstance(values, Set) else items


def _file_rows(source: Any, rows: Rows, encoding: str | None) -> list[list[str]]:
    from planted.io.tabular.sidecar import file_cells

    with sources.named(source):
        return file_cells(source, encoding, rows.number)


def _column(cells: list[list[str]], index: int) -> list[str]:
    return [row[index] if index < len(row) else "" for row in cells]


def _known(labels: list[str], rows: Rows) -> int:
    return sum(label in rows.number for label in labels)


def _label_column(cells: list[list[str]], rows: Rows) -> tuple[int, list[str] | None]:
    """Which column holds the labels, and the header if there is one."""
    keys = [words.key(cell) for cell in cells[0]]
    named = [keys.index(word) for word in _LABEL_HEADINGS if word in keys]
    index = max(named or range(len(keys)), key=lambda j: len({*_column(cells, j)} & rows.number.keys()))
    if not named and _known(_column(cells, 0), rows):
        index = 0
    top = cells[0][index]
    over_numbers = words.is_text(top) and all(map(words.is_number, _column(cells[1:], index)))
    is_header = rows.get(top) is None and (named or over_numbers or words.is_heading(top)) and cells[1:]
    return index, keys if is_header else None


def _labels(given: Any, rows: Rows, option: str, encoding: str | None) -> list[Any]:
    if not sources.is_source(given):
        return _as_list(given, option)
    cells = _file_rows(given, rows, encoding)
    if len(cells) == 1:
        return [cell for cell in cells[0] if cell]
    index, header = _label_column(cells, rows)
    if header is None and len(set(map(len, cells))) > 1 and all(_known(row, rows) == len(row) for row in cells):
        return [cell for row in cells for cell in row]  # One list, wrapped over several lines.
    if option == "group" and header and "group" in header and len({*_column(cells[1:], header.index("group"))}) > 1:
        raise InputError(f"{sources.title(given)} lists several groups; {flag('group')} takes the rows of one")
    return [label for label in _column(cells[bool(header) :], index) if label]


def _block_pairs(blocks: Any, rows: Rows, encoding: str | None) -> list[tuple[Any, Any]]:
    if sources.is_source(blocks):
        cells = _file_rows(blocks, rows, encoding)
        index, header = _label_column(cells, rows)
        named = [header.index(word) for word in _BLOCK_HEADINGS if header and word in header]
        if not named and any(len(row) != 2 for row in cells):
            raise InputError(
                f"{sources.title(blocks)}: each line must hold a vertex and its block, or a header must name "
                f"a column 'block'; got {some(next(row for row in cells if len(row) != 2))}"
            )
        body = cells[bool(header) :]
        return list(zip(_column(body, index), _column(body, named[0] if named else 1 - index), strict=True))
    if isinstance(blocks, Mapping) or hasattr(blocks, "items"):
        return list(blocks.items())
    items = _as_list(blocks, "blocks")
    if items and all(isinstance(item, Set | list | tuple | np.ndarray) for item in items):
        if len(items) >= len(rows.labels) and all(len(item) == 2 for item in items):
            return [(label, block) for label, block in items]  # Too many to be blocks of two.
        return [(label, block) for block, members in enumerate(items) for label in members]
    if len(items) != len(rows.labels):
        raise InputError(f"blocks must give one block for each of {len(rows.labels):,} vertices; got {len(items):,}")
    return list(zip(rows.labels, items, strict=True))
