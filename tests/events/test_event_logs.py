"""Event logs from the user's side: what is found, what is claimed, and the rows that come back."""

import csv
from datetime import timedelta

import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from tolerance import assert_level

import planted
from planted import InputError, Result, detect, read
from planted.cli import main
from planted.models import HiddenCoaction, PlantedCoaction
from planted.searches.coaction import windows_for

SMALL = {"accounts": 600, "items": 200, "events": 3_000}


def f1(group, truth):
    return 2 * len(np.intersect1d(group.indices, truth.members)) / (len(group.indices) + len(truth.members))


@pytest.fixture(scope="module")
def sample():
    return HiddenCoaction(PlantedCoaction(0, 0, **SMALL).sample(rng=0).data, 6, 6, viral=True).sample(rng=1)


@pytest.fixture(scope="module")
def frame(sample):
    entries = sample.data.graph.entries
    columns = {"user": [f"u{u}" for u in entries.u], "item": entries.v, "ts": entries.columns["time"].astype(int)}
    return pd.DataFrame(columns).assign(text=lambda log: "=note " + log.index.astype(str))


@pytest.mark.parametrize("ring", [(10, 8, 1, 30), (5, 5, 1, 30), (30, 24, 1 / 3, 30), (8, 10, 1, 3_000)])
def test_a_ring_is_listed_alone_with_its_items_and_window(ring):
    k, width, share, window = ring
    for seed in range(3):
        sample = PlantedCoaction(k, width, share=share, window=window, zones=3).sample(rng=seed)
        (group,) = detect(sample.data, rng=0).groups
        assert f1(group, sample.truth) >= 0.9
        assert set(sample.truth.columns) <= set(group.column_indices)
        assert group.coaction.window >= window


def test_rings_in_a_real_log_come_first(real_data):
    log = read(real_data / "events/russian_coord_tweets.csv.gz", columns="account_id,object_id")
    sample = HiddenCoaction(log, 8, 5, viral=True).sample(rng=0)
    first = detect(sample.data, rng=0).groups[0]
    assert (f1(first, sample.truth), first.kind) == (1, "synchronised")


def test_the_level_holds_with_bursts_and_time_zones():
    small = {"accounts": 40, "items": 20, "events": 400}
    models = [PlantedCoaction(0, 0, burst=burst, zones=zones, **small) for burst, zones in ((60, 1), (1e6, 5))]
    assert_level(*([detect(m.sample(rng=seed).data, rng=0, jobs=1).detected for seed in range(300)] for m in models))


def test_the_level_of_draws_holds():
    model, options = PlantedCoaction(0, 0, 20, 10, 200), {"resamples": 3, "alpha": 0.25, "jobs": 1}
    assert_level([detect(model.sample(rng=seed).data, rng=seed, **options).detected for seed in range(80)], alpha=0.25)


def test_once_times_are_permuted_within_items_only_sharing_is_claimed():
    log = PlantedCoaction(12, 16, **SMALL).sample(rng=0).data
    assert detect(log, rng=0).groups[0].kind == "synchronised"
    for seed in range(10):
        result = detect(planted.nulls.ItemTimes().fit(log).sample(rng=seed), rng=0)
        assert {group.kind for group in result.groups} == {"dense"}
        assert "not shown to act closer" in " ".join(str(result).split())


def test_an_account_that_repeats_itself_is_no_discovery():
    log = PlantedCoaction(0, 0, **SMALL).sample(rng=0).data.graph.entries
    burst = np.c_[np.tile([1, 2], 200), np.full(400, 700), log.columns["time"][0] + np.arange(400) / 400]
    assert not detect(np.r_[np.c_[log.u, log.v, log.columns["time"]], burst], time=3, rng=0).detected


def test_repeated_meetings_on_one_item_count():
    log = PlantedCoaction(0, 0, **SMALL).sample(rng=0).data.graph.entries
    times = log.columns["time"][0] + np.repeat(np.arange(8) * 100_000, 4) + np.tile(np.arange(4), 8)
    rows = np.r_[np.c_[log.u, log.v, log.columns["time"]], np.c_[np.tile([1, 2, 3, 4], 8), np.full(32, 700), times]]
    (group,) = detect(rows, time=3, rng=0).groups
    assert (sorted(group.members), group.columns, group.coaction.typical_gap) == ([1, 2, 3, 4], [700], 1)
    assert dict(zip(group.members, group.coaction.first, strict=True)) == {1: 8, 2: 0, 3: 0, 4: 0}


def test_a_given_window_or_group_is_not_paid_for(sample):
    free = detect(sample.data, rng=0).groups[0]
    for window in (30, "30s", "0.5 minutes", timedelta(seconds=30)):
        given = detect(sample.data, window=window, rng=0)
        assert (given.groups[0].coaction.window, {*given.groups[0].members}) == (30, {*free.members})
    assert detect(sample.data, **given.settings) == given
    named = {"group": sample.truth.members, "rng": 0}
    chosen = detect(sample.data, **named)
    fixed = detect(sample.data, window=chosen.groups[0].coaction.window, **named)
    assert fixed.log10_evalue == pytest.approx(chosen.log10_evalue + np.log10(len(windows_for(None))))
    assert detect(sample.data, group=sample.truth.members, rng=0).log10_evalue > free.log10_evalue
    assert not detect(sample.data, group=np.setdiff1d(range(20), sample.truth.members), rng=0).detected


def test_draws_decide_if_they_are_asked_for(sample):
    result = detect(sample.data, resamples=19, rng=0)
    assert (result.pvalue, result.accuracy, result.groups[0].pvalue) == (0.05, "exact", 0.05)


def test_times_give_way_to_the_plain_table(frame):
    for options in ({"time": False, "test": "four-cycles"}, {"test": "four-cycles"}):
        result = detect(frame[:200], resamples=19, rng=0, **options)
        assert result.input["kind"] == "two-mode"
        assert "times were merged" in " ".join(result.notes)
    assert "merged" not in " ".join(detect(frame, rng=0).notes)
    with pytest.raises(InputError, match="needs a two-mode table with times"):
        detect(frame[["user", "item"]], window=60)


@pytest.mark.parametrize("form", ["frame", "names", "numbers"])
def test_the_users_own_rows_come_back(sample, frame, form, tmp_path):
    frame = frame.assign(weight=(frame.index % 50 > 0) | (frame.index >= SMALL["events"])).astype({"weight": int})
    if form == "numbers":
        frame = frame.assign(user=frame["user"].str[1:], text=frame.index)
    (path := tmp_path / "log.csv").write_text("A title\n\n" + frame.to_csv(index=False).replace("\n", "\n\n", 5))
    events = detect(frame if form == "frame" else path, rng=0).events()
    assert events.columns == ["group", "occasion", *frame.columns]
    rows = set(events.drop("group", "occasion").cast(pl.String).rows())
    assert (
        set(map(tuple, frame[SMALL["events"] :].astype(str).values))
        <= rows
        <= set(map(tuple, frame.astype(str).values))
    )
    assert len(rows) < 1.2 * 36


def test_the_command_writes_rows_that_are_safe_and_a_report_with_a_timeline(frame, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame.to_csv("log.csv", index=False)
    line = "detect log.csv --time ts --window 1min --events rows.csv --report page.html --json"
    done = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    with open("rows.csv") as file:
        assert {row["text"][:6] for row in csv.DictReader(file)} == {"'=note"}
    page = (tmp_path / "page.html").read_text()
    assert all(phrase in page for phrase in ("Group 1: timeline", "typical gap", "First to act", "--window 1min"))
    (tmp_path / "result.json").write_text(done.stdout)
    stored = Result.load("result.json")
    assert stored == detect("log.csv", **stored.settings)
    assert "typical gap" in stored.to_html()
    with pytest.raises(InputError, match="stored result holds no events"):
        stored.events()


@pytest.mark.parametrize("ending", ["csv", "parquet", "npz"])
def test_a_written_log_keeps_its_events(sample, ending, tmp_path):
    planted.io.write(sample.data, path := tmp_path / f"log.{ending}")
    assert detect(path, rng=0).log10_evalue == pytest.approx(detect(sample.data, rng=0).log10_evalue)
