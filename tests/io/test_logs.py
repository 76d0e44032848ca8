"""A log's ends are found by ruling the other columns out, or are asked for. They are never taken by position."""

import numpy as np
import pandas as pd
import pytest

from planted import InputError, read

ROWS = 300
rng = np.random.default_rng(0)
USER, ITEM = 7000 + rng.integers(40, size=ROWS), 900 + rng.integers(30, size=ROWS)
FILLS = {
    "serial": 14 * 10**17 + 977 * np.arange(ROWS),
    "hash": [rng.bytes(8).hex() for _ in range(ROWS)],
    "count": np.arange(1, ROWS + 1),
    "unix": 1_645_488_000 + 13 * np.arange(ROWS),
    "shuffled unix": 1_645_488_000 + rng.integers(10**6, size=ROWS),
    "date": pd.date_range("2024-01-01", periods=ROWS, freq="h").astype(str),
    "few": rng.integers(1, 4, ROWS),
    "word": rng.choice(["like", "share"], ROWS),
    "money": rng.uniform(1, 90, ROWS).round(2),
    "user": USER,
    "name": [f"user{u}" for u in USER],
    "item": ITEM,
}


def log(layout):
    return pd.DataFrame({name: FILLS[fill] for name, fill in (column.split("=") for column in layout.split(","))})


def pairs(frame, first, second):
    return set(zip(frame[first].astype(str), frame[second].astype(str), strict=True))


@pytest.mark.parametrize(
    ("layout", "ends"),
    [
        ("message_id=serial,user_id=user,repost_id=item", (1, 2)),
        ("ts=unix,user=user,item=item", (1, 2)),
        ("layerID=few,node1=user,node2=item,weight=few", (1, 2)),
        ("uuid=hash,created_at=date,account=name,url=item,action=word", (2, 3)),
        ("id=count,customer=user,product=item,price=money,timestamp=shuffled unix", (1, 2)),
        ("item=item,ts=unix,user=user", (2, 0)),
        ("seen=unix,who=name,what=item", (1, 2)),
        ("userId=user,movieId=item,rating=few,timestamp=unix", (0, 1)),
        ("subject=name,predicate=word,object=item", (0, 2)),
        ("tweet_id=serial,user_id=user,hashtag=item", (1, 2)),
        ("protein1=user,protein2=item,fusion=few,database=few,textmining=count", (0, 1)),
    ],
)
def test_two_columns_remain(load, contents, layout, ends):
    frame = log(layout)
    for data in (load(frame.to_csv(index=False)), load(frame.to_csv(sep="\t")), read(frame)):
        assert contents(data)[2] == pairs(frame, *frame.columns[list(ends)])


@pytest.mark.parametrize(
    "layout",
    [
        "message_id=serial,user_id=user,username=name,repost_id=item",
        "shop=few,user=user,item=item",
        "opened=date,paid=money,who=user,what=item",
        "object_id=item,account_id=user,content_id=hash,device=word,timestamp_share=unix",
        "message_id=serial,user=user,ts=unix",
        "user=user,timestamp=unix",
        "ref=hash,user=user,item=item,ts=unix,a=few,b=few,c=few",
        "ts=unix,lat=money,lon=money,user=user,item=item,shop=few",
    ],
)
def test_otherwise_the_columns_are_listed_and_asked_for(load, layout):
    frame = log(layout)
    for attempt in (lambda: load(frame.to_csv(index=False)), lambda: read(frame)):
        with pytest.raises(InputError, match=r"columns \(--columns\)") as refusal:
            attempt()
        assert all(f"'{name}' ('{frame[name][0]}')" in str(refusal.value) for name in frame)
        assert "--layout" not in str(refusal.value)


def test_a_random_log_is_read_rightly_or_asked_about(load, contents):
    """The ends have telling names or opaque ones, and stand anywhere among a record's other columns."""
    draw, answered = np.random.default_rng(1), 0
    ends = ["user_id=user,item_id=item", "account=name,url=item", "src=user,dst=item", "uid=user,sku=item"]
    others = ["id=count", "event_id=serial", "ref=hash", "ts=unix", "seen=shuffled unix", "day=date", "layer=few"]
    others += ["till=few", "action=word", "amount=money"]
    for _ in range(100):
        pair = draw.choice(ends).split(",")
        columns = list(draw.choice(others, draw.integers(1, 5), replace=False))
        for place, end in zip(np.sort(draw.integers(len(columns) + 1, size=2)) + np.arange(2), pair, strict=True):
            columns.insert(place, end)
        frame = log(",".join(columns))
        try:
            data = load(frame.to_csv(index=False))
        except InputError as error:
            message = str(error)
        else:
            assert contents(data)[2] == pairs(frame, *(end.partition("=")[0] for end in pair)), columns
            answered += 1
            continue
        assert "--columns" in message, columns
    assert 0 < answered < 100


def test_a_column_that_repeats_only_far_down_is_no_records_id(load):
    frame = log("visitor=hash,page=item,shop=few")
    with pytest.raises(InputError, match="--columns"):
        load(pd.concat([frame, frame[:5]]).to_csv(index=False))


def test_a_managers_id_is_an_employees(load):
    rows = [f"e{i},e{i // 3},d{i % 4}\n" for i in range(1, 60)]
    with pytest.raises(InputError, match="more than two"):
        load("staff,boss,floor\n" + "".join(rows), header=True)


def test_without_a_header_the_first_two_are_the_ends_unless_one_holds_times(load, contents):
    frame = log("a=user,b=item,c=few,d=unix")
    assert contents(load(frame.to_csv(index=False, header=False)))[2] == pairs(frame, "a", "b")
    with pytest.raises(InputError, match="hold times"):
        load(frame[["d", "a", "b"]].to_csv(index=False, header=False))


@pytest.mark.parametrize("user", ["user", "name"])
def test_weights_times_and_relations_stay_with_the_edges(load, user):
    frame = log(f"layer=few,user={user},item=item,weight=money,ts=unix")
    for table in (load(frame.to_csv(index=False)), read(frame)):
        entries = table.graph.entries
        assert list(map(str, table.names(0, entries.u))) == frame["user"].astype(str).tolist()
        assert list(map(int, table.names(1, entries.v - table.rows))) == frame["item"].tolist()
        for role, name in (("weight", "weight"), ("time", "ts"), ("relation", "layer")):
            np.testing.assert_array_equal(entries.columns[role], frame[name])
        said = " ".join(table.reading.notes)
        assert "3 relations were merged" in said
        assert "The times were merged" in said


@pytest.mark.parametrize(
    "ranges",
    [
        {"age": (20, 60), "height": (150, 200), "weight": (50, 90)},
        {"O1": (3, 7), "O2": (1, 4), "O3": (1, 7)},
        {"taste": (1, 6), "look": (1, 6), "smell": (1, 6)},
        dict.fromkeys(["maths", "french", "art", "music"], (30, 100)),
    ],
)
def test_whole_measurements_and_ratings_under_their_names_are_a_matrix(load, ranges):
    frame = pd.DataFrame({name: rng.integers(*ends, 80) for name, ends in ranges.items()})
    gapped = frame.mask(rng.random(frame.shape) < 0.02).set_axis(61617 + 3 * np.arange(80))
    for data in (load(frame.to_csv(index=False)), read(frame), load(gapped.to_csv()), read(gapped)):
        assert data.values.shape == frame.shape
    assert read(frame.assign(remark="checked")).values.shape == frame.shape


def test_a_logs_row_of_totals_adds_no_item(load):
    content = log("id=count,user=name,item=item").to_csv(index=False)
    assert load(content + "Total,,274350\n").columns == load(content).columns


def test_each_scale_of_a_questionnaire_is_a_matrix(real_data):
    answers = pd.read_csv(real_data / "matrices/bfi_items.csv", index_col=0)
    for scale in "ACENO":
        assert read(answers.filter(like=scale)).values.shape == (2800, 5)


def test_ids_among_measurements_are_to_be_dropped(load):
    frame = log("x=money,y=money,site_id=few,z=money")
    with pytest.raises(InputError, match="--drop site_id"):
        load(frame.to_csv(index=False))
    assert load(frame.to_csv(index=False), drop="site_id").values.shape == (ROWS, 3)


def test_a_row_of_group_names_above_the_header_is_a_title(load, contents):
    content = log("ts=unix,account=user,url=item").to_csv(index=False)
    assert contents(load("Details,,Values\n" + content)) == contents(load(content))


@pytest.mark.parametrize("shown", ["({})", "{}-", "\u2212{}"])
def test_negative_ratings_keep_their_signs_however_they_are_shown(load, shown):
    graph = load(f"from,to,rating\na,b,{shown.format(3)}\nb,c,2\nc,a,{shown.format(1.5)}\n")
    assert graph.entries.columns["weight"].tolist() == [-3, 2, -1.5]


def test_users_and_items_are_two_sides_even_where_their_ids_overlap(load):
    content = log("userId=user,movieId=user,rating=few,timestamp=unix").to_csv(index=False)
    assert (load(content).rows, load(content).columns) == (40, 40)
