"""The plain words for tests, nulls, kinds of data and verdicts."""

from pathlib import PurePath

from planted.results import Result
from planted.text import count, p_equals, printable, series

TESTS = {
    "triangles": "excess triangles in the whole network",
    "scan": "search for a set rich in triangles",
    "dense": "search for a set rich in edges",
    "exact-scan": "the set richest in triangles, exactly",
    "exact-dense": "the set richest in edges, exactly",
    "group": "the set that you named",
    "group triangles": "triangles in the set that you named",
    "group edges": "edges in the set that you named",
    "four-cycles": "excess of rows sharing columns",
    "ring": "search for a dense block",
    "geometry": "search for a hidden geometry",
    "eigenvalue": "the strongest rank-one pattern",
    "block": "search for a raised or lowered block",
    "trace": "the sum of the diagonal",
    "log-determinant": "all eigenvalues together",
    "operator-norm": "the strongest rank-one pattern",
    "unfolding": "the tensor flattened to a matrix",
}

# For each null: what it is called in "more structure than ...", and what it takes as given.
_NULLS = {
    "density": ("the density explains", "every pair equally likely to be joined"),
    "degrees": ("the degrees explain", "every vertex keeps its number of edges"),
    "blocks": ("the degrees and blocks explain", "degrees, and edges within and between blocks"),
    "fitted blocks": ("the degrees and fitted communities explain", "degrees, and the fitted communities"),
    "communities": ("the degrees and fitted communities explain", "degrees, and the fitted communities"),
}

_ARRAY_NULLS = {
    "independent noise": "cells that vary independently, whatever their means and scales along each side",
    "Gaussian noise": "independent normal cells of mean zero, in the spectral paper's units",
    "uncorrelated variables": "the correlations that sampling alone would give",
}

KINDS = {
    "geometric": "Members behave like points on a hidden sphere, joined when they are close.",
    "dense": "Members are tied more strongly than the null expects, with no sign of a geometry.",
    "unclear": "The group stands out, but neither a sphere nor plain density describes it well.",
}

ARRAY_KINDS = KINDS | {
    "geometric": "The cells among these rows behave like inner products of hidden positions.",
    "dense": "The cells of this block are shifted together, further than noise explains.",
}

EXTENTS = {
    "whole": "The structure runs through the whole {data} in one shape. It is not a group within it.",
    "diffuse": "The clustering is diffuse: most of it lies outside any group that could be singled out.",
}

CAUTION = (
    "A significant group is not proof of coordination: shared interests, places or roles leave the same "
    "marks. Its p-value is for the group as a whole, not for any one member."
)


def is_array(result: Result) -> bool:
    return result.input.get("kind") in ("matrix", "tensor")


def is_table(result: Result) -> bool:
    return result.input.get("kind") == "two-mode"


def origin(found_by: str) -> str:
    """How a group came to be tested, to follow "It was"."""
    if found_by in ("group", "name"):
        return "named beforehand"
    if found_by == "communities":
        return "proposed as a fitted community"
    return f"found by the {found_by} test" if found_by in TESTS else f"found by {found_by}"


def null_keeps(null: str) -> str:
    return _NULLS[null][1] if null in _NULLS else ""


def null_sentence(result: Result) -> str:
    """What the data were compared with."""
    if is_array(result):
        means = _ARRAY_NULLS.get(result.null)
        return f"The null is {result.null}{': ' + means if means else ''}."
    if is_table(result) and result.null == "degrees":
        return (
            "The null is degrees: shuffled tables in which every row and column keeps its count, so busy "
            "rows and popular columns alone are no discovery."
        )
    models = "tables" if is_table(result) else "networks"
    keeps = {
        "density": "in which all pairs are equally likely to be joined, so hubs count as structure",
        "degrees": "in which every vertex keeps its number of edges, so hubs alone are no discovery",
    }.get(result.null, "that keep the degrees, and the edges within and between the blocks")
    return f"The null is {result.null}: random {models} {keeps}."


def headline(result: Result) -> str:
    finding = "Structure found" if result.detected else "Nothing found"
    return f"{finding} ({p_equals(result.pvalue, result.alpha)})"


def verdict(result: Result) -> str:
    explains = _NULLS[result.null][0] if result.null in _NULLS else "noise explains"
    level = f"at level {result.alpha:g}"
    if result.detected:
        return f"There is more structure than {explains}, {level}."
    return f"There is no evidence, {level}, of more structure than {explains}."


def source_name(result: Result) -> str | None:
    source = result.input.get("source")
    return printable(PurePath(source).name) if source else None


def data_phrase(result: Result) -> str:
    """Such as "a network of 34 vertices, 78 edges and 45 triangles"."""
    facts = result.input
    if is_array(result):
        return f"a {facts['kind']} of shape {' x '.join(f'{side:,}' for side in facts['shape'])}"
    nouns = {
        "vertices": ("vertex", "vertices"),
        "rows": ("row", "rows"),
        "columns": ("column", "columns"),
        "edges": ("edge", "edges"),
        "triangles": ("triangle", "triangles"),
        "four_cycles": ("four-cycle", "four-cycles"),
    }
    counts = [count(facts[key], *noun) for key, noun in nouns.items() if facts.get(key) is not None]
    return f"a {'two-mode table' if is_table(result) else 'network'} of {series(counts)}"


def mode_names(result: Result) -> list[str]:
    """What each factor of a component runs along."""
    order = len(result.components[0].factors) if result.components else 0
    return ["rows", "columns"][:order] if order <= 2 else [f"mode {mode + 1}" for mode in range(order)]
