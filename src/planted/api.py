"""`detect`: read the input, pick its plan, run it."""

from collections.abc import Iterator, Sequence
from dataclasses import fields, replace
from typing import Any

import numpy as np

from planted.data import Data, Graph, Table
from planted.engine import Options, Progress, Run
from planted.engine.cluster import on_cluster
from planted.errors import InputError
from planted.io.labels import block_numbers, group_rows
from planted.io.options import ReadOptions
from planted.io.reader import load
from planted.io.source import is_source, title
from planted.results import Result
from planted.runtime import single_threaded_blas

_READING = tuple(field.name for field in fields(ReadOptions))
_TESTING = tuple(field.name for field in fields(Options) if field.name not in ("blocks", "group", "covariates"))


def detect(
    data: Any,
    *,
    kind: str | None = None,
    null: str = "auto",
    blocks: Any = None,
    test: str = "auto",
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
    format: str | None = None,
    layout: str | None = None,
    columns: str | Sequence[str | int] | None = None,
    drop: str | Sequence[str | int] | None = None,
    weight: str | int | None = None,
    min_weight: float | None = None,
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
            (G(n, q), the geometry paper's null) or "blocks" (the degrees and the given `blocks`). Under
            "auto" the degrees decide the verdict.
        blocks: Known communities: a file of `vertex block` pairs, a mapping from label to block, a list
            of sets of labels, or one block for each vertex in the order of `planted.read(data).labels`.
        test: For a graph, "auto" (all that apply), "triangles" (the signed-triangle count alone), "scan"
            (the search for a geometric group), "dense" (the search for a dense one), "exact-scan" or
            "exact-dense" (the same over every set of `size` vertices). For a matrix or a tensor, "auto"
            or the name of one of its tests, such as "geometry".
        size: The size k of the hidden group, if it is known.
        group: A group to test, chosen without looking at these data: its labels, or a file of them.
        two_mode: Whether the first column lists rows (accounts) and the second columns (items). By
            default they do if they share no label.
        samples: The number of independent samples behind a correlation or covariance matrix.
        independent: The cells of a symmetric matrix are independent measurements, though they look like
            correlations, covariances or distances.
        variables: Which side of a matrix lists its variables, whose means and units are never signal:
            "columns" (the default), "rows", or "none" to remove the means of both sides.
        covariates: What to regress out of a matrix first, such as batch or age: numbers or categories with
            one row an observation, as a file, a data frame, a mapping or an array. Labels are matched.
        known_noise: Take the noise to be in the spectral paper's units, and skip all preparation.
        dimension: The dimension d of the hidden geometry. With `size`, `density` and `inside` it makes
            up the geometry paper's model, and giving them switches on the paper's own thresholds.
        density: The edge probability q of the null; by default it is estimated.
        inside: The edge probability p inside the group.
        beta: The strength of the spike, in the spectral paper's units.
        max_groups: The most groups or components to report.
        format, layout, columns, drop, weight, min_weight, vertices, header, row_labels, skip, separator,
            decimal, encoding, sheet, variable: How to read `data`; see `planted.read`.
        alpha: The level: the largest chance of a finding in data that have no structure.
        resamples: The most null draws for one p-value; by default it suits the size of the data.
        rng: A seed or a NumPy generator. One seed gives one answer, whatever the number of workers.
            Without one, the result records the seed that was drawn.
        jobs: The number of threads; by default one a core.
        cluster: A Dask client, or a scheduler's address, to run the null draws on.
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
    given = dict(locals())
    run = Run.start(rng, alpha=alpha, resamples=resamples, jobs=jobs, progress=progress)
    reading = ReadOptions(**{name: given[name] for name in _READING})
    options = Options(**{name: given[name] for name in _TESTING})
    if sum(isinstance(source, str) and source == "-" for source in (data, blocks, group, vertices, covariates)) > 1:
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
    with single_threaded_blas(), on_cluster(run, cluster) as run:
        result = _follow_plan(loaded, options, run)
    chosen = [*reading.given(), *options.given(), *["resamples"] * (resamples is not None)]
    settings = {name: _setting(name, given[name]) for name in chosen if name != "jobs"}
    return replace(
        result,
        input={**result.input, "source": loaded.reading.source},
        notes=[*loaded.reading.notes, *result.notes],
        settings={**settings, "alpha": run.alpha, "rng": run.seed},
        data=loaded,
    )


def _reusable(labels: Any) -> Any:
    return list(labels) if isinstance(labels, Iterator) and not is_source(labels) else labels


def _setting(name: str, value: Any) -> Any:
    """An option's value in a form that JSON holds and `detect` takes again."""
    if isinstance(value, str | int | float):
        return value
    if is_source(value):
        return title(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if name == "blocks" and hasattr(value, "items"):
        return {str(label): str(block) for label, block in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    return [_setting(name, item) if isinstance(item, set | frozenset) and name == "blocks" else item for item in value]


def _follow_plan(data: Data, options: Options, run: Run) -> Result:
    # Each plan is imported when it is needed, since importing one loads its kernels.
    if isinstance(data, Graph):
        from planted.graphs.plan import detect_in_graph

        return detect_in_graph(data, options, run)
    if isinstance(data, Table):
        from planted.graphs.two_mode import detect_in_table

        return detect_in_table(data, options, run)
    from planted.arrays.plan import detect_in_array

    return detect_in_array(data, options, run)
