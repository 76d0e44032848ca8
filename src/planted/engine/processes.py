"""Spare interpreters, to which the pool's threads hand batches that would otherwise queue for the GIL.

A fast draw is dozens of short NumPy calls, so threads alone barely speed it up. Each spare is one worker of joblib's
process pool, which needs no guard around the user's script. It starts in the background and takes work only once it
is warm, so nothing waits for it, and whatever it fails to do is done here.

Only the library's own code may go to a spare, since the user's can depend on this process's state.
"""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, TypeVar

from planted.runtime import single_threaded_blas

R = TypeVar("R")

_LINGER = 30.0
"""Seconds for which an idle spare is kept for the next experiment."""

_spares: list[Any] = []
_idle: deque[tuple[Any, float]] = deque()


def start(count: int, warm_up: Callable[[], object]) -> None:
    """Bring the spares up to `count`. Each runs `warm_up` first. One that fails stays listed, so it is not retried."""
    from joblib.externals.loky import ProcessPoolExecutor

    ignore_ctrl_c = {"initializer": signal.signal, "initargs": (signal.SIGINT, signal.SIG_IGN)}
    for _ in range(count - len(_spares)):
        spare = ProcessPoolExecutor(1, timeout=_LINGER, env={"OPENBLAS_NUM_THREADS": "1"}, **ignore_ctrl_c)
        _spares.append(spare)
        with suppress(OSError, AssertionError):  # A daemon, such as a Dask worker, may have no children.
            spare.submit(_warm, warm_up, os.getpid()).add_done_callback(partial(_release, spare))


def _release(spare: Any, done: Future[Any]) -> None:
    if done.exception() is None:
        _idle.append((spare, time.monotonic()))


def lend(work: Callable[[], R]) -> R:
    """Do `work` on an idle spare if there is one, and otherwise here."""
    with suppress(IndexError, RuntimeError):  # No spare is idle, or its process has died.
        spare, since = _idle.pop()
        if time.monotonic() - since < _LINGER:
            done: Future[R] = spare.submit(_on_one_thread, work)
            _release(spare, done)
            return done.result()
        _spares.remove(spare)
    return work()


def _warm(warm_up: Callable[[], object], parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(0)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _on_one_thread(warm_up)


def _on_one_thread(work: Callable[[], R]) -> R:
    with single_threaded_blas():
        return work()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spares.clear)
    os.register_at_fork(after_in_child=_idle.clear)
