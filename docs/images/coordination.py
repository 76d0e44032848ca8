"""Draw the picture of the study of coordination, and print its figures. It needs `PLANTED_DATA`."""

import io
import os
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.figure import Figure
from PIL import Image

import planted
from planted.report.figures import panels
from planted.report.figures.style import styled

path = Path(os.environ["PLANTED_DATA"], "events/russian_coord_tweets.csv.gz")
log = planted.read(path, columns="account_id,object_id")
result = planted.detect(log, rng=0)
added = planted.detect(planted.models.HiddenCoaction(log, k=8, width=5, viral=True).sample(rng=0).data, rng=0)


def quick_pairs(table):
    """The pairs of accounts that share an item within a minute: at least once, and on two items or more."""
    entries = table.graph.entries
    events = pl.DataFrame({"account": entries.u, "item": entries.v, "time": entries.columns["time"]})
    near = pl.col("account") < pl.col("account_right"), (pl.col("time") - pl.col("time_right")).abs() <= 60
    met = events.lazy().join(events.lazy(), "item").filter(*near)
    items = met.group_by("account", "account_right").agg(pl.col("item").n_unique()).collect()["item"]
    return len(items), (items > 1).sum()


shuffles = np.array([quick_pairs(planted.nulls.ItemTimes().fit(log).sample(rng=seed)) for seed in range(19)])
print("Quick pairs:", quick_pairs(log), "; with times permuted:", shuffles.min(axis=0), "to", shuffles.max(axis=0))
print("Accounts in groups:", len({member for group in result.groups for member in group.members}))
for group in [*result.groups[:4], added.groups[0]]:
    print(len(group.members), len(group.columns), group.kind, group.log10_evalue, group.coaction)


rows = pl.read_csv(path).with_columns(day=pl.from_epoch("timestamp_share").dt.date())
rows = rows.filter(pl.col("day").is_between(pl.date(2021, 1, 27), pl.date(2021, 2, 6))).drop("day")
again = planted.detect(rows, columns="account_id,object_id", rng=0).groups[0]
kept = len({*again.members} & {*result.groups[0].members})
print(f"In {len(rows):,} shares of 11 days: {kept} of {len(again.members)} members as before, {again.log10_evalue=}")

drawing = io.BytesIO()
with styled():
    figure = Figure((8, 3), layout="constrained")
    titles = "The log's first group", "An added ring"
    for axes, title, shown in zip(figure.subplots(1, 2), titles, (result, added), strict=True):
        panels(shown)[1].draw(axes)
        axes.set(yticks=[], ylabel="items", title=title)
    figure.savefig(drawing, format="png", dpi=110)
Image.open(drawing).convert("RGB").quantize(32).save(Path(__file__).with_suffix(".png"), optimize=True)
