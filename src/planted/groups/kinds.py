"""The one step that describes a set whose members are settled: is it a geometry, and of what dimension?"""

import numpy as np

from planted.counting.residual import Indices
from planted.data import Table
from planted.nulls.fitted import Fitted
from planted.shapes import network_sphere, table_sphere
from planted.shapes.positions import Sphere


def kind_of(null: Fitted, members: Indices, rng: np.random.Generator, error_rate: float | None) -> Sphere | None:
    """The set's geometry, or None. `error_rate` is the share of wrong members, and None if they were given."""
    if isinstance(null.data, Table):
        rows, columns = np.split(members, [np.searchsorted(members, null.data.rows)])
        return table_sphere.fit_sphere(null.residual(), rows, columns, rng)
    return network_sphere.fit_sphere(null.observed, null.probabilities, members, error_rate, rng)
