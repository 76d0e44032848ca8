import os
import time
from collections import deque
from functools import partial

import pytest

import planted
from planted import models
from planted.engine import processes
from planted.experiments import Detect


@pytest.fixture
def spare(monkeypatch):
    """The process number of one warm spare, which serves this test alone."""
    monkeypatch.setattr(processes, "_spares", [])
    monkeypatch.setattr(processes, "_idle", deque())
    processes.start(1, os.getpid)
    deadline = time.monotonic() + 60
    while (pid := processes.lend(os.getpid)) == os.getpid():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    yield pid
    for each in processes._spares:
        each.shutdown(kill_workers=True)


def test_spares_change_no_result_and_never_run_the_users_code(spare, monkeypatch):
    model, asked, submit = models.PlantedGeometry(60, 20, 4), [], processes._spares[0].submit
    monkeypatch.setattr(processes._spares[0], "submit", lambda *work: asked.append(1) or submit(*work))
    pids = planted.power(model, lambda graph: os.getpid(), draws=40, jobs=2).statistics
    planted.power(model, Detect(test=lambda graph: graph.degrees[0], resamples=19), draws=4, jobs=2)
    assert (set(pids), asked) == ({os.getpid()}, [])
    two, one = (planted.power(model, rng=0, draws=99, jobs=jobs).to_dict() for jobs in (2, 1))
    assert two == one
    assert asked
    assert processes.lend(os.getpid) == spare


def test_work_that_fails_on_a_spare_is_done_here(spare):
    with pytest.raises(ValueError, match="invalid literal"):
        processes.lend(partial(int, "x"))
    assert processes.lend(os.getpid) == os.getpid() != spare
