"""How often `detect` finds something in data that holds nothing, at level 0.05.

    python benchmarks/calibration.py [FAMILY ...] [--only PATTERN] [--draws 1000] [--journal FILE] [--rows FILE]

A family is a file FAMILY_level.py beside this one. Draw i of a setting has a stream of its own, so the counts do not
depend on the workers. With a journal, a stopped study goes on where it was; start a new one when the code changes.
`--rows` writes a CSV of every setting in the journal, however many draws it has, and prints their summary.
"""

import argparse
import csv
import math
import os
import re
import time
import zlib
from collections import defaultdict
from functools import cache
from importlib import import_module
from pathlib import Path

import numpy as np
from common import rate
from joblib import Parallel, delayed, effective_n_jobs
from scipy.stats import binom

import planted

FAMILIES = sorted(path.stem.removesuffix("_level") for path in Path(__file__).parent.glob("*_level.py"))
LEVEL = 0.05


@cache
def settings(family):
    return {setting.name: setting for setting in import_module(f"{family}_level").settings()}


def pvalue(family, name, index):
    """NaN where the data are refused, with a message that says what is needed."""
    _, draw, options = settings(family)[name]
    rng = np.random.default_rng([zlib.crc32(name.encode()), index])
    drawn = draw(rng)
    keywords = drawn if isinstance(drawn, dict) else {"data": drawn}
    try:
        return planted.detect(**keywords, alpha=LEVEL, rng=rng, jobs=1, **options).pvalue
    except planted.InputError:
        return math.nan


def summary(known, path):
    rows = []
    for (family, name), draws in known.items():
        found = np.array(list(draws.values()))
        rows.append((family, name, len(found), np.isnan(found).sum(), (found <= LEVEL).sum()))
    with path.open("w", newline="") as file:
        header = ["family", "setting", "draws", "refused", "false_alarms"]
        csv.writer(file, lineterminator="\n").writerows([header, *sorted(rows, key=lambda row: row[0])])
    print("\n| Family | Settings | False alarms | Level | 95% interval |\n|---|---:|---:|---:|---|")
    for family in FAMILIES:
        if counts := [(alarms, draws - refused) for f, _, draws, refused, alarms in rows if f == family]:
            print(f"| {family} | {len(counts)} | {rate(*np.sum(counts, axis=0))} |")
    tails = [binom.sf(alarms - 1, draws, LEVEL) for *_, draws, _, alarms in rows]
    _, name, draws, _, alarms = rows[int(np.argmin(tails))]
    adjusted = min(1, len(rows) * min(tails))
    print(f"\nFurthest above the level: {name}, {alarms} of {draws}; Bonferroni p = {adjusted:.2g}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("families", nargs="*", default=FAMILIES)
    parser.add_argument("--only", default="", help="a regular expression for the settings' names")
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=math.inf, help="begin no more draws of a setting after this")
    parser.add_argument("--jobs", type=int, default=-1)
    parser.add_argument("--journal", type=Path, default=Path(os.devnull))
    parser.add_argument("--rows", type=Path)
    given = parser.parse_args()
    known = defaultdict(dict)
    with given.journal.open("a+", buffering=1, newline="") as journal, Parallel(given.jobs) as pool:
        journal.seek(0)
        for family, name, index, value in csv.reader(journal):
            known[family, name][int(index)] = float(value)
        print("| Data | False alarms | Level | 95% interval | Refused | Seconds |\n|---|---:|---:|---|---:|---:|")
        for family in given.families if given.draws else ():
            for name in filter(re.compile(given.only).search, settings(family)):
                draws, start = known[family, name], time.perf_counter()
                while len(draws) < given.draws and time.perf_counter() - start < given.seconds:
                    batch = range(len(draws), min(len(draws) + 4 * effective_n_jobs(given.jobs), given.draws))
                    draws.update(zip(batch, pool(delayed(pvalue)(family, name, i) for i in batch), strict=True))
                    csv.writer(journal).writerows([family, name, index, draws[index]] for index in batch)
                found = np.array(list(draws.values()))
                cells = rate(np.sum(found <= LEVEL), len(found)), np.isnan(found).sum(), time.perf_counter() - start
                print("| {} | {} | {} | {:.0f} |".format(name, *cells), flush=True)
    if given.rows:
        summary(known, given.rows)


if __name__ == "__main__":
    main()
