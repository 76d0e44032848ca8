"""The one step that describes a set whose members are settled: is it a geometry, and of what dimension?"""

import numpy as np

from planted.counting.residual import Indices
from planted.data import Table
from planted.nulls.fitted import Fitted
from planted.shapes.describe import Description, describe
from planted.shapes.rates import fit_rates


def kind_of(null: Fitted, members: Indices, rng: np.random.Generator, jobs: int = 1) -> Description:
    """The comparison of descriptions for the pairs among the sorted `members`."""
    inside = null.observed.subgraph(members)
    if isinstance(null.data, Table):
        return describe(Table(inside, int(np.searchsorted(members, null.data.rows))), rng, jobs=jobs)
    return describe(inside, rng, jobs=jobs)


def cuts_across(null: Fitted, members: Indices, shape: Description) -> bool:
    """Whether most of a geometry's evidence is not that of the null's blocks. Real communities have soft borders, which
    a geometry fits better than blocks do, but that is no second structure."""
    assert null.blocks is not None
    members = members[null.observed.subgraph(members).degrees > 0]
    inside, blocks = null.observed.subgraph(members), np.unique(null.blocks[members], return_inverse=True)[1]
    from_blocks = fit_rates(inside, 0, blocks).marginal - fit_rates(inside, 0).marginal
    return 2 * from_blocks / inside.m < shape.evidence["geometry"] / shape.edges
