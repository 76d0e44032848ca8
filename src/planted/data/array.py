"""A matrix or a tensor."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.data.reading import Labels, Reading, names


@dataclass(frozen=True, eq=False)
class Array:
    """Real numbers of order 2 or more, C-ordered. NaN marks a missing cell; no cell is infinite.

    `labels` holds one entry a mode, or nothing. `values` may be the caller's own array: never write to it.
    """

    values: NDArray[np.float64]
    labels: tuple[Labels, ...] = ()
    reading: Reading = field(default_factory=Reading)

    def names(self, mode: int, indices: Any) -> list[Any]:
        """The user's labels for `indices` along `mode`."""
        return names(self.labels[mode] if self.labels else None, indices)
