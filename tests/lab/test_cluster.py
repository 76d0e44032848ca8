import os
import signal
import socket
import threading

import pytest

import planted
from planted import InputError, models
from planted.engine import Run, cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    web = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, scheduler_kwargs=web
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        yield client


def study(**options):
    grid = {"n": 60, "k": [15, 25], "d": [2, 8]}
    detectors = {"paper": "triangles", "own": lambda graph, rng: graph.m + rng.random()}
    return planted.sweep(models.PlantedGeometry, grid, detectors, draws=100, rng=0, **options)


def test_replicates_run_on_the_workers(client):
    with cluster.on_cluster(Run(0), client) as run:
        assert run.jobs == 2
        assert set(run.replicate(lambda rng: os.getpid(), "where", 20)) <= set(client.run(os.getpid).values())
    assert client.status == "running"


def test_a_cluster_gives_the_local_table(client):
    assert study(cluster=client.scheduler.address).equals(study(jobs=1))


@pytest.mark.parametrize("model", [models.PlantedDense(400, 30, 0.6, 0.1), models.SpikedTensor(12, 4)], ids=repr)
def test_calibration_gives_the_local_result(client, model):
    data = model.sample(rng=0).data
    there, here = (planted.detect(data, resamples=19, rng=0, **where) for where in ({"cluster": client}, {"jobs": 1}))
    assert (there.tests, there.groups, there.components) == (here.tests, here.groups, here.components)


def test_detect_runs_inside_the_users_own_tasks(client):
    data = models.PlantedClique(60, 14, 0.2).sample(rng=0).data
    tasks = [client.submit(planted.detect, data, rng=0, resamples=19, jobs=2, pure=False) for _ in range(3)]
    assert client.gather(tasks) == [planted.detect(data, rng=0, resamples=19)] * 3


def test_errors_come_back_as_they_are(client):
    with pytest.raises(InputError, match="gives graphs"):
        planted.power(models.SpikedGOE(9, 1), "triangles", cluster=client)
    lock = threading.Lock()
    with pytest.raises(InputError, match="cannot be pickled"):
        planted.power(models.SpikedGOE(9, 1), lambda matrix: lock.locked(), cluster=client)


def test_the_death_of_the_worker_that_holds_the_work_changes_nothing(client):
    pids, killed = client.run(os.getpid), []

    def kill_once(stage, done, total):
        if done > total / 4 and not killed:
            holders = [held for key, held in client.who_has().items() if "unpack" in key and held]
            killed.append(pids[holders[-1][0]])
            os.kill(killed[0], signal.SIGKILL)

    assert study(cluster=client, progress=kill_once).equals(study(jobs=1))
    assert killed


def test_bad_clusters_are_refused(monkeypatch):
    monkeypatch.setattr(cluster, "_PATIENCE", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach"):
            study(cluster=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    for wrong in 4, "":
        with pytest.raises(InputError, match="must be a Dask client"):
            study(cluster=wrong)
