import runpy
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import planted
from planted import InputError, models, theory
from planted.experiments import read_sweep
from planted.experiments.fingerprint import fingerprint

GRID = {"n": 60, "k": [15, 25], "d": [2, 8]}


def small(**options):
    settings = {"detectors": ["triangles", "edges"], "draws": 40, "rng": 0, "jobs": 1} | options
    return planted.sweep(models.PlantedGeometry, settings.pop("grid", GRID), **settings)


def stop_after(count):
    def progress(stage, done, total):
        if done >= count:
            raise KeyboardInterrupt

    return progress


def test_rows_equal_single_runs_on_any_number_of_cores():
    table = small()
    assert table.equals(small(jobs=2))
    assert table.columns[:7] == ["model", "n", "k", "d", "q", "p", "detector"]
    row = table.row(
        by_predicate=(pl.col("k") == 25) & (pl.col("d") == 8) & (pl.col("detector") == "triangles"),
        named=True,
    )
    alone = planted.power(models.PlantedGeometry(60, 25, 8), draws=40, rng=0)
    assert (row["auc"], row["auc_low"], row["auc_high"], row["threshold"]) == (*alone.auc, alone.threshold)


def test_null_draws_and_samples_are_shared(monkeypatch):
    drawn, sample = [], models.Model.sample
    monkeypatch.setattr(models.Model, "sample", lambda self, rng: drawn.append(self.name) or sample(self, rng=rng))
    small()
    assert (drawn.count("gnq"), drawn.count("planted-geometry")) == (40, 4 * 40)


def test_a_list_of_unlike_models_and_a_function_that_makes_them():
    mixed = planted.sweep([models.SpikedGOE(30, 2), models.AsymmetricTensor((4, 5, 6), 3)], draws=20, rng=0)
    assert mixed["detector"].to_list() == ["top-eigenvalue", "top-vectors"]
    assert mixed["shape"].to_list() == [None, [4, 5, 6]]
    made = planted.sweep(lambda alpha: models.Geometric(30, round(30**alpha)), {"alpha": [1, 2]}, draws=20, rng=0)
    assert made.select("model_alpha", "d").rows() == [(1, 30), (2, 900)]


def test_graphs_and_laws_as_parameters(tmp_path):
    def laws():
        grid = {"n": 20, "k": 5, "inside": [stats.norm(1), stats.t(df=3)], "outside": stats.norm()}
        return planted.sweep(models.GeneralHiddenClique, grid, draws=19, output=tmp_path / "laws.parquet")

    assert laws()["inside"].to_list() == ["norm(1)", "t(df=3)"]
    assert laws().equals(read_sweep(tmp_path / "laws.parquet"))
    first, again, other = (models.ErdosRenyi(30).sample(rng=seed).data for seed in (0, 0, 1))
    first.to_scipy()  # Layouts that a graph keeps for later are no part of it.
    assert fingerprint(first) == fingerprint(again) != fingerprint(other)


KILLED = """
import os, signal, sys
import planted

def progress(stage, done, total):
    if done > total / 2:
        print(done, flush=True)
        os.kill(os.getpid(), signal.SIGKILL)

def corner(matrix):
    return matrix[0, 0] * 3

def run(output, progress=None):
    study = planted.models.SpikedGOE, {"n": 10, "beta": [1, 2, 3]}, ["trace", corner]
    return planted.sweep(*study, draws=50, output=output, progress=progress)

if __name__ == "__main__":
    run(sys.argv[1], progress)
"""


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_a_killed_sweep_resumes_with_nothing_lost_or_repeated(tmp_path):
    script, output = tmp_path / "study.py", tmp_path / "out.parquet"
    script.write_text(KILLED)
    killed = subprocess.run([sys.executable, script, output], capture_output=True, check=False)
    assert killed.returncode == -signal.SIGKILL
    study, totals = runpy.run_path(str(script)), set()
    table = study["run"](output, lambda stage, done, total: totals.add(total))
    assert totals == {4 * 50 - int(killed.stdout)}
    grid, detectors = {"n": 10, "beta": [1, 2, 3]}, ["trace", study["corner"]]
    assert table.equals(planted.sweep(models.SpikedGOE, grid, detectors, draws=50, rng=table["seed"][0]))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.parquet", "study.py"]
    assert table.equals(study["run"](output, stop_after(0)))


@pytest.mark.parametrize("finished", [False, True])
def test_other_settings_are_refused(tmp_path, finished):
    output = tmp_path / "out.parquet"
    with pytest.raises(KeyboardInterrupt):
        small(output=output, progress=stop_after(50))
    if finished:
        small(output=output)
    changes = [
        ({"rng": 1}, "seed=0, not 1"),
        ({"draws": 41}, "draws=40"),
        ({"alpha": 0.1}, "alpha=0.05"),
        ({"grid": GRID | {"q": 0.4}}, "other models"),
        ({"detectors": "triangles"}, "other detectors"),
    ]
    for change, message in changes:
        with pytest.raises(InputError, match=message):
            small(output=output, **change)
    assert small(output=output).equals(small())


def test_an_edited_function_is_another_detector():
    def defined(body, scale=1):
        space = {"SCALE": scale}
        exec(f"def helper(x): return {body}\ndef detector(x): return helper(x)", space)
        return fingerprint(space["detector"])

    assert defined("x * SCALE") == defined("x * SCALE")
    assert len({defined("x * SCALE"), defined("x + SCALE"), defined("x * SCALE", 2)}) == 3


@pytest.mark.parametrize("make", [list, set, tuple, np.array, dict.fromkeys, lambda values: range(*values)])
def test_a_changed_global_collection_makes_another_detector(make):
    def defined(values):
        space = {"ROWS": make(values)}
        exec("def detector(x): return sum(x[row, 0] for row in ROWS)", space)
        return fingerprint(space["detector"])

    assert defined([1, 2]) == defined([1, 2]) != defined([1, 3])


def test_the_digests_of_format_1_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr("planted.experiments.sweeps.__version__", "0.1.0")  # A sweep resumes only in its own release.
    kept = Path(__file__).with_name("sweep-format-1.parquet")
    table, output = read_sweep(kept), shutil.copy(kept, tmp_path)
    assert small(output=output, draws=table["draws"][0], rng=None, progress=stop_after(0)).equals(table)


def test_other_files_and_running_sweeps_are_left_alone(tmp_path):
    output = tmp_path / "out.parquet"
    for name in "out.parquet", "out.parquet.journal":
        (tmp_path / name).write_text("my notes, which matter")
        with pytest.raises(InputError, match=r"not a table that a sweep wrote|not a database"):
            small(output=output)
        assert [path.read_text() for path in tmp_path.iterdir()] == ["my notes, which matter"]
        (tmp_path / name).unlink()

    def second_sweep(*_):
        with pytest.raises(InputError, match="another sweep"):
            small(output=output)

    assert small(output=output, progress=second_sweep).equals(read_sweep(output))


def test_a_stored_table_of_format_1_opens(tmp_path):
    table = read_sweep(Path(__file__).with_name("sweep-format-1.parquet"))
    assert_frame_equal(table.clear(), small().clear())
    assert table["k"].unique().sort().to_list() == GRID["k"]
    table.write_parquet(tmp_path / "later.parquet", metadata={"planted.sweep": '{"format": 2}'})
    with pytest.raises(InputError, match="reads format 1"):
        read_sweep(tmp_path / "later.parquet")


def test_bisection_finds_the_thresholds_of_theory(tmp_path):
    def finding(model, grid, find, **options):
        return planted.sweep(model, grid, find=find, draws=150, rng=0, jobs=1, **options).row(0, named=True)

    rising = finding(models.SpikedGOE, {"n": 50, "beta": (0, 4)}, "beta")
    assert rising["found_low"] < theory.weakest_spike(50) < rising["found_high"] < 1.25 * rising["found_low"]
    assert (rising["beta"], rising["power"] >= 0.9) == (rising["found"], True)
    falling = models.Geometric, {"n": 24, "d": (2, 1e5)}, "d"
    with pytest.raises(KeyboardInterrupt):
        finding(*falling, output=tmp_path / "d.parquet", progress=stop_after(200))
    resumed = finding(*falling, output=tmp_path / "d.parquet")
    assert resumed == finding(*falling)
    assert resumed["found_low"] < theory.largest_dimension(24, 24, 0.5) < resumed["found_high"]
    outside = finding(models.SpikedGOE, {"n": 50, "beta": (0.1, 1.3)}, "beta")
    assert (outside["found"], outside["found_low"], outside["found_high"]) == (None, 1.3, None)
    flat = finding(models.SpikedGOE, {"n": 50, "beta": (5, 6)}, "beta")
    assert (flat["found"], flat["found_low"], flat["found_high"]) == (None, None, None)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"grid": GRID | {"k": [10, 70]}}, "k must be between 2 and 60"),
        ({"grid": GRID | {"m": 1}}, "does not fit the model"),
        ({"grid": GRID | {"k": []}}, "number of models"),
        ({"find": "n"}, "two ends"),
        ({"find": "x"}, "find must be one of n, k, d"),
        ({"detectors": [lambda x: 1, lambda x: 2]}, "different names"),
        ({"detectors": lambda x: None}, "finite number"),
    ],
)
def test_refusals_leave_no_file(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        small(output=tmp_path / "out.parquet", **options)
    assert not list(tmp_path.iterdir())


def test_parquet_is_not_written_under_another_formats_name(tmp_path):
    with pytest.raises(InputError, match=r"end in \.parquet"):
        small(output=tmp_path / "grid.csv")
    assert not list(tmp_path.iterdir())
