"""Message passing and membership, each on its own."""

import numpy as np
import pytest
from slow_graphs import f1

from planted import models, nulls
from planted.counting.motifs import EDGES, TRIANGLES
from planted.groups.membership import membership, polished
from planted.groups.selection import select
from planted.searches.message_passing import Schedule, pass_messages


def residual_of(sample):
    return nulls.Density().fit(sample.data).residual()


def top_f1(ranking, sample):
    return f1(np.argsort(-ranking)[: len(sample.truth.members)], sample.truth.members)


@pytest.mark.parametrize(
    ("model", "motif", "schedule"),
    [
        (models.PlantedClique(900, 33), EDGES, Schedule(12, 0.05)),
        (models.PlantedGeometry(600, 60, 4), TRIANGLES, Schedule(28, 0.2)),
    ],
    ids=["edges", "triangles"],
)
def test_message_passing_finds_members_that_one_pass_does_not(model, motif, schedule):
    first, last = [], []
    for seed in range(5):
        residual = residual_of(sample := model.sample(rng=seed))
        z = motif.total(residual)[2].z
        first.append(top_f1(z, sample))
        last.append(top_f1(pass_messages(residual, motif, schedule, z / 2, 0.0), sample))
    assert np.median(first) < 0.6
    assert np.median(last) > 0.9


def test_onsagers_term_keeps_noise_from_feeding_on_itself():
    class Uncorrected(type(EDGES)):
        def onsager(self, residual, slope, overlap):
            return np.zeros(residual.n)

    residual, schedule = residual_of(models.ErdosRenyi(1500).sample(rng=0)), Schedule(12, 0.05, 2, 2)

    def excess_spread(motif):
        """With nothing hidden, state evolution has the field mu (z - mu / 2) for a standard normal z."""
        return np.std(pass_messages(residual, motif, schedule, np.zeros(1500), 0.0) / 2) - 1

    assert abs(excess_spread(EDGES)) < excess_spread(Uncorrected()) / 2


def test_membership_infers_the_group_and_its_size_from_a_rough_start():
    model, motif = models.PlantedGeometry(400, 70, 3), TRIANGLES
    sample = model.sample(rng=0)
    truth = sample.truth.members
    start = np.union1d(truth[::2], np.setdiff1d(np.arange(400), truth)[: model.k // 4])
    chances = membership(residual_of(sample), motif, start)
    assert f1(start, truth) < 0.6
    assert f1(np.flatnonzero(chances > 0.5), truth) > 0.95
    assert chances.sum() == pytest.approx(model.k, rel=0.05)


def test_polishing_goes_round_a_circle_from_one_side():
    sample = models.PlantedGeometry(400, 50, 2).sample(rng=0)
    arc = sample.truth.members[sample.truth.positions[:, 0] > -0.3]
    members, chances = polished(nulls.Degrees().fit(sample.data), arc)
    assert f1(arc, sample.truth.members) < 0.8
    assert f1(members, sample.truth.members) > 0.97
    assert np.median(chances) > 0.99


@pytest.mark.parametrize(("whole", "chosen"), [(25, {0: [], 1: [], 3: []}), (35, {2: [0, 1], 3: []})])
def test_a_set_replaces_its_parts_only_with_more_evidence_than_they_have_together(whole, chosen):
    sets = [np.arange(10), np.arange(10, 21), np.arange(22), np.arange(20, 32)]
    assert select(sets, np.array([10.0, 20, whole, 5]), 40, 40) == chosen
