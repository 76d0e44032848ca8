"""Spare interpreters, to which the pool's threads hand batches that would otherwise queue for the GIL.

A fast draw is dozens of short NumPy calls, so threads alone barely speed it up. Spares start in the
background and take work only once they are warm, so nothing waits for them, and whatever one fails to do is
done here. They are plain pipes and not a `multiprocessing` pool: that needs no guard around the user's
script, and a spare ends with its parent, even a killed one.

Only the library's own code may go to a spare, since the user's can depend on this process's state.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from planted.runtime import single_threaded_blas

R = TypeVar("R")

_LINGER = 30.0
"""Seconds for which an idle spare is kept for the next experiment."""

_FAILURES = OSError, EOFError, pickle.PickleError

_spares: list["_Spare"] = []


def start(count: int, warm_up: Callable[[], object]) -> None:
    """Bring the spares up to `count`. Each runs `warm_up` before it takes work."""
    for _ in range(count - len(_spares)):
        _spares.append(_Spare())
        threading.Thread(target=_spares[-1].live, args=(warm_up,), daemon=True).start()


def lend(work: Callable[[], R]) -> R:
    """Do `work` on an idle spare if there is one, and otherwise here."""
    for spare in _spares.copy():
        if spare.busy.acquire(blocking=False):
            try:
                result: R = spare.ask(work)
                return result
            except _FAILURES:
                spare.kill()
            finally:
                spare.busy.release()
    return work()


class _Spare:
    def __init__(self) -> None:
        self.busy = threading.Lock()
        self.busy.acquire()
        self.used = 0.0
        self.process: Any = None

    def live(self, warm_up: Callable[[], object]) -> None:
        """A spare that fails to start stays listed and busy, so it is not tried again."""
        command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        pipes: dict[str, Any] = {
            "stdin": subprocess.PIPE,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.DEVNULL,
        }
        with suppress(*_FAILURES), subprocess.Popen(command, env=environment, **pipes) as self.process:
            self.ask(warm_up)
            self.busy.release()
            while time.monotonic() - self.used < _LINGER or not self.busy.acquire(blocking=False):
                time.sleep(_LINGER / 10)
            if self in _spares:
                _spares.remove(self)

    def ask(self, work: Callable[[], object]) -> Any:
        if self.process.poll() is not None:
            raise EOFError
        self.process.stdin.write(pickle.dumps(work))
        self.process.stdin.flush()
        result = pickle.load(self.process.stdout)
        self.used = time.monotonic()
        return result

    def kill(self) -> None:
        if self.process:
            self.process.kill()


def _serve() -> None:
    """Any error, or the end of the input, ends the spare."""
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    with single_threaded_blas():
        while True:
            pickle.dump(pickle.load(sys.stdin.buffer)(), answers)
            answers.flush()


@atexit.register
def _kill_all() -> None:
    for spare in _spares.copy():
        spare.kill()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_spares.clear)
