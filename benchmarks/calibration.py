"""How often `detect` finds something in data that holds nothing, at level 0.05.

    python benchmarks/calibration.py [FAMILY ...] [--only PATTERN] [--draws 1000] [--jobs N] [--journal FILE]

The families are graph, arrays and two_mode. Draw i of a setting has a stream of its own, so the counts do not
depend on the workers. With a journal, a stopped study goes on where it was; start a new one when the code changes.
"""

import argparse
import csv
import os
import re
import zlib
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib import import_module
from pathlib import Path

import numpy as np
from common import rate

import planted

FAMILIES = ["graph", "arrays", "two_mode"]
LEVEL = 0.05


@cache
def settings(family):
    return {setting.name: setting for setting in import_module(f"{family}_level").settings()}


def pvalue(family, name, index):
    _, draw, options = settings(family)[name]
    rng = np.random.default_rng([zlib.crc32(name.encode()), index])
    return planted.detect(draw(rng), alpha=LEVEL, rng=rng, jobs=1, **options).pvalue


def pvalues(family, name, draws, pool, journal):
    """The first `draws` p-values of a setting: those in the journal, and then new ones, which are added to it."""
    with journal.open("a+", buffering=1, newline="") as lines:
        lines.seek(0)
        known = {int(index): float(value) for setting, index, value in csv.reader(lines) if setting == name}
        missing = [index for index in range(draws) if index not in known]
        for index, value in zip(missing, pool.map(partial(pvalue, family, name), missing, chunksize=5), strict=True):
            known[index] = value
            csv.writer(lines).writerow([name, index, value])
    return np.array([known[index] for index in range(draws)])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--only", default="", help="a regular expression for the settings' names")
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--journal", type=Path, default=Path(os.devnull))
    given = parser.parse_args()
    with ProcessPoolExecutor(given.jobs) as pool:
        for family in given.families:
            print("\n| Data | False alarms | Level | 95% interval |\n|---|---:|---:|---|")
            for name in filter(re.compile(given.only).search, settings(family)):
                found = pvalues(family, name, given.draws, pool, given.journal)
                print(f"| {name} | {rate(np.sum(found <= LEVEL), len(found))} |", flush=True)


if __name__ == "__main__":
    main()
