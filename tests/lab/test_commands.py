import json

import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import planted
from planted import Graph, Table, models, theory
from planted.cli import main
from planted.experiments import read_sweep
from planted.experiments.papers import FIGURES
from planted.experiments.theory_facts import SHEETS


def run(line, *more, status=0):
    result = CliRunner().invoke(main, [*line.split(), *map(str, more)], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


SMALL = {
    "degree": 4,
    "n": 40,
    "rows": 40,
    "columns": 30,
    "k": 8,
    "width": 6,
    "d": 3,
    "q": 0.03,
    "p": 0.6,
    "beta": 2,
    "blocks": 2,
}


def cells(data):
    if isinstance(data, Table):
        return data.to_scipy().toarray()
    return np.asarray(data if isinstance(data, Graph | np.ndarray) else data.values)


@pytest.mark.parametrize("name", models.MODELS)
def test_every_model_is_sampled_to_a_file_that_reads_back_whole(name, tmp_path):
    given = {
        key: value for key, value in (SMALL | {"shape": (4, 5, 6)}).items() if key in models.MODELS[name].__match_args__
    }
    sample = models.MODELS[name](**given).sample(rng=7)
    path = tmp_path / ("data.npy" if isinstance(sample.data, np.ndarray) else "data.csv")
    options = [f"--{key}={'4x5x6' if key == 'shape' else value}" for key, value in given.items()]
    run(f"sample {name} --seed 7 -o", path, *options)
    assert np.array_equal(cells(planted.read(path)), cells(sample.data))
    truth = json.loads(path.with_name(f"{path.name}.truth.json").read_text())
    assert (truth["schema"], truth["model"], truth["members"]) == (1, name, sample.truth.members.tolist())
    assert json.loads(run(f"power {name} --draws 2 --alpha 0.5 --json", *options).stdout)["model"] == name


def test_sample_of_the_null_hides_nothing(tmp_path):
    run("sample planted-clique --n 30 --k 9 --null -o", tmp_path / "g.csv", "--truth", tmp_path / "t.json")
    assert json.loads((tmp_path / "t.json").read_text())["members"] == []


SHEET_LINES = {
    "gnq": "--n 100",
    "planted-geometry": "--n 6 --k 4 --d 2 --q 0.4",
    "geometric": "--n 100 --d 1e12",
    "planted-dense": "--n 100 --k 10 --p 0.9",
    "planted-clique": "--n 100 --k 10",
    "phase": "--alpha 2 --beta 0.9",
    "moment": "--edges a-b,a-c,a-d,b-c,b-d,c-d --d 5 --q 0.3",
    "goe": "--n 100",
    "spiked-goe": "--n 100 --beta 9",
    "hidden-clique": "--n 100 --k 8",
    "spiked-matrix": "--rows 50 --columns 200 --beta 0.5",
    "spiked-tensor": "--n 30 --beta 1.2",
    "asymmetric-tensor": "--shape 20x20x20 --beta 1.5",
}


@pytest.mark.parametrize("name", SHEETS)
def test_every_sheet_prints_the_same_facts_as_text_and_json(name):
    line = f"theory {name} {SHEET_LINES[name]}"
    stored = json.loads(run(f"{line} --json").stdout, parse_constant=pytest.fail)
    assert 0 < len(stored["basis"]) == len(run(line).stdout.splitlines()) == len(stored) - 4


def test_theory_answers_the_inverse_question():
    stored = json.loads(run("theory planted-geometry --n 1000 --d 8 --power 0.8 --json").stdout)
    assert stored["smallest_k"] == theory.smallest_group(1000, 8, 0.5, power=0.8)


def test_power_prints_what_the_library_returns():
    result = planted.power(models.SpikedGOE(50, 1.5), "trace", draws=50, rng=2)
    line = "power spiked-goe --n 50 --beta 1.5 --detector trace --draws 50 --seed 2"
    assert (run(line).stdout, json.loads(run(f"{line} --json").stdout)) == (f"{result}\n", result.to_dict())


def test_sweep_expands_lists_and_ranges(tmp_path):
    run("sweep geometric --n 12,13 --d 2:32:x4 --q 0.1:0.3:0.1 --draws 19 -o", tmp_path / "t.parquet")
    table = read_sweep(tmp_path / "t.parquet")
    assert [table[name].unique().sort().to_list() for name in "ndq"] == [
        [12, 13],
        [2, 8, 32],
        [0.1, 0.2, 0.3],
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("power nothing", "MODEL must be one of"),
        ("power planted-geometry --n 200 --k 350 --d 2", "k must be between 2 and 200; got 350"),
        ("power gnq --n 2.5", "expected integer"),
        ("power gnq --n 1e999999999", "expected integer"),
        ("theory planted-geometry --n 200", "give k, d or both"),
        ("theory spiked-goe --n 200 --beta nan", "finite"),
        ("theory moment --edges 0-1-2 --d 4", "two different vertices"),
        ("sweep gnq --n 5:9:0 -o t.parquet", "FIRST:LAST:STEP"),
        ("sweep gnq --n 9 --target 0.5 -o t.parquet", "--find"),
        ("sample gnq --n 9 -o g.csv --truth g.csv", "another file"),
        ("sample goe --n 9 -o missing/m.npy", "no folder"),
        ("reproduce -o figures --only nothing", "must be one of"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_file(line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in run(line, status=2).stderr
    assert not list(tmp_path.iterdir())


def test_reproduce_writes_every_figure_and_table(tmp_path):
    assert len(run("reproduce --quick --jobs 1 -o", tmp_path).stdout.splitlines()) == 3 * len(FIGURES)
    assert all((tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF") for name in FIGURES)
    thresholds = pl.read_csv(tmp_path / "tensor-thresholds.csv")
    assert thresholds["beta_2nd"].to_list() == pytest.approx(thresholds["printed_beta_2nd"].to_list(), abs=1e-5)
    power = dict(pl.read_csv(tmp_path / "phase-diagram.csv").group_by("phase").agg(pl.mean("power")).rows())
    assert power["easy"] > 0.5 > power["impossible"]
