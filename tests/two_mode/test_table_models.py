import numpy as np
import pytest

import planted
from planted.models import HiddenRing, HiddenTableGeometry, PlantedRing, RandomTable, TableGeometry


def block(sample):
    return sample.data.to_scipy().toarray()[np.ix_(sample.truth.members, sample.truth.columns)]


def test_a_ring_adds_its_cells_and_as_much_camouflage_and_removes_nothing():
    background = RandomTable(400, 2000, 0.002).sample(rng=0).data
    sample = HiddenRing(background, 30, 20, p=0.5, camouflage=1).sample(rng=1)
    added = (sample.data.to_scipy() - background.to_scipy()).toarray()
    inside = added[np.ix_(sample.truth.members, sample.truth.columns)].sum()
    assert added.min() == 0
    assert added.sum() == added[sample.truth.members].sum()
    assert inside == pytest.approx(300, abs=4 * np.sqrt(150))
    assert added.sum() - inside == pytest.approx(inside, rel=0.05)
    assert sample.data.reading.repeats == 0


def test_a_geometry_keeps_every_cell_s_probability():
    means = [block(TableGeometry(60, 50, 40, 30, 3, 0.2).sample(rng=seed)).mean() for seed in range(40)]
    assert np.mean(means) == pytest.approx(0.2, abs=4 * np.sqrt(0.16 / 1200 / 40))


def test_a_geometry_in_an_uneven_table_keeps_its_degrees():
    rng = np.random.default_rng(0)
    filled = rng.random((120, 100)) < np.outer(rng.uniform(0.1, 0.9, 120), rng.uniform(0.1, 0.9, 100))
    background = planted.Table.from_pairs(filled.shape, *np.nonzero(filled))
    model = HiddenTableGeometry(background, 50, 40, 3, redraw=True)
    mean = np.mean([model.sample(rng=seed).data.graph.degrees for seed in range(60)], axis=0)
    assert np.abs(mean - background.graph.degrees).max() < 4.5 * np.sqrt(30 / 60)
    assert len(model.null().sample(rng=0).truth.members) == 0


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: PlantedRing(10, 10, 11, 3), "k must be between 2 and 10"),
        (lambda: PlantedRing(10, 10, 3, 3, p=2), "p must be between"),
        (lambda: TableGeometry(10, 10, 3, 3, 1), "d must be at least 2"),
        (lambda: RandomTable(10**6, 10**6), "must be at most"),
    ],
)
def test_bad_parameters_are_refused(make, message):
    with pytest.raises(planted.InputError, match=message):
        make()
