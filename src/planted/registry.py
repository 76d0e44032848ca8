"""Every kind of data, detector and null, by name.

The command line, the option checks, the report's wording and `power` all read these tables. Code is named as
"module:object" within the package and imported on use, so that `--help` loads none of it.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple


class Plan(NamedTuple):
    """A kind of data: its `noun`, the function that tests it, and the `options` that all its tests take.

    `uses` names what it reads beyond the pairs, on which the reader's notes are therefore left out.
    """

    noun: str
    function: str
    options: Sequence[str]
    uses: Sequence[str] = ()


class Detector(NamedTuple):
    """A test. `kinds` lists the data that `detect` runs it on, and `about` is the report's wording.

    `search` is a function of the data, or a `Search`, that is calibrated on the null's draws; without one, the
    plans run the test themselves. `statistic` is a form of it, in the papers' units, that only `power` uses.
    `options` are those that it takes beyond its plan's.
    """

    name: str
    kinds: Sequence[str]
    about: str
    search: str | None = None
    statistic: str | None = None
    options: Sequence[str] = ()


class NullEntry(NamedTuple):
    """A null. `explains` ends "more structure than ...", and `keeps` says what it takes as given.

    `sentences` holds the report's account of it for each kind of data. One that users can ask for by name has the
    `kinds` that take it, and a `maker` or else a plan of its own. Any of its `options` selects it, and the first is its
    maker's argument.
    """

    explains: str
    keeps: str
    sentences: dict[str, str]
    maker: str | None = None
    kinds: Sequence[str] = ()
    options: Sequence[str] = ()


_ALWAYS = ("null", "test", "max_groups")
_NETWORK = ("blocks", "coordinates", "group", "size", "dimension", "density", "inside", "effort")
_MATRIX = ("known_noise", "samples", "independent", "variables", "covariates")
_TIES = "plans.ties:detect_in_ties"

PLANS = {
    "graph": Plan("network", "plans.network:detect_in_network", _ALWAYS + _NETWORK),
    "two-mode": Plan("two-mode table", "plans.table:detect_in_table", (*_ALWAYS, "group", "effort")),
    "events": Plan("log", "plans.events:detect_in_log", ("max_groups", "group", "window"), ("time", "repeats")),
    "signed": Plan("signed network", _TIES, ("test", "max_groups", "signed"), ("sign", "weight", "repeats")),
    "weighted": Plan("weighted network", _TIES, ("test", "max_groups", "weighted"), ("weight", "repeats")),
    "directed": Plan(
        "directed network",
        "plans.directed:detect_in_arcs",
        ("test", "max_groups", "directed", "effort"),
        ("direction", "repeats"),
    ),
    "matrix": Plan("matrix", "plans.array:detect_in_array", _ALWAYS + _MATRIX),
    "tensor": Plan("tensor", "plans.array:detect_in_array", (*_ALWAYS, "known_noise", "variables")),
}

_S = "experiments.statistics:"
DETECTORS = [
    Detector("triangles", ["graph"], "excess triangles in the whole network", statistic=_S + "triangles"),
    Detector("scan", ["graph"], "search for a set rich in triangles"),
    Detector("dense", ["graph", "directed"], "search for a set rich in edges"),
    Detector("exact-scan", ["graph"], "the set richest in triangles, exactly"),
    Detector("exact-dense", ["graph"], "the set richest in edges, exactly"),
    Detector("four-cycles", ["two-mode"], "excess of rows sharing columns"),
    Detector("ring", ["two-mode"], "search for a dense block"),
    Detector("co-action", [], "search for accounts that act on the same items"),
    Detector("timing", [], "how close together the listed groups act"),
    Detector("balance", ["signed"], "signed triangles in the whole network"),
    Detector("factions", ["signed"], "search for two opposed sets"),
    Detector("weighted-triangles", ["weighted"], "triangles of heavy ties in the whole network"),
    Detector("heavy", ["weighted"], "search for a set with heavy ties"),
    Detector("feed-forward", ["directed"], "triangles a to b to c, and a to c"),
    Detector("cycles", ["directed"], "triangles a to b to c to a"),
    Detector("mutual-triangles", ["directed"], "triangles with a mutual pair"),
    Detector("eigenvalue", ["matrix"], "the strongest rank-one pattern"),
    Detector("block", ["matrix"], "search for a raised or lowered block", options=["size", "group"]),
    Detector("geometry", ["two-mode"], "search for a hidden geometry"),
    Detector("geometry", ["matrix"], "search for a hidden geometry", options=["size", "group"]),
    Detector("trace", ["matrix"], "the sum of the diagonal", statistic=_S + "trace", options=["beta"]),
    Detector("log-determinant", ["matrix"], "all eigenvalues together", statistic=_S + "log_det", options=["beta"]),
    Detector("operator-norm", ["tensor"], "the strongest rank-one pattern"),
    Detector("unfolding", ["tensor"], "the tensor flattened to a matrix"),
    Detector("group triangles", [], "triangles in the set that you named"),
    Detector("group edges", [], "edges in the set that you named"),
    Detector("edges", [], "the number of edges", statistic=_S + "edges"),
    Detector("largest-degree", [], "the largest degree", statistic=_S + "largest_degree"),
    Detector("top-eigenvalue", [], "the largest eigenvalue", statistic=_S + "top_eigenvalue"),
    Detector("top-eigenvector", [], "the largest eigenvalue, with its vector", statistic=_S + "top_eigenvector"),
    Detector("spectral-likelihood", [], "the eigenvalues' likelihood ratio", statistic=_S + "spectral_likelihood"),
    Detector("top-vectors", [], "the largest singular value", statistic=_S + "top_vectors"),
    Detector("tensor-power", [], "the rank-one term that power iteration finds", statistic=_S + "tensor_power"),
    Detector("message-passing", [], "the block that message passing finds", statistic=_S + "message_passing"),
]

_ALIKE = "in which all pairs are equally likely to be joined, so hubs count as structure"
_BLOCKS = "that keep the degrees, and the edges within and between the blocks"
_FITTED = NullEntry("the degrees and fitted communities explain", "degrees, and the fitted communities", {})

NULLS = {
    "density": NullEntry(
        "the density explains",
        "every pair equally likely to be joined",
        {"graph": f"random networks {_ALIKE}", "two-mode": f"random tables {_ALIKE}"},
        "nulls:Density",
        ["graph", "two-mode"],
        ["density", "dimension", "inside"],
    ),
    "degrees": NullEntry(
        "the degrees explain",
        "every vertex keeps its number of edges",
        {
            "graph": "random networks in which every vertex keeps its number of edges, so hubs alone are no discovery",
            "two-mode": "shuffled tables in which every row and column keeps its count, so busy rows and popular "
            "columns alone are no discovery",
        },
        "nulls:Degrees",
        ["graph", "two-mode"],
    ),
    "blocks": NullEntry(
        "the degrees and blocks explain",
        "degrees, and edges within and between blocks",
        {"graph": f"random networks {_BLOCKS}", "two-mode": f"random tables {_BLOCKS}"},
        "nulls.graphs:NumberedBlocks",
        ["graph"],
        ["blocks"],
    ),
    "distance": NullEntry(
        "distance and the degrees explain",
        "degrees, and the given places",
        {"graph": "each pair is joined by a chance that is fitted to its distance and to how busy its two ends are"},
        kinds=["graph"],
        options=["coordinates"],
    ),
    "activity": NullEntry(
        "the accounts' activity explains",
        "every item keeps its times, and every account its number of events in each three hours of the day, so busy "
        "accounts, viral minutes and daily rhythms alone are no discovery",
        {},
    ),
    "item times": NullEntry("each item's bursts explain", "who acted on each item, and the item's times", {}),
    "signs": NullEntry(
        "shuffled signs explain", "the same ties, with signs shuffled so that each vertex keeps its negative count", {}
    ),
    "strengths": NullEntry(
        "the strengths explain", "the same ties, with weights that follow from each vertex's strength alone", {}
    ),
    "directions": NullEntry(
        "the degrees explain", "every vertex keeps its arcs in, its arcs out and its mutual pairs", {}
    ),
    "fitted blocks": _FITTED,
    "communities": _FITTED,
    "geometry": NullEntry("a fitted geometry explains", "each vertex's fitted position and activity", {}),
    "independent noise": NullEntry(
        "noise explains", "variables that vary independently, whatever their means and scales", {}
    ),
    "shuffled variables": NullEntry("noise explains", "each variable keeps its values, in a random order", {}),
    "Gaussian noise": NullEntry("noise explains", "independent normal cells of mean zero and variance 1/n", {}),
    "uncorrelated variables": NullEntry("noise explains", "the correlations that sampling alone would give", {}),
}


def load(reference: str) -> Any:
    module, name = reference.split(":")
    return getattr(import_module(f"planted.{module}"), name)


def detector(name: object, kind: str | None = None) -> Detector | None:
    return next((each for each in DETECTORS if each.name == name and kind in (None, *each.kinds)), None)


def tests_for(kind: str) -> list[str]:
    return [each.name for each in DETECTORS if kind in each.kinds]


def options_for(kind: str, test: object = "auto") -> list[str]:
    """What `test` takes on this kind of data. Under "auto", that is whatever any of its tests does."""
    entry = detector(test, kind)
    if test != "auto" and (entry is None or entry.search):
        return [*_ALWAYS, *(option for name in nulls_for(kind) for option in NULLS[name].options[:1])]
    entries = [entry] if entry else [each for each in DETECTORS if kind in each.kinds]
    return [*PLANS[kind].options, *(option for each in entries for option in each.options)]


def nulls_for(kind: str) -> list[str]:
    return [name for name, entry in NULLS.items() if kind in entry.kinds]


def measurable() -> list[str]:
    """The detectors that `power` takes by name."""
    return list(dict.fromkeys(each.name for each in DETECTORS if each.statistic or each.kinds))


def name_of(thing: Any) -> str:
    """A short name for a user's function, model, null or search."""
    if isinstance(thing := getattr(thing, "func", thing), str):
        return thing
    return str(getattr(thing, "name", None) or getattr(thing, "__name__", type(thing).__name__))
