"""The one step that describes a set whose members are settled: is it a geometry, and of what dimension?"""

import numpy as np

from planted.counting.residual import Indices
from planted.data import Table
from planted.nulls.fitted import Fitted
from planted.shapes.describe import Description, describe


def kind_of(null: Fitted, members: Indices, rng: np.random.Generator, jobs: int = 1) -> Description:
    """The comparison of descriptions for the pairs among the sorted `members`."""
    inside = null.observed.subgraph(members)
    if isinstance(null.data, Table):
        return describe(Table(inside, int(np.searchsorted(members, null.data.rows))), rng, jobs=jobs)
    return describe(inside, rng, jobs=jobs)
