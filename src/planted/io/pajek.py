"""Pajek networks: `*Vertices`, and then edges or arcs as pairs, as lists or as a matrix."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io.declared import labels_or_ids
from planted.io.edges import to_network
from planted.io.headers import is_number
from planted.io.numbered import Numbered, whole
from planted.io.options import ReadOptions
from planted.io.source import Source
from planted.text import quoted

_AFTER_THE_NETWORK = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_LISTS = ("*edgeslist", "*arcslist")


def read_pajek(source: Source, options: ReadOptions) -> Data:
    lines = _lines(source.text(options.encoding))
    line, words = next(lines, (1, []))
    if len(words) < 2 or words[0].lower() != "*vertices":
        raise InputError(f"line {line} must be `*Vertices` and their number")
    found = Numbered(words[1], line)
    rows = whole(words[2], line) if words[2:] else 0  # The size of the first side, if there are two.
    labels: dict[int, str] = {}
    section, row, directed = "*vertices", 0, False
    for line, words in lines:
        if words[0].startswith("*"):
            section, row = words[0].lower(), 0
            if section not in ("*edges", "*arcs", "*matrix", *_LISTS):
                raise InputError(f"line {line} starts {quoted(words[0])}, where edges or arcs are expected")
            continue
        if section == "*vertices":
            vertex = found.vertex(words[0], line)
            labels[vertex] = words[1] if words[1:] else str(vertex + 1)
        elif section == "*matrix":
            row += 1
            _add_row(found, row, words, rows, line)
        elif section in _LISTS:
            for neighbour in words[1:]:
                found.add_edge([words[0].lstrip("-"), neighbour.lstrip("-")], line)
        else:
            found.add_edge(words, line)
        directed |= section in ("*arcs", "*arcslist", "*matrix")
    edges = found.edges(directed)
    if labels:
        ids = range(1, found.n + 1)
        named, notes = labels_or_ids([labels.get(i - 1, str(i)) for i in ids], map(str, ids))
        edges = replace(edges, labels=named, notes=notes)
    return to_network(replace(edges, is_column=np.arange(found.n) >= rows if rows else None), options)


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """The words of each line of the network, leaving out the other objects of a project file."""
    wanted = True
    for line, content in enumerate(text.split("\n"), 1):
        words = [w.strip('"') for w in re.findall(r'"[^"]*"|\S+', content)] if '"' in content else content.split()
        if not words or words[0].startswith("%"):
            continue
        if words[0].lower() in ("*network", *_AFTER_THE_NETWORK):
            wanted = words[0].lower() == "*network"
        elif wanted:
            yield line, words


def _add_row(found: Numbered, row: int, cells: list[str], rows: int, line: int) -> None:
    if len(cells) != found.n - rows or not all(map(is_number, cells)):
        raise InputError(f"line {line} must hold the {found.n - rows:,} numbers of one row of the matrix")
    for column, cell in enumerate(cells, rows + 1):
        if cell.strip("0.,"):
            found.add_edge([str(row), str(column), cell], line)
