"""Progress and notes, which go to stderr so that stdout holds results alone."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING

from planted.text import printable

if TYPE_CHECKING:
    import rich.progress

    from planted.engine import Progress

_LOG_EVERY = 15.0
"""Seconds between lines of progress when stderr is not a terminal."""

_bars: list["rich.progress.Progress"] = []


def note(text: str) -> None:
    """Write one line to stderr, above the progress bar if there is one."""
    # While a bar is shown, Rich stands in for `sys.stderr` and prints what it gets as plain text.
    sys.stderr.write(printable(text) + "\n")
    sys.stderr.flush()


@cache
def announce_compiling() -> None:
    """Explain the wait if a kernel has to be compiled. This loads Numba; `progress_bar` calls it too."""
    from planted.runtime import on_first_compile

    on_first_compile(lambda: note("Compiling for this machine. Later runs reuse the result and start faster."))


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """Yield a callback that draws a bar on a terminal, and elsewhere logs a line now and then."""
    announce_compiling()
    if not sys.stderr.isatty():
        yield _logger()
        return
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TextColumn("{task.fields[count]}", markup=False),
        progress.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    task = bar.add_task("working", total=None, count="")

    def show(stage: str, done: int, total: int) -> None:
        # One step is held back: a finished task would stop its clock, and another stage may follow.
        bar.update(task, description=stage, completed=done, total=total + 1, count=f"{done:,}/{total:,}")

    _bars.append(bar)
    try:
        with bar:
            yield show
    finally:
        _bars.remove(bar)


def clear_progress() -> None:
    """Take down any bar and give the cursor back. Safe from any thread."""
    for bar in list(_bars):
        bar.stop()


def _logger() -> Callable[[str, int, int], None]:
    last = time.monotonic()

    def log(stage: str, done: int, total: int) -> None:
        nonlocal last
        if time.monotonic() - last >= _LOG_EVERY:
            last = time.monotonic()
            note(f"{stage}: {done:,} of at most {total:,}")

    return log
