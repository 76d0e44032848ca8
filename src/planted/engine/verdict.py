"""From a plan's findings to its result."""

from typing import Any

from planted.engine.run import Run
from planted.results import Result, Test

MORE_GROUPS = "There may be more groups than are listed; max_groups (--max-groups) sets the limit."


def conclude(run: Run, null: str, tests: list[Test], **fields: Any) -> Result:
    """The verdict of the tests against `null`. Each has already paid for the others, so the least p-value stands."""
    pvalue = min((test.pvalue for test in tests if test.null == null), default=1.0)
    return Result(
        detected=pvalue <= run.alpha, pvalue=pvalue, alpha=run.alpha, null=null, seed=run.seed, tests=tests, **fields
    )
