"""The JIT decorator and the thread pool.

Kernels are serial and release the GIL. One pool runs either the ranges of one large job or many
replicates; work started from inside the pool runs in place, so nesting cannot deadlock.
"""

import hashlib
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from threadpoolctl import ThreadpoolController

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")
R = TypeVar("R")

_GROUPS = Path("/sys/fs/cgroup")
_OWN_GROUPS = Path("/proc/self/cgroup")


@cache
def _source_hash(package: Path = Path(__file__).parent) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in sorted(package.rglob("*.py")))).hexdigest()


class _Cache(FunctionCache):  # type: ignore[misc]
    """Numba's disk cache, except that a damaged entry or a failed write costs a compilation and not the run.

    Numba watches only a kernel's own file, and would keep the old code of what it calls in other files.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = (self._cache_file._source_stamp, _source_hash())

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except Exception:  # Unpickling damaged bytes can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(Exception):
            super().save_overload(*entry)


def _compile(function: F, **options: Any) -> F:
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    if compiled is not function and not os.environ.get("PLANTED_NO_CACHE"):
        with suppress(RuntimeError):  # Numba found no writable folder.
            compiled._cache = _Cache(function)
    return cast(F, compiled)


def kernel(function: F) -> F:
    """Compile `function` on first call: serial, without the GIL, cached on disk."""
    return _compile(function)


def summing_kernel(function: F) -> F:
    """A `kernel` whose float sums may be reordered, so that they vectorise. NaN checks still hold."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


class _Announcer(event.Listener):  # type: ignore[misc]
    def __init__(self, announce: Callable[[], None]) -> None:
        self.announce = cache(announce)

    def on_start(self, _: object) -> None:
        self.announce()

    def on_end(self, _: object) -> None:
        """Nothing to do: only the first start is announced."""


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once if a kernel has to be compiled because the cache does not hold it."""
    event.register("numba:compile", _Announcer(announce))


def _group_limits(controller: str, *names: str) -> Iterator[list[int]]:
    """The numbers in these files, for each control group that holds this process and sets such a limit."""
    try:
        memberships = [line.split(":", 2) for line in _OWN_GROUPS.read_text().splitlines()]
    except OSError:  # Only Linux has control groups.
        return
    for _, controllers, group in memberships:
        if controller in controllers.split(","):
            own = Path(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # No limit is an absent file, or "max".
                    words = " ".join((_GROUPS / controller / folder / name).read_text() for name in names).split()
                    if min(numbers := list(map(int, words))) > 0:
                        yield numbers


@cache
def cores() -> int:
    """The cores that this process may use, honouring affinity and a container's quota."""
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [*_group_limits("", "cpu.max"), *_group_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([visible, *(math.ceil(quota / period) for quota, period in quotas)])


@cache
def memory() -> float:
    """The bytes that this process may use: the machine's, or a container's limit if that is less."""
    machine = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf
    limits = [*_group_limits("", "memory.max"), *_group_limits("memory", "memory.limit_in_bytes")]
    return min([machine, *(limit for (limit,) in limits)])


class _Thread(threading.local):
    abandoned: threading.Event | None = None
    """In the pool's workers: set once nobody waits for the task at hand."""


_thread = _Thread()


def _until(abandoned: threading.Event, function: Callable[[T], R], item: T) -> R:
    _thread.abandoned = abandoned
    return function(item)


def checkpoint() -> None:
    """End a worker's task if it was abandoned. Long tasks call this between kernels."""
    if _thread.abandoned is not None and _thread.abandoned.is_set():
        raise CancelledError


@cache
def _pool(jobs: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(jobs, "planted")


def imap(
    function: Callable[[T], R], items: Iterable[T], jobs: int, executor: Executor | None = None
) -> Generator[R, None, None]:
    """Yield `function(item)` in order, with a few items a worker in flight.

    Closing the generator, or an interrupt, cancels what has not started and waits for nothing. What has started
    in this process ends at its next `checkpoint`.
    """
    abandoned = threading.Event()
    if executor is None:
        if jobs == 1 or _thread.abandoned is not None:
            yield from map(function, items)
            return
        executor, function = _pool(jobs), partial(_until, abandoned, function)
    waiting = iter(items)
    flight: deque[Future[R]] = deque(executor.submit(function, item) for item in islice(waiting, 2 * jobs))
    try:
        while flight:
            value = flight[0].result()
            flight.popleft()
            flight.extend(executor.submit(function, item) for item in islice(waiting, 1))
            yield value
    finally:
        abandoned.set()
        for future in flight:
            future.cancel()


def in_parts(function: Callable[[int, int], R], work: float, jobs: int) -> list[R]:
    """Split a job of about `work` nanoseconds into short parts and return each `function(part, parts)`."""
    parts = max(jobs if work > 2e5 else 1, jobs * int(work / 2e7 / jobs))
    return list(imap(lambda part: function(part, parts), range(parts), jobs if parts > 1 else 1))


class _BlasCap:
    """Counts the callers that want one BLAS thread, since the setting is shared by the whole process."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.holders = 0
        self.limiter: Any = None


_cap = _BlasCap()


@cache
def _blas() -> Any:
    import scipy.linalg  # noqa: F401  SciPy ships its own BLAS, which must be loaded to be found.

    return ThreadpoolController()


@contextmanager
def single_threaded_blas() -> Iterator[None]:
    """Cap BLAS at one thread: the pool owns the cores, and rounding must not depend on their number."""
    with _cap.lock:
        if _cap.holders == 0:
            _cap.limiter = _blas().limit(limits=1, user_api="blas")
        _cap.holders += 1
    try:
        yield
    finally:
        with _cap.lock:
            _cap.holders -= 1
            if _cap.holders == 0:
                _cap.limiter.restore_original_limits()


def _forget_threads() -> None:
    _pool.cache_clear()
    _cap.lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_forget_threads)
