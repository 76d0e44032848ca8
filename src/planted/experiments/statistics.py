"""The statistics that `power` takes by name. Each is larger for more evidence, and is in the papers' units."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.counting.triangles import signed_triangles
from planted.data import Graph
from planted.engine.protocols import Finding
from planted.errors import InputError
from planted.experiments.replicates import Draw
from planted.models import GOE, HiddenClique, SpikedGOE
from planted.models.spiked import side

Floats = NDArray[np.float64]

_STRONGEST_TUNING = 0.95
_STEPS = 30


def told(statistic: Callable[..., Any], null: Any, model: Any) -> dict[str, Any]:
    """What a statistic knows of the two hypotheses: its parameters after the draw, which go by their names."""
    names = inspect.signature(statistic).parameters
    if "q" in names:
        return {"q": getattr(null, "q", None)}
    if "beta" in names:
        if not hasattr(model, "beta"):
            raise InputError("this detector needs a model with a strength beta, which it is told")
        return {"beta": model.beta or 1.0}
    if "shift" in names:
        if not (hasattr(model, "k") and hasattr(model, "shift")):
            raise InputError("message-passing needs a model with a raised block, whose k and shift it is told")
        return {"rows": model.k, "columns": getattr(model, "width", model.k), "shift": model.shift}
    return {}


def default_for(null: Any) -> str:
    """The papers' test for the kind of data that `null` gives."""
    if hasattr(null, "detector"):
        return str(null.detector)
    if hasattr(null, "spectrum"):
        return "top-eigenvalue"
    data = Draw(null, 0, "null", 0).sample.data
    if isinstance(data, Graph):
        return "triangles"
    if not isinstance(data, np.ndarray):
        return "detect"
    return "top-eigenvalue" if _is_symmetric(data) else "top-vectors"


def _is_symmetric(data: Any) -> bool:
    return isinstance(data, np.ndarray) and data.ndim == 2 and np.array_equal(data, data.T)


def _graph(draw: Draw) -> Graph:
    data = draw.sample.data
    if _is_symmetric(data) and np.isin(data, (0, 1)).all():
        return Graph.from_matrix(data != 0)
    if not isinstance(data, Graph):
        raise InputError("this detector needs a model that gives graphs")
    return data


def _symmetric(draw: Draw) -> Floats:
    """A symmetric matrix as it is, and a graph centred and scaled so that its noise fills [-2, 2]."""
    data = draw.sample.data
    if isinstance(data, Graph):
        q = data.density
        centred: Floats = (data.to_numpy() - q) / np.sqrt(data.n * q * (1 - q) or 1)
        np.fill_diagonal(centred, 0)
        return centred
    if not _is_symmetric(data):
        raise InputError("this detector needs a model that gives symmetric matrices or graphs")
    return np.asarray(data, dtype=np.float64)


def _single_spike(model: Any) -> SpikedGOE | None:
    """The spiked GOE model with the same law of eigenvalues, which can be drawn without forming a matrix."""
    if type(model) in (GOE, SpikedGOE, HiddenClique) and not getattr(model, "others", ()):
        return SpikedGOE(model.n, getattr(model, "beta", 0.0))
    return None


def triangles(draw: Draw, q: float | None) -> float:
    graph = _graph(draw)
    return signed_triangles(graph, graph.density if q is None else q)


def edges(draw: Draw) -> float:
    return _graph(draw).m


def largest_degree(draw: Draw) -> float:
    return float(_graph(draw).degrees.max())


def top_eigenvalue(draw: Draw) -> float:
    if spiked := _single_spike(draw.model):
        return float(spiked.spectrum(1, rng=draw.stream("data"))[0])
    return float(np.linalg.eigvalsh(_symmetric(draw))[-1])


def top_eigenvector(draw: Draw) -> Finding:
    from planted.lowrank.spectral import extreme_pairs

    matrix = _symmetric(draw)
    (value,), vectors = extreme_pairs(matrix, 1)
    if value < 0:  # The lowest eigenvalue is the largest in size, so shift it to zero.
        vectors = extreme_pairs(matrix - value * np.eye(len(matrix)), 1)[1]
    return Finding(float(vectors[:, 0] @ matrix @ vectors[:, 0]), factors=[vectors[:, 0]])


def _spectrum(draw: Draw) -> Floats:
    if spiked := _single_spike(draw.model):
        return spiked.spectrum(rng=draw.stream("data"))
    return np.asarray(np.linalg.eigvalsh(_symmetric(draw)), dtype=np.float64)


def spectral_likelihood(draw: Draw, beta: float) -> float:
    from planted.theory.spike_likelihood import spectrum_log_likelihood_ratio

    return spectrum_log_likelihood_ratio(np.sign(beta) * draw.shared(_spectrum), abs(beta))


def log_det(draw: Draw, beta: float) -> float:
    from planted.searches.below_threshold import log_determinant

    return log_determinant(np.sign(beta) * _symmetric(draw), min(abs(beta), _STRONGEST_TUNING))


def trace(draw: Draw) -> float:
    return float(np.trace(_symmetric(draw)))


def _array(draw: Draw) -> Floats:
    data = draw.sample.data
    if not (isinstance(data, np.ndarray) and data.ndim > 1):
        raise InputError("this detector needs a model that gives matrices or tensors")
    return np.asarray(data, dtype=np.float64)


def top_vectors(draw: Draw) -> Finding:
    """The largest singular value and its vectors. A tensor is unfolded along its shortest mode."""
    from planted.lowrank.rank_one import unfolding
    from planted.lowrank.spectral import leading_factors

    array = _array(draw)
    if array.ndim > 2:
        (value,), vectors = unfolding(array)
        factors: list[Any] = [None] * int(np.argmin(array.shape))
        return Finding(float(value), factors=[*factors, vectors[:, 0]])
    left, right = (vectors[:, 0] for vectors in leading_factors(array, _is_symmetric(array), 1))
    return Finding(abs(float(left @ array @ right)), factors=[left, right])


def tensor_power(draw: Draw) -> Finding:
    from planted.lowrank.rank_one import rank_one

    value, vectors = rank_one(_array(draw), symmetric=getattr(draw.model, "symmetric", False))
    return Finding(value, factors=vectors)


def message_passing(draw: Draw, rows: int, columns: int, shift: float) -> Finding:
    """The sum over the block of the given size that message passing rates highest."""
    from planted.searches.submatrix_beliefs import Guesses, pass_messages

    array = _array(draw)
    if array.ndim > 2:
        raise InputError("this detector needs a model that gives matrices")
    symmetric, matrix = _is_symmetric(array), array.astype(np.float32)
    matrix *= np.copysign(side(array.shape) ** 0.5, shift)
    if symmetric:
        np.fill_diagonal(matrix, 0)
    guess = Guesses(np.array([rows]), np.array([columns]), np.array([abs(shift)]))
    members = np.argsort(-pass_messages(matrix, guess, symmetric, _STEPS)[0][:, 0])[:rows]
    across = np.argsort(-matrix[members].sum(axis=0))[:columns]
    members = across if symmetric else members
    return Finding(float(matrix[np.ix_(members, across)].sum(dtype=np.float64)), members, across)
