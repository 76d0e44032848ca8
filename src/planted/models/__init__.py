"""Samplers that return data together with the truth.

`MODELS` maps a name to each model that the command line can build. To add a model, import it here.
"""

from dataclasses import fields, is_dataclass
from types import NoneType
from typing import Any, get_args

from planted.models.background import BlockModel as BlockModel, HiddenGeometry as HiddenGeometry
from planted.models.base import Model as Model, Sample as Sample, Truth as Truth
from planted.models.events import HiddenCoaction as HiddenCoaction, PlantedCoaction as PlantedCoaction
from planted.models.graphs import (
    ErdosRenyi as ErdosRenyi,
    Geometric as Geometric,
    PlantedClique as PlantedClique,
    PlantedDense as PlantedDense,
    PlantedGeometry as PlantedGeometry,
)
from planted.models.latent import (
    HiddenLatentGeometry as HiddenLatentGeometry,
    LatentGeometry as LatentGeometry,
    PlantedLatentGeometry as PlantedLatentGeometry,
)
from planted.models.spiked import (
    GOE as GOE,
    AsymmetricTensor as AsymmetricTensor,
    SpikedGOE as SpikedGOE,
    SpikedMatrix as SpikedMatrix,
    SpikedTensor as SpikedTensor,
)
from planted.models.submatrix import (
    GeneralHiddenClique as GeneralHiddenClique,
    HiddenClique as HiddenClique,
    PlantedSubmatrix as PlantedSubmatrix,
    PlantedWishart as PlantedWishart,
)
from planted.models.table_background import HiddenRing as HiddenRing, HiddenTableGeometry as HiddenTableGeometry
from planted.models.tables import PlantedRing as PlantedRing, RandomTable as RandomTable, TableGeometry as TableGeometry
from planted.models.ties import (
    PlantedArcs as PlantedArcs,
    PlantedFactions as PlantedFactions,
    PlantedWeights as PlantedWeights,
)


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
