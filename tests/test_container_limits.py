"""Cores and memory are a container's, in either version of Linux's control groups."""

import os

import pytest

from planted import runtime

GROUPS = {
    "0::/pod/job": {"pod/cpu.max": "50000 100000", "pod/job/cpu.max": "max 100000", "pod/job/memory.max": "1000000"},
    "0::/": {"cpu.max": "100000 100000", "memory.max": "1000000"},
    "4:cpu,cpuacct:/host/job\n3:memory:/host/job": {
        "cpu/cpu.cfs_quota_us": "100000",
        "cpu/cpu.cfs_period_us": "100000",
        "memory/memory.limit_in_bytes": "1000000",
    },
}


@pytest.fixture
def limits(monkeypatch, tmp_path):
    def limits(membership, files):
        for name, text in {"own": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text + "\n")
        with monkeypatch.context() as patch:
            patch.setattr(runtime, "_GROUPS", tmp_path)
            patch.setattr(runtime, "_OWN_GROUPS", tmp_path / "own")
            patch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
            return runtime.cores.__wrapped__(), runtime.memory.__wrapped__()

    return limits


@pytest.mark.parametrize("membership", GROUPS)
def test_the_tightest_limit_holds(limits, membership):
    assert limits(membership, GROUPS[membership]) == (1, 1_000_000)


def test_without_a_limit_the_machine_is_used(limits):
    files = {"memory.max": "max", "cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"}
    cores, memory = limits("0::/\n4:cpu:/", files)
    assert cores == 64
    assert memory > 1e8
