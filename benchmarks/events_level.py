"""Event logs that hold nothing, for `calibration.py`."""

from functools import partial

import numpy as np
from common import DATA, Setting, sampled
from events import log

from planted.models import PlantedCoaction

SIMULATED = {
    "400 events": {"accounts": 40, "items": 20, "events": 400},
    "bursts of a minute": {"burst": 60},
    "bursts of an hour, 5 time zones": {"burst": 3600, "zones": 5},
    "lasting items, 100 busy accounts, 7 time zones": {"accounts": 100, "items": 30, "burst": 1e6, "zones": 7},
}


def permuted(name, rng):
    """The rows of a real log, with its accounts permuted over all the events."""
    entries = log(name).graph.entries
    return np.c_[rng.permutation(entries.u), entries.v - log(name).rows, entries.columns["time"]]


def settings():
    found = [
        Setting(f"Log: {name}", partial(sampled, PlantedCoaction(0, 0, **parameters)), {})
        for name, parameters in SIMULATED.items()
    ]
    found.append(Setting("Log: 400 events, 19 null draws", found[0].draw, {"resamples": 19}))
    for name in ("Russian", "Bitcoin") if DATA.is_dir() else ():
        found.append(Setting(f"Log: {name}, accounts permuted", partial(permuted, name), {"time": 3}))
    return found
