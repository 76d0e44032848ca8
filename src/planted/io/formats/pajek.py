"""Pajek networks: `*Vertices`, and then edges or arcs as pairs, as lists or as a matrix."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, dropwhile

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import TIMES_MERGED, check_complete, to_network
from planted.io.formats.declared import Numbered, labels_or_ids, whole
from planted.io.options import ReadOptions
from planted.io.source import Source
from planted.io.tabular.words import is_number
from planted.text import quoted

_AFTER_THE_NETWORK = ("*partition", "*vector", "*permutation", "*cluster", "*hierarchy")
_LISTS = ("*edgeslist", "*arcslist")
_TIMES = re.compile(r"\[[-\d,*]+\]")


def read_pajek(source: Source, options: ReadOptions) -> Data:
    lines = dropwhile(lambda found: not found[1][0].startswith("*"), _lines(source.text(options.encoding)))  # A title.
    line, words = next(lines, (1, []))
    if len(words) < 2 or words[0].lower() != "*vertices":
        raise InputError(f"line {line} must be `*Vertices` and their number")
    found = Numbered(words[1], line)
    rows = whole(words[2], line) if words[2:] else 0  # The size of the first side, if there are two.
    labels: dict[int, str] = {}
    relations: list[str | None] = []
    section, relation, row, directed, timed = "*vertices", None, 0, False, False
    for line, words in chain(lines, [(0, ["*edges"])]):  # The last ends the section before it.
        timed |= _TIMES.fullmatch(words[-1]) is not None and len(words) > 2
        if words[0].startswith("*"):
            check_complete((rows or found.n) if section == "*matrix" else 0, row, "rows of a matrix")
            section, row = words[0].lower(), 0
            relation = words[-1].lstrip(":") if words[1:] else None
            if section not in ("*edges", "*arcs", "*matrix", *_LISTS):
                raise InputError(f"line {line} starts {quoted(words[0])}, where edges or arcs are expected")
            continue
        if section == "*vertices":
            vertex = found.vertex(words[0], line)
            if vertex in labels:
                raise InputError(f"line {line} declares vertex {vertex + 1} again; edges must follow `*Edges`")
            labels[vertex] = words[1] if words[1:] else str(vertex + 1)
            continue
        own = words.pop(0)[:-1] if words[0].endswith(":") else relation
        if section == "*matrix":
            row += 1
            _add_row(found, row, words, rows, line)
        else:  # A minus sign before a vertex affects only the drawing.
            ends = [word.removeprefix("-") for word in (words if section in _LISTS else words[:2])]
            for edge in [[ends[0], end] for end in ends[1:]] if section in _LISTS else [ends + words[2:]]:
                found.add_edge(edge, line)
        relations += [own] * (len(found.weights) - len(relations))
        directed |= section in ("*arcs", "*arcslist", "*matrix")
    edges = found.edges(directed)
    if labels:
        ids = list(map(str, range(1, found.n + 1)))
        named, notes = labels_or_ids([labels.get(i, number) for i, number in enumerate(ids)], ids)
        edges = replace(edges, labels=named, notes=notes)
    if any(relations):
        edges = replace(edges, columns={**edges.columns, "relation": np.array(relations, object)})
    notes = (*edges.notes, TIMES_MERGED) if timed else edges.notes
    return to_network(replace(edges, notes=notes, is_column=np.arange(found.n) >= rows if rows else None), options)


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
