import os
import time
from functools import partial

import pytest

import planted
from planted import models
from planted.engine import processes


@pytest.fixture
def spare(monkeypatch):
    """The process number of one warm spare, which serves this test alone."""
    monkeypatch.setattr(processes, "_spares", [])
    processes.start(1, os.getpid)
    deadline = time.monotonic() + 60
    while (pid := processes.lend(os.getpid)) == os.getpid():
        assert time.monotonic() < deadline
        time.sleep(0.02)
    yield pid
    processes._kill_all()


def test_spares_change_no_result_and_never_run_the_users_code(spare, monkeypatch):
    model, asked, ask = models.PlantedGeometry(60, 20, 4), [], processes._Spare.ask
    monkeypatch.setattr(processes._Spare, "ask", lambda self, work: asked.append(1) or ask(self, work))
    pids = planted.power(model, lambda graph: os.getpid(), draws=40, jobs=2).statistics
    assert (set(pids), asked) == ({os.getpid()}, [])
    assert (
        planted.power(model, rng=0, draws=99, jobs=2).to_dict()
        == planted.power(model, rng=0, draws=99, jobs=1).to_dict()
    )
    assert asked
    assert processes.lend(os.getpid) == spare


def test_work_that_fails_on_a_spare_is_done_here(spare):
    with pytest.raises(ValueError, match="invalid literal"):
        processes.lend(partial(int, "x"))
    assert processes.lend(os.getpid) == os.getpid() != spare
