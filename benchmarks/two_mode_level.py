"""Two-mode tables that hold nothing, for `calibration.py`."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
from common import DATA, Setting, sampled

import planted
from planted.models import RandomTable
from planted.nulls._swaps import Swaps

EMAIL, CITATIONS = "email-Eu-core.txt.gz", "cit-HepTh.txt.gz"


@cache
def real_table(name):
    return planted.read(DATA / "networks" / name, two_mode=True)


def _shuffled(name, rng):
    table = real_table(name)
    return replace(table, graph=Swaps(table.graph, table.sides, 20, rng).draw(rng))


def _random(rows, columns, q, **options):
    name = ", ".join([f"{rows} x {columns}, density {q}", *(f"{key}={value}" for key, value in options.items())])
    return Setting(name, partial(sampled, RandomTable(rows, columns, q)), {"max_groups": 0, **options})


def settings():
    """Every null setting, cheapest first."""
    found = [_random(20, 15, 0.3), _random(40, 30, 0.2, null="density"), _random(1000, 30, 0.05), _random(100, 80, 0.5)]
    if DATA.is_dir():
        shuffles, named = partial(_shuffled, EMAIL), real_table(EMAIL).names(0, np.arange(0, 400, 10))
        found += [Setting(f"Shuffles of {EMAIL}, 40 named rows", shuffles, {"group": named})]
        found += [Setting(f"Shuffles of {EMAIL}, sender by recipient", shuffles, {"max_groups": 0})]
    return found
