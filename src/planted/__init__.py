"""Find hidden structure in networks, matrices and tensors.

Public names load on first use, so importing the package costs almost nothing.
"""

from typing import TYPE_CHECKING

from planted.lazy import exports

if TYPE_CHECKING:
    from planted import models as models
    from planted import theory as theory
    from planted.api import detect as detect
    from planted.data import Array as Array
    from planted.data import Graph as Graph
    from planted.data import Table as Table
    from planted.errors import InputError as InputError
    from planted.experiments import power as power
    from planted.experiments import sweep as sweep
    from planted.io import read as read
    from planted.results import Result as Result

__version__ = "0.1.0"

_EXPORTS = {
    "api": ["detect"],
    "data": ["Array", "Graph", "Table"],
    "errors": ["InputError"],
    "experiments": ["power", "sweep"],
    "io": ["read"],
    "models": [],
    "results": ["Result"],
    "theory": [],
}
__getattr__, __dir__, __all__ = exports(__name__, _EXPORTS)
