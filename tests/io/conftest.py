import numpy as np
import pytest

from planted import Graph, Table, read


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Save text or bytes under a name, and read the file."""
    folder = tmp_path_factory.mktemp("inputs")

    def load(content, name="input.txt", **options):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(path, **options)

    return load


@pytest.fixture(scope="session")
def contents():
    """What a network holds, by label: its vertices and its edges, or its rows, columns and pairs."""

    def contents(data):
        if isinstance(data, Table):
            rows = list(map(str, data.names(0, range(data.rows))))
            columns = list(map(str, data.names(1, range(data.columns))))
            pairs = {(rows[i], columns[j]) for i, j in zip(*data.to_scipy().nonzero(), strict=True)}
            return set(rows), set(columns), pairs
        assert isinstance(data, Graph)
        names = list(map(str, data.names(range(data.n))))
        assert len(set(names)) == data.n
        return set(names), {frozenset((names[i], names[j])) for i, j in np.argwhere(data.to_numpy())}

    return contents
