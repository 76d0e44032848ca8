"""Workers on other machines: a Dask cluster, behind the same `Executor` interface as the local threads."""

import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import Any

from planted.engine.run import Run
from planted.errors import InputError
from planted.runtime import single_threaded_blas

_PATIENCE = 10
"""Seconds to wait for a scheduler to answer."""


@contextmanager
def on_cluster(run: Run, cluster: Any) -> Iterator[Run]:
    """Yield `run` with its replicates sent to a Dask `cluster`, if one is given.

    `cluster` is a scheduler's address, a cluster object or a client. The caller's own client is left open.
    """
    if cluster is None:
        yield run
        return
    with ExitStack() as stack:
        client = _connect(cluster, stack)
        threads = sum(client.nthreads().values())
        if not threads and run.progress:
            run.progress("waiting for a Dask worker", 0, 1)
        executor = stack.enter_context(_ClusterExecutor(client))
        yield replace(run, jobs=threads or run.jobs, executor=executor)


def _connect(cluster: Any, stack: ExitStack) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise InputError("a cluster needs Dask: install planted with its `dask` extra") from error
    if isinstance(cluster, Client):
        if cluster.status != "running":
            raise InputError(f"the Dask client must be running; it is {cluster.status}")
        return cluster
    # Given anything else, such as an empty address, Dask would start a cluster of its own.
    if not ((isinstance(cluster, str) and cluster) or hasattr(cluster, "scheduler_address")):
        raise InputError(f"cluster must be a Dask client, cluster or scheduler address; got {cluster!r}")
    try:
        return stack.enter_context(Client(cluster, timeout=_PATIENCE, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {cluster}: {error}") from error


class _ClusterExecutor(Executor):
    """Sends a function once, however many replicates use it, since it may hold a large graph.

    The function travels as a task and not as scattered data, so the scheduler can restore it if the worker
    that holds it dies.
    """

    def __init__(self, client: Any) -> None:
        self.client = client
        self.function: object = None
        self.sent: Any = None

    def submit(self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Future[Any]:
        from distributed.protocol import pickle

        from planted import __version__

        if function is not self.function:
            try:
                packed = pickle.dumps(function)
            except Exception as error:
                raise InputError(f"the work cannot be pickled for the cluster: {error}") from error
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self.function, self.sent = (
                    function,
                    self.client.submit(_unpack, packed, __version__, pure=False),
                )
        return _Task(self.client.submit(_call, self.sent, *arguments, pure=False, **keywords))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self.function = self.sent = None


class _Task(Future[Any]):
    """The two methods that `runtime.imap` uses. Dask's own adapter logs a traceback when one is cancelled."""

    def __init__(self, remote: Any) -> None:
        super().__init__()
        self.remote = remote

    def result(self, timeout: float | None = None) -> Any:
        return self.remote.result(timeout)

    def cancel(self) -> bool:
        self.remote.release()
        return super().cancel()


def _unpack(packed: bytes, release: str) -> Any:
    from distributed.protocol import pickle

    from planted import __version__

    if release != __version__:
        raise InputError(f"a Dask worker has planted {__version__}, but this machine has {release}")
    return pickle.loads(packed)


def _call(function: Callable[..., Any], /, *arguments: Any, **keywords: Any) -> Any:
    with single_threaded_blas():
        return function(*arguments, **keywords)
