"""Two-mode tables that hold nothing, for `python benchmarks/calibration.py two_mode`."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from common import DATA, Setting

import planted
from planted.graphs.swaps import Swaps
from planted.models import RandomTable
from planted.models.tables import sides

EMAIL, CITATIONS = "email-Eu-core.txt.gz", "cit-HepTh.txt.gz"


@cache
def real_table(name):
    return planted.read(DATA / "networks" / name, two_mode=True)


def _shuffled(name, rng):
    table = real_table(name)
    return replace(table, graph=Swaps(table.graph, sides(table), 20, rng).draw(rng))


def _sample(model, rng):
    return model.sample(rng=rng).data


def settings():
    """Every null setting, cheapest first. The last takes several seconds a draw."""
    models = [RandomTable(20, 15, 0.3), RandomTable(100, 80, 0.5), RandomTable(1000, 30, 0.05)]
    found = [Setting(repr(model), partial(_sample, model), {}) for model in models]
    found += [Setting(f"{models[1]}, null=density", partial(_sample, models[1]), {"null": "density"})]
    found += [Setting(f"shuffles of {EMAIL}, 40 named rows", partial(_shuffled, EMAIL), {"group": _named()})]
    return found + [Setting(f"{name} shuffled", partial(_shuffled, name), {}) for name in (EMAIL, CITATIONS)]


def _named():
    return real_table(EMAIL).names(0, np.arange(0, 400, 10))
