"""`detect` and `embed`: read the input, pick its plan, run it."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from planted import registry
from planted.data import Data, Graph, Table
from planted.engine import Options, Progress, Run
from planted.engine.cluster import on_cluster
from planted.errors import InputError, one_of
from planted.io.labels import block_numbers, group_rows
from planted.io.options import ReadOptions
from planted.io.reader import has_times, load
from planted.io.source import is_source, title
from planted.results import Result
from planted.runtime import single_threaded_blas

if TYPE_CHECKING:
    from planted.embedding import Embedding

_READING = tuple(field.name for field in fields(ReadOptions))
_TESTING = tuple(
    field.name for field in fields(Options) if field.name not in ("blocks", "group", "covariates", "coordinates")
)


def detect(
    data: Any,
    *,
    kind: str | None = None,
    null: Any = "auto",
    blocks: Any = None,
    coordinates: Any = None,
    test: Any = "auto",
    size: int | None = None,
    group: Any = None,
    two_mode: bool | None = None,
    samples: int | None = None,
    independent: bool = False,
    variables: str | None = None,
    covariates: Any = None,
    known_noise: bool = False,
    dimension: int | None = None,
    density: float | None = None,
    inside: float | None = None,
    beta: float | None = None,
    max_groups: int | None = None,
    effort: float | None = None,
    window: float | str | timedelta | None = None,
    signed: bool | None = None,
    weighted: bool = False,
    directed: bool = False,
    format: str | None = None,
    layout: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    drop: str | Sequence[str | int] | None = None,
    weight: str | int | None = None,
    min_weight: float | None = None,
    time: str | int | None = None,
    day_first: bool | None = None,
    vertices: Any = None,
    header: bool | None = None,
    row_labels: bool | None = None,
    skip: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    variable: str | None = None,
    alpha: float = 0.05,
    resamples: int | None = None,
    rng: Any = None,
    jobs: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> Result:
    """Test a network, a two-mode table, a matrix or a tensor for hidden structure, and say who is in it.

    The null hypothesis is that the data have no structure beyond their degrees (a network or table) or
    their variables' means and their noise's scales (a matrix or tensor). The result's `pvalue` pays for every
    test, size and search that was tried. An option that does not apply to the data is refused.

    Args:
        data: Anything that `planted.read` takes, or what it returned.
        kind: "graph", "matrix" or "tensor". By default a square array that is 0/1, or non-negative and
            mostly zero, is a graph.
        null: What a network is compared with: "degrees" (shuffles that keep every degree), "density"
            (G(n, q), in which all vertices are alike) or "blocks" (the degrees and the given `blocks`). Under
            "auto" the degrees decide the verdict. It may also be one of `planted.nulls`, or your own: an object
            whose `fit(data, rng=)` returns something with `sample(rng=)`.
        blocks: Known communities: a file of `vertex block` pairs, a mapping from label to block, a list
            of sets of labels, or one block for each vertex in the order of `planted.read(data).labels`.
        coordinates: The vertices' known places, as latitude and longitude or x, y, ...: a file, a data frame, a
            mapping from label to place, or an array. The null is then "distance": groups must be more than
            nearness and the degrees explain.
        test: For a graph, "auto" (all that apply), "triangles" (the signed-triangle count alone), "scan"
            (the search for a geometric group), "dense" (the search for a dense one), "exact-scan" or
            "exact-dense" (the same over every set of `size` vertices). For a matrix or a tensor, "auto"
            or the name of one of its tests, such as "geometry". It may also be your own function of the data,
            which returns a number that is larger for more evidence, or a `Finding`; or a `Search`.
        size: The size k of the hidden group, if it is known.
        group: A group to test, chosen without looking at these data: its labels, or a file of them.
        two_mode: Whether the first column lists rows (accounts) and the second columns (items). By
            default they do if they share no label.
        samples: The number of independent samples behind a correlation or covariance matrix.
        independent: The cells of a symmetric matrix are independent measurements, though they look like
            correlations, covariances or distances. For another matrix, the order of its rows means nothing.
        variables: Which side of a matrix lists its variables, whose means and units are never signal:
            "columns" (the default), "rows", or "none" to remove the means of both sides.
        covariates: What to regress out of a matrix first, such as batch or age: numbers or categories with
            one row an observation, as a file, a data frame, a mapping or an array. Labels are matched.
        known_noise: Take the noise to be Gaussian, with variance 1/n, and skip all preparation.
        dimension: The dimension d of the hidden geometry. With `size`, `density` and `inside` it makes
            up `PlantedGeometry`, and giving them adds the threshold halfway between that model and noise.
        density: The edge probability q of the null; by default it is estimated.
        inside: The edge probability p inside the group.
        beta: The strength of the spike, in noise of variance 1/n. At 1 it just shows in a large matrix.
        max_groups: The most groups or components to report. By default all are.
        effort: How deep to search a network or a table, as a multiple of the default. Time grows with it.
        window: For an event log, how close in time two events must be to count as together: seconds, a
            `timedelta`, or text such as "5min". By default windows from seconds to days are tried, and paid for.
        signed: Whether to test a network's signs for balance and factions. By default they are tested if it has
            both positive and negative weights.
        weighted: Test the weights, or the counts of repeated pairs, against each vertex's strength.
        directed: Test the arcs against shuffles that keep in-degrees, out-degrees and mutual pairs.
        time: The column with the events' times. A two-mode table that has one is tested as an event log, unless
            this is False.
        format, layout, columns, drop, weight, min_weight, day_first, vertices, header, row_labels, skip, separator,
            decimal, encoding, sheet, variable: How to read `data`; see `planted.read`.
        alpha: The level: the largest chance of a finding in data that have no structure.
        resamples: The most null draws for one p-value. If it is given, draws decide the verdict; by default they
            are made only where evidence does not settle it, in a number that suits the size of the data.
        rng: A seed or a NumPy generator. One seed gives one answer, whatever the number of workers.
            Without one, the result records the seed that was drawn.
        jobs: The number of threads; by default one a core.
        cluster: A Dask client, or a scheduler's address, to run the searches and the null draws on.
        progress: Called with a stage's name, the steps done and the most that there can be.

    Returns:
        The verdict, each test, and the significant groups or components. `notes` say what was merged,
        dropped or ignored, and `detect(data, **result.settings)` repeats the run.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.

    Example:
        >>> import planted
        >>> sample = planted.models.PlantedGeometry(n=200, k=80, d=2, q=0.5).sample(rng=0)
        >>> result = planted.detect(sample.data, rng=0)
        >>> result.detected
        True
    """
    # An iterator is needed twice: to be read, and for the settings.
    blocks, group, vertices = (_reusable(labels) for labels in (blocks, group, vertices))
    null, test = (each.value if isinstance(each, _InMemory) else each for each in (null, test))
    window = window.total_seconds() if isinstance(window, timedelta) else window
    given = dict(locals())
    run = Run.start(rng, alpha=alpha, resamples=resamples, jobs=jobs, progress=progress)
    reading = ReadOptions(**{name: given[name] for name in _READING})
    options = Options(**{name: given[name] for name in _TESTING})
    sources = data, blocks, group, vertices, covariates, coordinates
    if sum(isinstance(source, str) and source == "-" for source in sources) > 1:
        raise InputError("only one input can come from standard input")
    loaded = load(data, reading)
    if blocks is not None:
        options = replace(options, blocks=block_numbers(loaded, blocks, encoding))
    if group is not None:
        options = replace(options, group=group_rows(loaded, group, encoding))
    if covariates is not None:
        from planted.io.covariates import design_matrix

        design = design_matrix(loaded, covariates, int(variables == "rows"), encoding)
        options = replace(options, covariates=design)
        given["covariates"] = covariates if is_source(covariates) else design
    if coordinates is not None:
        from planted.io.coordinates import read_coordinates

        options = replace(options, coordinates=read_coordinates(loaded, coordinates, encoding))
        given["coordinates"] = coordinates if is_source(coordinates) else options.coordinates
    plan = _kind(loaded, options, reading)
    checked = _checked(replace(options, signed=options.signed or None), plan)
    with single_threaded_blas(), on_cluster(run, cluster) as run:
        result: Result = registry.load(registry.PLANS[plan].function)(loaded, checked, run)
    used = registry.PLANS[plan].uses
    notes = [*(str(note) for note in loaded.reading.notes if getattr(note, "subject", "") not in used), *result.notes]
    if hasattr(null, "keeps") and result.null not in registry.NULLS:
        notes.append(f"The null {result.null} takes as given: {null.keeps}.")
    chosen = [*reading.given(), *options.given(), *([] if resamples is None else ["resamples"])]
    settings = {name: _setting(name, given[name]) for name in chosen if name != "jobs"}
    return replace(
        result,
        input={**result.input, "source": loaded.reading.source},
        notes=notes,
        settings={**settings, "alpha": run.alpha, "rng": run.seed},
        data=loaded,
    )


def embed(
    data: Any,
    *,
    space: str | None = None,
    dimension: int | None = None,
    rng: Any = None,
    jobs: int | None = None,
    **reading: Any,
) -> "Embedding":
    """Give every vertex of a network or a two-mode table a position, and say whether a geometry describes it.

    Near vertices are likelier to be joined, busy ones reach further, and some edges ignore distance. That model is
    compared by evidence with blocks, overlapping cliques and the degrees alone. Positions are returned whichever wins,
    so look at `best` before reading much into them. Time and memory grow with the edges.

    Args:
        data: Anything that `planted.read` takes, or what it returned.
        space: "sphere" or "flat". By default the evidence chooses.
        dimension: The number of coordinates, which is 2 for a ring and for a plane. By default the evidence chooses.
        rng: A seed or a NumPy generator. One seed gives one answer, whatever the number of workers.
        jobs: The number of threads; by default one a core.
        **reading: How to read `data`; see `planted.read`.

    Raises:
        InputError: The data or an option cannot be used. The message names the cause.

    Example:
        >>> import networkx
        >>> fit = embed(networkx.watts_strogatz_graph(200, 10, 0.1, seed=0), rng=0)
        >>> fit.best, fit.space, fit.intrinsic_dimension, fit.positions.shape
        ('geometry', 'sphere', 1, (200, 2))
    """
    from planted.embedding import Embedding
    from planted.plans.embedding import describe_network

    if unknown := [name for name in reading if name not in _READING]:
        raise TypeError(f"embed() got an unexpected keyword argument {unknown[0]!r}")
    reading = {name: _reusable(value) for name, value in reading.items()}
    run, options = Run.start(rng, jobs=jobs), ReadOptions(**reading, jobs=jobs)
    loaded = load(data, options)
    if not isinstance(loaded, Graph | Table):
        raise InputError("embed needs a network or a two-mode table; this is a matrix or tensor (see --as graph)")
    with single_threaded_blas():
        description, notes = describe_network(loaded, space, dimension, run)
    if isinstance(loaded, Graph):
        facts = {"vertices": loaded.n, "edges": loaded.m}
    else:
        facts = {"rows": loaded.rows, "columns": loaded.columns, "edges": loaded.graph.m}
    chosen = {"space": space, "dimension": dimension, **reading, "rng": run.seed}
    settings = {name: _setting(name, value) for name, value in chosen.items() if value is not None}
    known = {"kind": "graph" if isinstance(loaded, Graph) else "two-mode", **facts, "source": loaded.reading.source}
    return Embedding(loaded, description, run, known, settings, [*loaded.reading.notes, *notes])


def _kind(data: Data, options: Options, reading: ReadOptions) -> str:
    """The plan. Times and signs are used unless an option asks for something that only the plain pairs have."""
    if not isinstance(data, Graph | Table):
        return "matrix" if data.values.ndim <= 2 else "tensor"
    asked = [kind for kind in ("signed", "weighted", "directed") if getattr(options, kind)]
    asked += ["events"] if reading.time or options.window is not None else []
    if len(asked) > 1:
        raise InputError(f"signs, weights, direction and times are tested one at a time; got {' and '.join(asked)}")
    if asked == ["events"] and (not has_times(data) or reading.time is False):
        raise InputError("window (--window) needs a two-mode table with times; name their column with time (--time)")
    if isinstance(data, Table):
        if options.signed:
            raise InputError(
                "signed (--signed) needs a one-mode network; two_mode=False (--one-mode) reads a table as one"
            )
        plain, richer = "two-mode", "events" if has_times(data) and reading.time is not False else None
    else:
        weights = data.entries.columns.get("weight", np.empty(0)) if data.entries else np.empty(0)
        mixed = (weights < 0).any() and (weights > 0).any()
        plain, richer = "graph", "signed" if mixed and options.signed is None else None
    if asked or richer is None:
        return asked[0] if asked else plain
    takes = set(options.given()) <= set(registry.options_for(richer))
    return richer if takes and options.test in ["auto", *registry.tests_for(richer)] else plain


class _InMemory(str):
    """A user's null or test among the settings: its name for JSON, and the object itself for a repeat."""

    value: Any


def _reusable(labels: Any) -> Any:
    return list(labels) if isinstance(labels, Iterator) and not is_source(labels) else labels


def _setting(name: str, value: Any) -> Any:
    """An option's value in a form that JSON holds and `detect` takes again."""
    if isinstance(value, str | int | float):
        return value
    if name in ("null", "test"):
        named = _InMemory(f"<{registry.name_of(value)}>")
        named.value = value
        return named
    if is_source(value):
        return title(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if name == "coordinates":
        return {axis: values.tolist() for axis, values in value.items()}
    if name == "blocks" and hasattr(value, "items"):
        return {str(label): str(block) for label, block in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return [_setting(name, item) if isinstance(item, set | frozenset) and name == "blocks" else item for item in value]


def _checked(options: Options, kind: str) -> Options:
    """The options, checked against the registry and each other, with the null that they imply."""
    plan, test, null = registry.PLANS[kind], options.test, options.null
    if isinstance(test, str) or plan.uses:
        one_of(f"for a {plan.noun}, test", test, ["auto", *registry.tests_for(kind)])
    elif not (hasattr(test, "candidates") or callable(test)) or isinstance(test, type):
        raise InputError(f"test must be a name, a function of the data, or an object with candidates(); got {test!r}")
    if isinstance(null, str):
        if null != "auto" and not registry.nulls_for(kind):
            raise InputError(f"null (--null) does not apply to a {plan.noun}")
        one_of(f"for a {plan.noun}, null", null, ["auto", *registry.nulls_for(kind)])
    elif not (hasattr(null, "fit") or hasattr(null, "sample")) or isinstance(null, type):
        raise InputError(f"null must be a name, or an object with a fit or a sample method; got {null!r}")
    options.allow(registry.options_for(kind), f"a {plan.noun}")
    options.allow(registry.options_for(kind, test), f"a {plan.noun} with test {registry.name_of(test)}")
    for name in registry.nulls_for(kind):
        for option in registry.NULLS[name].options:
            if getattr(options, option) is not None:
                if null not in ("auto", name):
                    raise InputError(f"{option} (--{option}) belongs to the null {name}, and cannot go with another")
                null = name
    return replace(options, null=null)


def count_triangles(data: Any, *, jobs: int | None = None) -> int:
    """The exact number of triangles in a network, taken as simple and undirected.

    `data` is a `Graph`, or anything that `planted.read` takes. `jobs` is the number of threads, by default one a core.

    >>> import networkx
    >>> count_triangles(networkx.karate_club_graph())
    45
    """
    from planted.counting import triangles

    return triangles.count_triangles(as_network(data), Run.start(0, jobs=jobs).jobs)


def as_network(data: Any) -> Graph:
    graph = data if isinstance(data, Graph | Table) else load(data, ReadOptions(kind="graph", two_mode=False))
    if not isinstance(graph, Graph):
        raise InputError("triangles are counted in a one-mode network; a two-mode table has none")
    return graph
