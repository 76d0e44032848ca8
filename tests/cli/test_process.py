"""The command as a process of its own: what it loads, and how it meets Ctrl-C and closed pipes."""

import os
import signal
import subprocess
import sys

import numpy as np
import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals and closes pipes")

ENDLESS = """
import numpy
from planted import api, cli
from planted.io.atomic import replacing
from planted.runtime import imap, kernel

@kernel
def spin(state):
    while state != 0:  # A xorshift generator never reaches zero.
        state ^= state << numpy.uint64(13)
        state ^= state >> numpy.uint64(7)
    return state

def detect(*_, jobs, **__):
    spin(numpy.uint64(0))
    with replacing("half-written.csv"):
        print("spinning", flush=True)
        list(imap(spin, [numpy.uint64(1)], jobs))

api.detect = detect
cli.main()
"""


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([sys.executable, *map(str, arguments)], **pipes | options)


@pytest.mark.parametrize("command", [[], ["detect"], ["demo"]])
def test_help_loads_no_heavy_library(command):
    out, err = start("-X", "importtime", "-m", "planted", *command, "--help").communicate()
    assert out.startswith("Usage: planted")
    loaded = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "numba", "polars", "matplotlib", "scipy", "rich"}


@posix
@pytest.mark.parametrize("jobs", [1, 2])
def test_ctrl_c_stops_a_kernel_that_never_returns(jobs, tmp_path):
    environment = {**os.environ, "PLANTED_NO_CACHE": "1"}
    arguments = ["detect", "in.csv", "--jobs", jobs, "--report", "out.html"]
    with start("-c", ENDLESS, *arguments, cwd=tmp_path, env=environment) as process:
        try:
            assert process.stdout.readline() == "spinning\n"
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.2)
            process.send_signal(signal.SIGINT)
            _, err = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130
    compiling, interrupted = err.splitlines()
    assert compiling.startswith("Compiling")
    assert interrupted == "Interrupted."
    assert not list(tmp_path.iterdir())


@posix
def test_a_closed_pipe_is_quiet_and_the_files_are_still_written(tmp_path):
    np.save(tmp_path / "in.npy", np.random.default_rng(0).normal(size=(20, 30)))
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["detect", "in.npy", "--test", "eigenvalue", "--factors", "out.csv"]
    process = start("-m", "planted", *arguments, cwd=tmp_path, stdout=writer)
    os.close(writer)
    assert all(line.startswith(("Wrote", "Compiling")) for line in process.communicate()[1].splitlines())
    assert (tmp_path / "out.csv").exists()


@posix
def test_the_file_on_standard_input_is_not_written_over(tmp_path):
    (tmp_path / "in.csv").write_text("a,b\n")
    with (tmp_path / "in.csv").open() as source:
        process = start("-m", "planted", "detect", "-", "--members", "in.csv", cwd=tmp_path, stdin=source)
        assert "is an input" in process.communicate()[1]
    assert process.returncode == 2
