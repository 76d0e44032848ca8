"""Workers on other machines."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from planted.engine.run import Run


@contextmanager
def on_cluster(run: Run, cluster: Any) -> Iterator[Run]:
    """Yield `run` with its replicates sent to a Dask `cluster` (an address or a client), if one is given."""
    if cluster is not None:
        raise NotImplementedError
    yield run
