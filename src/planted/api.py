"""`detect`: read the input, pick its plan, run it."""

from dataclasses import replace
from typing import Any

from planted import io
from planted.data import Data, Graph, Table
from planted.engine import Options, Progress, Run
from planted.engine.cluster import on_cluster
from planted.results import Result
from planted.runtime import single_threaded_blas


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
    known_noise: bool = False,
    dimension: int | None = None,
    density: float | None = None,
    inside: float | None = None,
    beta: float | None = None,
    max_groups: int | None = None,
    alpha: float = 0.05,
    resamples: int | None = None,
    rng: Any = None,
    jobs: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> Result:
    """Test a network, table, matrix or tensor for hidden structure, and say who is in it."""
    run = Run.start(rng, alpha=alpha, resamples=resamples, jobs=jobs, progress=progress)
    loaded: Data = data if isinstance(data, Data) else io.read(data, kind=kind, two_mode=two_mode)
    options = Options(
        null=null,
        test=test,
        blocks=blocks,
        group=group,
        size=size,
        dimension=dimension,
        density=density,
        inside=inside,
        samples=samples,
        known_noise=known_noise,
        beta=beta,
        max_groups=max_groups,
    )
    with single_threaded_blas(), on_cluster(run, cluster) as run:
        result = _follow_plan(loaded, options, run)
    return replace(result, notes=[*loaded.reading.notes, *result.notes], data=loaded)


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
