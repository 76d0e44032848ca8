"""The papers' figures and tables, measured afresh. Each module has one `measure` and one `draw`."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from planted.engine import Progress, Run
from planted.errors import one_of
from planted.experiments.papers.study import Study, styled
from planted.io.atomic import check_output, replacing

FIGURES = (
    "phase-diagram",
    "dimension-transition",
    "tensor-thresholds",
    "eigenvalue-transition",
    "hidden-clique",
)

_UNDATED: dict[str, Any] = {"pdf": {"CreationDate": None}, "png": None}


def reproduce(
    folder: str | os.PathLike[str],
    figures: Iterable[str] = FIGURES,
    *,
    quick: bool = False,
    rng: Any = 0,
    jobs: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Write each figure into `folder` as PDF and PNG, with its numbers as CSV, and return the paths.

    The sweeps behind them are kept in its `sweeps` folder, so a second call resumes or only redraws.
    `quick` uses small models and few draws.
    """
    names = [one_of("a figure", name, FIGURES) for name in figures]
    run, folder = Run.start(rng, jobs=jobs, progress=progress), Path(folder)
    (folder / "sweeps").mkdir(parents=True, exist_ok=True)
    paths = {(name, end): folder / f"{name}.{end}" for name in names for end in ("csv", *_UNDATED)}
    for path in paths.values():
        check_output(path)
    for name in names:
        module = import_module(f"{__name__}.{name.replace('-', '_')}")
        table = module.measure(Study(name, folder / "sweeps", quick, run, cluster))
        with replacing(paths[name, "csv"]) as temporary:
            table.write_csv(temporary)
        with styled():
            figure = module.draw(table)
            for ending, metadata in _UNDATED.items():
                with replacing(paths[name, ending]) as temporary:
                    figure.savefig(temporary, dpi=200, metadata=metadata)
    return list(paths.values())
