import numpy as np
import pytest
from scipy.spatial.distance import pdist

import planted
from planted import InputError, models


@pytest.mark.parametrize(
    "options",
    [
        {"d": 2},
        {"d": 1, "flat": True},
        {"d": 3, "flat": True, "beta": 2},
        {"d": 3, "beta": 1.5, "gamma": 2.3},
        {"d": 12, "noise": 0.3},
    ],
)
def test_the_mean_degree_is_the_one_asked_for(options):
    graph = models.LatentGeometry(2000, degree=14, **options).sample(rng=0).data
    assert 2 * graph.m / graph.n == pytest.approx(14, rel=0.06)


@pytest.mark.parametrize("flat", [False, True])
def test_a_sharp_link_joins_just_the_nearest_pairs(flat):
    sample = models.LatentGeometry(150, 3, 40, flat=flat).sample(rng=0)
    distances, joined = pdist(sample.truth.positions), sample.data.to_numpy()[np.triu_indices(150, 1)]
    assert distances[joined].max() < 1.001 * distances[~joined].min()


def test_noise_redraws_that_share_of_the_pairs():
    sample = models.PlantedLatentGeometry(400, 300, 3, q=0.3, noise=0.2).sample(rng=0)
    distances = pdist(sample.truth.positions)
    joined = sample.data.subgraph(sample.truth.members).to_numpy()[np.triu_indices(300, 1)]
    near, far = distances < np.quantile(distances, 0.25), distances > np.quantile(distances, 0.35)
    assert (joined[near].mean(), joined[far].mean()) == pytest.approx((0.8 + 0.2 * 0.3, 0.2 * 0.3), abs=0.015)


def test_hubs_stay_in_the_null_and_triangles_do_not():
    model = models.LatentGeometry(2000, 2, 10, beta=3, gamma=2.8)
    data, null = model.sample(rng=0), model.null().sample(rng=0)
    assert not len(null.truth.members)
    assert null.data.degrees.std() == pytest.approx(data.data.degrees.std(), rel=0.25)
    assert planted.count_triangles(null.data) < planted.count_triangles(data.data) / 4


def test_a_hidden_geometry_keeps_the_backgrounds_degrees():
    background = models.BlockModel(300, 1, 0.2, 0.2, spread=6).sample(rng=0).data
    model = models.HiddenLatentGeometry(background, 140, 3, beta=3, noise=0.1)
    sample = model.sample(rng=0)
    before, after = (graph.subgraph(sample.truth.members) for graph in (background, sample.data))
    assert after.m == pytest.approx(before.m, rel=0.06)
    assert np.corrcoef(before.degrees, after.degrees)[0, 1] > 0.6
    assert np.corrcoef(pdist(sample.truth.positions), after.to_numpy()[np.triu_indices(140, 1)])[0, 1] < -0.4
    assert model.null().sample(rng=0).data.m == background.m


def test_power_takes_a_latent_model():
    model = models.PlantedLatentGeometry(80, 60, 2, q=0.3, flat=True, beta=3)
    assert planted.power(model, "triangles", draws=20, rng=0, jobs=1).power.value == 1


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"d": 1}, "d"),
        ({"beta": 1}, "beta"),
        ({"gamma": 2}, "gamma"),
        ({"noise": 2}, "noise"),
        ({"degree": 99}, "degree"),
    ],
)
def test_parameters_out_of_range_are_refused(options, name):
    with pytest.raises(InputError, match=f"^{name} must"):
        models.LatentGeometry(**{"n": 100, "d": 2, "degree": 8} | options)
