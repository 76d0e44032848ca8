"""However a log spells its times, they come to the same seconds."""

import io

import numpy as np
import pandas as pd
import polars as pl
import pytest

from planted import InputError, read

SECONDS = 1_704_067_200 + 100_003 * np.arange(24)
TIMES = pd.to_datetime(SECONDS, unit="s")
LOG = pd.DataFrame({"user": [f"u{i % 5}" for i in range(24)], "item": 900 + np.arange(24) % 7})
SPELLINGS = [
    "%Y-%m-%d %H:%M:%S",
    "%Y-%m-%dT%H:%M:%S.%fZ",
    "%Y/%m/%d %H:%M:%S UTC",
    "%d.%m.%Y %H:%M:%S",
    "%m/%d/%Y %I:%M:%S %p",
    "%d/%m/%y %H:%M:%S",
    "%a %b %d %H:%M:%S +0000 %Y",
    "%a, %d %b %Y %H:%M:%S GMT",
    "%d/%b/%Y:%H:%M:%S +0000",
    "%B %d, %Y at %I:%M:%S %p",
]


def seconds(table):
    return table.graph.entries.columns["time"]


@pytest.mark.parametrize(
    "column",
    [
        *(SECONDS * 1000**power for power in range(4)),
        *(TIMES.strftime(spelling) for spelling in SPELLINGS),
        TIMES,
        TIMES.tz_localize("UTC").tz_convert("America/St_Johns"),
    ],
    ids=range(16),
)
def test_spellings(load, column):
    frame = LOG.assign(created_at=column)
    for table in (load(frame.to_csv(index=False)), load(frame.to_csv(index=False, header=False)), read(frame)):
        np.testing.assert_allclose(seconds(table), SECONDS, rtol=0, atol=1e-3)


def test_other_forms(load):
    apart = LOG.assign(date=TIMES.strftime("%d/%m/%Y"), time=TIMES.strftime("%H:%M:%S"))
    compact = LOG.assign(timestamp=TIMES.strftime("%Y%m%d%H%M%S"))
    polars = pl.DataFrame({**LOG.to_dict("list"), "when": TIMES.to_numpy("datetime64[ms]")})
    two = LOG.assign(account_created_at=TIMES[np.arange(24) % 5], posted_at=TIMES)
    LOG.assign(when=TIMES).to_excel(book := io.BytesIO(), index=False)
    tables = [load(frame.to_csv(index=False)) for frame in (apart, compact, two)]
    for table in (*tables, read(polars), load(book.getvalue())):
        np.testing.assert_allclose(seconds(table), SECONDS, rtol=0, atol=1e-3)


def test_day_and_month_are_asked_about(load):
    content = LOG.assign(date=TIMES.strftime("%d/%m/%Y %H:%M:%S"))[:10].to_csv(index=False)
    with pytest.raises(InputError, match=r"'02/01/2024' could start with its day or its month.*--month-first"):
        load(content)
    np.testing.assert_array_equal(seconds(load(content, day_first=True)), SECONDS[:10])
    assert seconds(load(content, day_first=False))[1] == SECONDS[1] + 30 * 86_400
    assert "time" not in load(content, time=False).graph.entries.columns


def test_a_gap_is_no_time_and_a_slip_is_refused(load):
    texts = TIMES.astype(str).tolist()
    assert (
        np.isnan(seconds(load(LOG.assign(ts=["", *texts[1:]]).to_csv(index=False)))).tolist() == [True] + [False] * 23
    )
    with pytest.raises(InputError, match="'2024-02-31' is no date"):
        load(LOG.assign(ts=["2024-02-31 10:00:00", *texts[1:]]).to_csv(index=False))


@pytest.mark.parametrize("name", ["year", "day", "watch_time"])
def test_a_period_or_a_duration_is_no_time_unless_it_is_named(load, name):
    content = LOG.assign(**{name: 2000 + np.arange(24) % 4}).to_csv(index=False)
    assert "time" not in load(content).graph.entries.columns
    assert seconds(load(content, time=name))[1] == 2001


@pytest.mark.parametrize("name", ["date", "timestamp"])
def test_a_spreadsheets_day_numbers_are_dates(load, name):
    content = LOG.assign(**{name: SECONDS / 86_400 + 25_569}).to_csv(index=False)
    np.testing.assert_allclose(seconds(load(content)), SECONDS, rtol=0, atol=0.001)
