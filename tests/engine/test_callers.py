"""`detect` gives the same answer from threads, forks and other libraries' workers."""

import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import CancelledError, ThreadPoolExecutor

import joblib
import pytest
from threadpoolctl import threadpool_info

import planted
from planted.runtime import checkpoint, imap


def answer(_=None):
    data = planted.models.PlantedClique(60, 14, 0.2).sample(rng=0).data
    return planted.detect(data, rng=0, resamples=19, jobs=2).to_json()


def test_from_several_threads_and_blas_is_left_as_it_was():
    expected, before = answer(), [pool["num_threads"] for pool in threadpool_info()]
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(answer, range(8))) == {expected}
    assert [pool["num_threads"] for pool in threadpool_info()] == before


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="this system cannot fork")
def test_after_a_fork_from_a_process_whose_pool_has_run():
    expected = answer()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(sys.modules[__name__].answer).get(120) == expected


def test_inside_joblib_workers():
    data = planted.models.PlantedClique(60, 14, 0.2).sample(rng=0).data
    results = joblib.Parallel(2)(joblib.delayed(planted.detect)(data, rng=0, resamples=19, jobs=2) for _ in range(2))
    assert {result.to_json() for result in results} == {answer()}


def test_work_that_nobody_waits_for_ends_at_its_next_checkpoint():
    started, ended = threading.Event(), threading.Event()

    def task(endless):
        try:
            while endless:
                started.set()
                checkpoint()
        except CancelledError:
            ended.set()

    results = imap(task, [False, True], 2)
    next(results)
    assert started.wait(60)
    assert not ended.is_set()
    results.close()
    assert ended.wait(60)
    assert list(imap(lambda _: checkpoint(), range(4), 2)) == [None] * 4


def test_the_subpackages_are_reachable_from_a_bare_import():
    check = "import planted; print(planted.experiments.Detect, planted.nulls.Degrees, planted.io.write)"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True).returncode == 0


def test_importing_loads_nothing_heavy():
    check = "import planted, sys; print(sorted({'numpy', 'numba', 'polars', 'matplotlib'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", check], capture_output=True, text=True).stdout.strip() == "[]"
