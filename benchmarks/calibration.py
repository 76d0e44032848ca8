"""How often `detect` finds something in data that holds nothing, at level 0.05.

    python benchmarks/calibration.py {graph,arrays,two_mode} [--draws 1000] [--seconds S] [--only TEXT]

Each setting gets `--draws` draws, or as many as fit in `--seconds` of processor time, but 20 at least.
"""

import argparse
import math
import time
from importlib import import_module

import numpy as np
from common import rate

import planted


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=["graph", "arrays", "two_mode"])
    parser.add_argument("--draws", type=int, default=1000)
    parser.add_argument("--seconds", type=float, default=math.inf)
    parser.add_argument("--only", default="")
    given = parser.parse_args()
    print("| Data | False alarms | Level | 95% interval |\n|---|---:|---:|---|")
    for number, (name, draw, options) in enumerate(import_module(f"{given.family}_level").settings()):
        if given.only not in name:
            continue
        rng, start, alarms = np.random.default_rng(number), time.process_time(), []
        while len(alarms) < given.draws and (len(alarms) < 20 or time.process_time() - start < given.seconds):
            alarms.append(planted.detect(draw(rng), rng=rng, jobs=1, **options).detected)
        print(f"| {name} | {rate(sum(alarms), len(alarms))} |", flush=True)


if __name__ == "__main__":
    main()
