"""Samplers that return data together with the truth.

`MODELS` maps a name to each model that the command line can build. To add a model, import it here.
"""

from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, get_args

from planted.models.background import BlockModel as BlockModel
from planted.models.background import HiddenGeometry as HiddenGeometry
from planted.models.base import Model as Model
from planted.models.base import Sample as Sample
from planted.models.base import Truth as Truth
from planted.models.graphs import ErdosRenyi as ErdosRenyi
from planted.models.graphs import Geometric as Geometric
from planted.models.graphs import PlantedClique as PlantedClique
from planted.models.graphs import PlantedDense as PlantedDense
from planted.models.graphs import PlantedGeometry as PlantedGeometry
from planted.models.spiked import GOE as GOE
from planted.models.spiked import AsymmetricTensor as AsymmetricTensor
from planted.models.spiked import SpikedGOE as SpikedGOE
from planted.models.spiked import SpikedMatrix as SpikedMatrix
from planted.models.spiked import SpikedTensor as SpikedTensor
from planted.models.submatrix import GeneralHiddenClique as GeneralHiddenClique
from planted.models.submatrix import HiddenClique as HiddenClique
from planted.models.submatrix import PlantedSubmatrix as PlantedSubmatrix
from planted.models.submatrix import PlantedWishart as PlantedWishart
from planted.models.table_background import HiddenRing as HiddenRing
from planted.models.table_background import HiddenTableGeometry as HiddenTableGeometry
from planted.models.tables import PlantedRing as PlantedRing
from planted.models.tables import RandomTable as RandomTable
from planted.models.tables import TableGeometry as TableGeometry


def _is_plain(kind: Any) -> bool:
    """Whether a field's type is made of numbers alone, so that it can be typed on a command line."""
    parts = get_args(kind)
    return all(map(_is_plain, parts)) if parts else kind in (int, float, bool, NoneType, ...)


MODELS: dict[str, type[Model[Any]]] = {
    model.name: model
    for model in list(globals().values())
    if isinstance(model, type) and issubclass(model, Model) and is_dataclass(model)
    if all(_is_plain(field.type) for field in fields(model))
}
