"""DIMACS graphs: `p edge N M`, and then `e U V` for each edge or `a U V W` for each arc."""

from dataclasses import replace

from planted.data import Data
from planted.errors import InputError
from planted.io.assemble import check_complete, to_network
from planted.io.formats.declared import Numbered, whole
from planted.io.options import ReadOptions
from planted.io.source import Source
from planted.text import quoted


def read_dimacs(source: Source, options: ReadOptions) -> Data:
    found, problem, declared, directed = None, "", 0, False
    for line, text in enumerate(source.text(options.encoding).split("\n"), 1):
        kind, *words = text.split() or ["c"]
        kind = kind.lower()
        if kind in ("e", "a") and found:
            found.add_edge(
                words[:2] + words[4:] if problem == "min" else words, line
            )  # Its bounds come before the cost.
            directed |= kind == "a"
        elif kind == "p" and len(words) == 3 and not found:
            found, problem, declared = Numbered(words[1], line), words[0].lower(), whole(words[2], line)
        elif kind[0] != "c" and kind not in ("n", "v", "d", "x"):  # Those describe vertices and generators.
            expected = "an edge, `e U V`" if found else "`p edge VERTICES EDGES`"
            raise InputError(f"line {line} must be {expected}; got {quoted(text)}")
    if not found:
        raise InputError("a DIMACS file must have a line `p edge VERTICES EDGES`")
    check_complete(declared, len(found.weights))
    costs = problem in ("min", "sp", "asn")
    return to_network(replace(found.edges(directed), keeps_zeros=costs), options)
