"""Measure cells, each a model and a detector, drawing nothing twice."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any, NamedTuple

from planted.engine import Run
from planted.experiments.detectors import Scorer
from planted.experiments.fingerprint import fingerprint
from planted.experiments.journal import Journal
from planted.experiments.performance import Power, assess
from planted.experiments.replicates import Job, score


class Cell(NamedTuple):
    null: Any
    model: Any
    scorer: Scorer


def measure(cells: Sequence[Cell], draws: int, run: Run, journal: Journal, stage: str) -> Iterator[Power]:
    """Yield each cell's result, after making the draws that `journal` lacks.

    Cells with equal nulls share their null draws, and detectors on equal models share the samples.
    """
    keys, wanted = [], {}
    for cell in cells:
        for hypothesis, model in ("null", cell.null), ("planted", cell.model):
            source = f"{hypothesis} {fingerprint(model)}"
            keys.append(f"{source} {cell.scorer.name} {cell.scorer.known}")
            wanted[keys[-1]] = source, hypothesis, model, cell.scorer
    groups: dict[tuple[str, int], list[str]] = {}
    for key, (source, *_) in wanted.items():
        groups.setdefault((source, len(journal.outcomes(key))), []).append(key)
    jobs = []
    for (_, done), shared in groups.items():
        _, hypothesis, model, _ = wanted[shared[0]]
        jobs.append(Job(model, hypothesis, [wanted[key][3] for key in shared], range(done, draws)))
    keys_of = list(groups.values())
    with closing(score(jobs, run, stage)) as batches:
        for batch in batches:
            journal.add(keys_of[batch.job], batch.start, batch.outcomes)
    for cell, null, planted in zip(cells, keys[::2], keys[1::2], strict=True):
        yield assess(journal.outcomes(null), journal.outcomes(planted), run, cell.model, cell.scorer.name)
