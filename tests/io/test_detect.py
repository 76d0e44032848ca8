"""What `detect` adds to a plan: reading, labels, notes and settings."""

import doctest
import inspect
import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import planted
from planted import InputError, api, detect, read
from planted.io import reader

KARATE = nx.karate_club_graph()
QUICK = {"resamples": 19, "jobs": 1}


def test_detect_takes_and_documents_every_reading_option():
    names = inspect.signature(detect).parameters
    assert set(inspect.signature(read).parameters) - {"source"} <= set(names)
    assert [name for name in names if name not in detect.__doc__] == []


@pytest.mark.parametrize("module", [api, reader])
def test_examples_in_docstrings(module):
    outcome = doctest.testmod(module)
    assert outcome.attempted
    assert not outcome.failed


def test_the_settings_repeat_the_run_after_a_trip_through_json(tmp_path):
    path = tmp_path / "club.csv"
    path.write_text("w,a,b\n" + "".join(f"{w},{u},{v}\n" for u, v, w in KARATE.edges(data="weight")))
    first = detect(
        path,
        columns=("a", "b"),
        min_weight=np.float32(2),
        null="blocks",
        blocks=nx.get_node_attributes(KARATE, "club"),
        group=iter(range(8)),
        rng=np.random.default_rng(5),
        **QUICK,
    )
    assert first.input["source"] == str(path)
    assert "6 entries were dropped for a weight below 2." in first.notes
    assert detect(path, **json.loads(first.to_json())["settings"]).to_dict() == first.to_dict()


def test_one_seed_gives_one_answer_however_the_file_is_saved(tmp_path):
    (tmp_path / "a.txt").write_text("".join(f"{u} {v}\n" for u, v in KARATE.edges))
    (tmp_path / "b.csv").write_text("to;from\n" + "".join(f'"{u}";"{v}"\n' for u, v in list(KARATE.edges)[::-1]))
    a, b = (detect(tmp_path / name, rng=1, **QUICK) for name in ("a.txt", "b.csv"))
    assert (a.tests, a.groups) == (b.tests, b.groups)


def test_data_that_are_already_read_are_not_described_twice():
    graph = read([(1, 2), (2, 1), (2, 3), (3, 3)])
    assert read(graph).reading == graph.reading
    assert detect(graph, test="triangles", **QUICK).notes[: len(graph.reading.notes)] == list(graph.reading.notes)
    assert isinstance(read(graph, two_mode=True), planted.Table)


def test_options_are_checked_before_the_input_is_read():
    with pytest.raises(InputError, match="size must be"):
        detect("no such file", size=1)
    with pytest.raises(InputError, match="only one input"):
        detect("-", group="-")


def test_a_series_of_members_is_recorded_by_its_values():
    result = detect(KARATE, group=pd.Series([30, 31, 32, 33]), rng=0, **QUICK)
    assert result.settings["group"] == [30, 31, 32, 33]
