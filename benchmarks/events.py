"""Event logs: `python benchmarks/events.py rings|peer|timing|scale [DRAWS or EVENTS]`.

`peer` needs coordination-network-toolkit, which is not among the project's dependencies.
"""

import contextlib
import io
import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
from common import DATA, f1

import planted
from planted.models import HiddenCoaction, PlantedCoaction

RINGS = {
    "10 accounts, 8 ordinary items": {"k": 10, "width": 8},
    "8 accounts, 5 viral items": {"k": 8, "width": 5, "viral": True},
    "5 accounts, 4 viral items": {"k": 5, "width": 4, "viral": True},
    "a third of 30 accounts, 24 items": {"k": 30, "width": 24, "share": 1 / 3},
}


@cache
def log(name):
    if name == "Russian":
        return planted.read(DATA / "events/russian_coord_tweets.csv.gz", columns="account_id,object_id")
    if name == "Bitcoin":
        return planted.read(DATA / "events/soc-sign-bitcoinotc.csv.gz", two_mode=True)
    events = int(name)
    return PlantedCoaction(0, 0, events // 5, events // 10, events, zones=3).sample(rng=0).data


def best(groups, members):
    """The largest F1 among the groups, and that group's rank from 1. With no match, the rank is infinite."""
    scores = [f1(group, members) for group in groups]
    return (max(scores), 1 + int(np.argmax(scores))) if any(scores) else (0.0, np.inf)


def rings(draws=10):
    print("| Log | Ring | Median F1 | F1 of 0.9 | Median rank | In first three | Timing claimed |")
    for name in ("Russian", "Bitcoin", "5000", "150000"):
        for ring, parameters in RINGS.items():
            rows = []
            for seed in range(draws):
                sample = HiddenCoaction(log(name), **parameters).sample(rng=1000 + seed)
                groups = planted.detect(sample.data, rng=0, jobs=1).groups
                score, rank = best([group.indices for group in groups], sample.truth.members)
                rows.append((score, rank, score > 0.5 and groups[rank - 1].kind == "synchronised"))
            score, rank, timed = np.array(rows).T
            shares = [f"{int(count.sum())} of {draws}" for count in (score >= 0.9, (rank <= 3) & (score > 0.5), timed)]
            print(f"| {name} | {ring} | {np.median(score):.2f} | {shares[0]} | {np.median(rank):g} |", *shares[1:])


def toolkit(path):
    """Components of the co-retweet network within a minute, with pairs that met twice or more, heaviest first."""
    import networkx
    from coordination_network_toolkit import compute_networks, graph, preprocess

    database = str(path.with_suffix(".db"))
    with contextlib.redirect_stdout(io.StringIO()):
        preprocess.preprocess_csv_files(database, [str(path)])
        compute_networks.compute_co_retweet_parallel(database, 60, n_threads=2, min_edge_weight=2)
        network = graph.load_networkx_graph(database, "co_retweet")
    parts = list(networkx.weakly_connected_components(network))
    parts.sort(key=lambda part: -network.subgraph(part).size("weight"))
    return [[int(account) for account in part] for part in parts]


def from_file(path):
    result = planted.detect(path, columns="user_id,repost_id", two_mode=True, rng=0)
    return [[int(account) for account in group.members] for group in result.groups]


def peer(draws=5):
    """Both read one file in the toolkit's own layout, and give a ranked list of groups."""
    import polars as pl

    print("| Ring | planted: F1, rank, seconds | toolkit: F1, rank, seconds |")
    for ring, parameters in RINGS.items():
        rows = []
        for seed in range(draws):
            sample = HiddenCoaction(log("Russian"), **parameters).sample(rng=1000 + seed)
            entries, blank = sample.data.graph.entries, pl.lit(None, pl.String)
            frame = pl.DataFrame({"u": entries.u, "v": entries.v, "t": entries.columns["time"].astype(int)})
            frame = frame.select(
                message_id=pl.int_range(pl.len()), user_id="u", username="u", repost_id="v", reply_id=blank,
                message=blank, timestamp="t", urls=blank,
            )  # fmt: skip
            with tempfile.TemporaryDirectory() as folder:
                frame.write_csv(path := Path(folder) / "log.csv")
                rows.append([])
                for method in (from_file, toolkit):
                    start = time.perf_counter()
                    rows[-1] += [*best(method(path), sample.truth.members), time.perf_counter() - start]
        print(f"| {ring} | " + "{:.2f}, {:g}, {:.2f} | {:.2f}, {:g}, {:.2f} |".format(*np.median(rows, axis=0)))


def timing(draws=20):
    """How often a group is called synchronised where none is. `events_level.py` has the verdict's level."""

    def within_items(model):
        return lambda rng: planted.nulls.ItemTimes().fit(model.sample(rng=rng).data).sample(rng=rng)

    def simulated(**parameters):
        return lambda rng: PlantedCoaction(0, 0, **parameters).sample(rng=rng).data

    settings = {
        "Russian with a ring, times permuted in items": within_items(HiddenCoaction(log("Russian"), 10, 8, viral=True)),
        "Bitcoin, times permuted in items": within_items(HiddenCoaction(log("Bitcoin"), 0, 0)),
        "Bursts of a minute": simulated(burst=60),
        "Bursts of an hour, 5 time zones": simulated(burst=3600, zones=5),
        "Lasting items, 100 busy accounts, 7 time zones": simulated(accounts=100, items=30, burst=1e6, zones=7),
    }
    print("| Data | Draws | Structure found | Timing claimed |")
    for name, draw in settings.items():
        found = timed = 0
        for seed in range(draws):
            data = draw(np.random.default_rng(seed))
            result = planted.detect(data, rng=0, jobs=1)
            found += result.detected
            timed += any(group.kind == "synchronised" for group in result.groups)
        print(f"| {name} | {draws} | {found} | {timed} |")


def scale(events=1_000_000):
    """A ring in a log of which one item holds 200,000 events, timed from the file in a process of its own."""
    import polars as pl

    sample = PlantedCoaction(10, 8, events // 5, events // 10, events - 200_000, zones=3).sample(rng=0)
    entries, rng = sample.data.graph.entries, np.random.default_rng(0)
    columns = {
        "account": np.r_[entries.u, rng.choice(entries.u, 200_000)],
        "item": np.r_[entries.v, np.full(200_000, entries.v.max() + 1)],
        "timestamp": np.r_[entries.columns["time"], 1_705_000_000 + rng.exponential(3600, 200_000)].astype(int),
    }
    with tempfile.TemporaryDirectory() as folder:
        frame = pl.DataFrame(columns).with_columns(account=pl.format("user{}", "account"))
        frame.write_csv(path := Path(folder) / "log.csv")
        start = time.perf_counter()
        command = [sys.executable, "-m", "planted", "detect", path, "--json"]
        result = planted.Result.from_dict(json.loads(subprocess.run(command, capture_output=True, check=True).stdout))
    seconds, memory = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6
    found = best([[int(name[4:]) for name in group.members] for group in result.groups], sample.truth.members)
    print(f"{events:,} events: {seconds:.1f} s, {memory:.2f} GB, F1 and rank {found}, {len(result.groups)} groups")


if __name__ == "__main__":
    {"rings": rings, "peer": peer, "timing": timing, "scale": scale}[sys.argv[1]](*map(int, sys.argv[2:]))
