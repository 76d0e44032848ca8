import inspect
import json
import shlex

import numpy as np
import pytest
from click.testing import CliRunner

import planted
from planted.cli import main
from planted.cli.detect import command
from planted.report import repeat


@pytest.fixture(autouse=True)
def _in_a_folder_with_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("matrix.npy", np.random.default_rng(0).normal(size=(20, 30)))
    (tmp_path / "edges.csv").write_text("a,b\nb,c\nc,a\n")


def run(line, **options):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)


def test_every_keyword_of_detect_has_a_flag():
    keywords = set(inspect.signature(planted.detect).parameters) - {"data", "progress"}
    outputs = {"denoised", "file", "as_json", "report", "members", "events", "no_time", "factors", "graphml"}
    assert {parameter.name for parameter in command.params} == keywords | outputs


def test_json_is_all_that_stdout_holds_and_equals_pythons_result():
    done = run("detect matrix.npy --test eigenvalue --seed 3 --json --members members.csv")
    assert done.exit_code == 0
    assert json.loads(done.stdout) == planted.detect("matrix.npy", test="eigenvalue", rng=3).to_dict()
    assert "no members to list" in done.stderr


def test_the_reports_command_repeats_an_unseeded_run():
    first = run("detect matrix.npy --as matrix --test eigenvalue --alpha 0.1 --json").stdout
    line = repeat.command(planted.Result.from_dict(json.loads(first)))
    assert run(line.removeprefix("planted ") + " --json").stdout == first


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("missing.csv", "missing.csv: cannot be opened"),
        ("'\x1b[2J.csv'", r"\x1b[2J.csv: cannot be opened"),
        ("edges.csv --alpha 2", "alpha must be"),
        ("edges.csv --seed -1", "seed must be"),
        ("matrix.npy --null density", "does not apply"),
        ("matrix.npy --graphml out.graphml", "GraphML needs a network"),
        ("edges.csv --members ./edges.csv", "is an input"),
        ("matrix.npy --group edges.csv --members edges.csv", "is an input"),
        ("missing.csv --report nowhere/out.html", "no folder"),
        ("missing.csv --report .", "not an ordinary file"),
        ("missing.csv --members -", "needs a file's name"),
        ("missing.csv --report out --members ./out", "both name"),
    ],
)
def test_bad_input_gets_one_message_and_status_2(line, message, tmp_path):
    done = run(f"detect {line}")
    assert (done.exit_code, done.stdout) == (2, "")
    (error,) = (line for line in done.stderr.splitlines() if not line.startswith("Compiling"))
    assert message in error
    assert sorted(path.name for path in tmp_path.iterdir()) == ["edges.csv", "matrix.npy"]
    assert (tmp_path / "edges.csv").read_text() == "a,b\nb,c\nc,a\n"


def test_standard_input_with_nothing_in_it_to_find_exits_with_0():
    done = run("detect - --graphml out.graphml --report out.html", input="a,b\nb,c\nc,a\n")
    assert done.exit_code == 0
    assert done.stdout.startswith("Read standard input: a network of 3 vertices, 3 edges and 1 triangle.")
    assert "Nothing found" in done.stdout
    assert planted.read("out.graphml").m == 3
