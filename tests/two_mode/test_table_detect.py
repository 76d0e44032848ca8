import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from tolerance import assert_level, fewest_successes

import planted
from planted.models import HiddenRing, PlantedRing, RandomTable, TableGeometry
from planted.searches.table_scan import TableScan

TESTS = ("four-cycles", "ring", "geometry")


def detect(table, seed=0, **options):
    return planted.detect(table, rng=seed, **{"jobs": 1} | options)


def as_table(matrix):
    return planted.Table.from_pairs(matrix.shape, *np.nonzero(matrix))


def f1(group, truth):
    sides = (group.indices, truth.members), (group.column_indices, truth.columns)
    return 2 * sum(len(np.intersect1d(*side)) for side in sides) / sum(len(a) + len(b) for a, b in sides)


def busy_and_popular(seed, shape=(50, 40)):
    rng = np.random.default_rng(seed)
    odds = np.outer(*(rng.lognormal(-1.2, 1, side) for side in shape))
    return as_table(rng.random(odds.shape) < odds / (1 + odds))


def test_level():
    def alarms(draw, **options):
        return [
            detect(draw(seed), seed, resamples=19, max_groups=None if "group" in options else 0, **options).detected
            for seed in range(200)
        ]

    def uniform(seed):
        return RandomTable(14, 12, 0.3).sample(rng=seed).data

    small = partial(busy_and_popular, shape=(18, 14))
    assert_level(alarms(small), alarms(small, group=range(6)), alarms(uniform, null="density"))


def test_the_density_null_counts_hubs_as_structure():
    assert detect(busy_and_popular(0), null="density").detected


@pytest.mark.parametrize(
    "model",
    [
        PlantedRing(300, 200, 30, 20, p=0.6, camouflage=1),
        PlantedRing(800, 800, 6, 6, 0.005),
        PlantedRing(150, 150, 20, 20, 0.5),
        PlantedRing(100, 100, 40, 30),
    ],
    ids=["camouflaged", "tiny", "in a full table", "most of the table"],
)
def test_a_ring_is_found_with_its_columns_and_alone(model):
    samples = [model.sample(rng=seed) for seed in range(3)]
    results = [detect(sample.data, seed) for seed, sample in enumerate(samples)]
    for sample, result in zip(samples, results, strict=True):
        group = result.groups[0]
        assert group.kind == "dense"
        assert f1(group, sample.truth) > 0.85
        assert group.evidence == sorted(group.evidence, reverse=True)
        assert group.observed["edges"] == sample.data.to_scipy()[group.indices][:, group.column_indices].sum()
        assert group.observed["edges"] > group.expected["edges"]
    assert min(len(result.groups) for result in results) == 1


@pytest.mark.parametrize("model", [TableGeometry(150, 120, 50, 45, 2), TableGeometry(200, 200, 90, 80, 5, 0.25)])
def test_a_geometry_is_found_with_its_dimension(model):
    sample = model.sample(rng=0)
    group = detect(sample.data).groups[0]
    assert group.kind == "geometric"
    assert f1(group, sample.truth) > 0.9
    assert group.dimension_interval[0] <= model.d <= group.dimension_interval[1]
    _, found, true = np.intersect1d(group.indices, sample.truth.members, return_indices=True)
    places, truth = np.array(group.positions)[found], sample.truth.positions[true]
    assert np.corrcoef((places @ places.T).ravel(), (truth @ truth.T).ravel())[0, 1] > 0.8


@pytest.mark.parametrize(("blocks", "inside", "between"), [(2, 0.8, 0.2), (3, 0.7, 0.2), (5, 0.6, 0.05)])
def test_communities_are_not_called_a_geometry(blocks, inside, between):
    same = np.equal.outer(np.arange(120) % blocks, np.arange(100) % blocks)
    result = detect(as_table(np.random.default_rng(0).random(same.shape) < np.where(same, inside, between)))
    # Once the others are set aside, the last community is a table with nothing in it.
    assert len(result.groups) >= blocks - 1
    assert {group.kind for group in result.groups} == {"dense"}


def test_a_ring_and_a_geometry_are_both_found():
    geometry = TableGeometry(300, 300, 90, 90, 2, 0.15).sample(rng=0)
    both = HiddenRing(geometry.data, 20, 20).sample(rng=1)
    groups = detect(both.data).groups
    assert max(f1(group, both.truth) for group in groups if group.kind == "dense") > 0.8
    assert max(f1(group, geometry.truth) for group in groups if group.kind == "geometric") > 0.8


def test_the_stated_reach_is_met():
    size = int(detect(RandomTable(120, 90, 0.1).sample(rng=0).data).reach.limits["ring"])
    tables = (PlantedRing(120, 90, size, size, 0.1).sample(rng=seed).data for seed in range(10))
    assert sum(detect(table, max_groups=0, resamples=19).detected for table in tables) >= fewest_successes(10, 0.9)


def test_named_rows_get_their_columns():
    sample = PlantedRing(200, 150, 8, 6).sample(rng=0)
    (group,) = detect(sample.data, group=sample.truth.members).groups
    assert group.found_by == "group"
    assert f1(group, sample.truth) == 1


@pytest.mark.parametrize("test", TESTS)
def test_one_test_runs_alone(test):
    result = detect(PlantedRing(120, 90, 14, 12).sample(rng=0).data, test=test)
    assert result.detected
    assert [each.name for each in result.tests] == [test]


def test_one_seed_gives_one_answer_on_any_workers():
    table = PlantedRing(100, 80, 10, 8).sample(rng=0).data
    assert detect(table).to_dict() == detect(table, jobs=2).to_dict()
    null = planted.nulls.Degrees().fit(table, rng=0)
    here = TableScan.against(null, "auto"), null
    scores = [
        [c.statistic for c in scan.candidates(table.graph, null)]
        for scan, null in (here, pickle.loads(pickle.dumps(here)))
    ]
    assert scores[0] == scores[1]


@given(
    arrays(bool, st.tuples(st.integers(1, 16), st.integers(1, 16))),
    st.sampled_from(["degrees", "density"]),
    st.sampled_from(["auto", *TESTS]),
)
def test_any_small_table_gets_a_verdict(matrix, null, test):
    result = detect(as_table(matrix), null=null, test=test, alpha=0.25, resamples=3)
    assert 0 < result.pvalue <= 1
    assert result.detected or not result.groups
    assert all(result.pvalue <= group.pvalue <= 0.25 for group in result.groups)
    assert "two-mode" in str(result)


@pytest.mark.parametrize("options", [{"size": 5}, {"test": "triangles"}, {"null": "blocks"}, {"density": 0.1}])
def test_options_for_networks_are_refused(options):
    with pytest.raises(planted.InputError, match="two-mode table"):
        detect(busy_and_popular(0), **options)


def test_a_ring_is_found_among_real_departments(real_data):
    sample = HiddenRing(real_data / "networks" / "email-Eu-core.txt.gz", 40, 15).sample(rng=0)
    groups = detect(sample.data, max_groups=40).groups
    assert max(f1(group, sample.truth) for group in groups) >= 0.9
    assert {group.kind for group in groups} == {"dense"}
