"""Time everything beside its peers, and write the table into docs/performance.md.

    python benchmarks/speed.py [PART ...]

With no part named, all run, in about 20 minutes. Named parts replace only their own rows. Run it on a
machine that is doing nothing else. Each part runs in a process of its own, so that one peer's threads
cannot slow the next.
"""

import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

PAGE = Path(__file__).resolve().parents[1] / "docs" / "performance.md"
PARTS = [
    "graph_speed.rows",
    "io_speed.rows",
    "graph_blockmodel.rows",
    "arrays_speed.rows",
    "lab_speed.rows",
    "speed.times",
    "io_speed.times",
    "graph_speed.real",
    "graph_speed.second_core",
    "graph_speed.large_dense",
    "graph_speed.largest",
    "arrays_speed.times",
    "two_mode_speed.times",
    "lab_speed.times",
    "lab_speed.reproduce",
    "graph_speed.without_avx512",
]
AVX2 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt"}
LIBRARIES = ["numpy", "numba", "igraph", "networkit", "python-graphblas", "tensorly"]


def times():
    """The command line's start-up, warm and with no kernel cached."""

    def timed(*arguments, **variables):
        start = time.perf_counter()
        command = [Path(sys.executable).with_name("planted"), *arguments]
        subprocess.run(command, env=os.environ | variables, capture_output=True, check=True)
        return time.perf_counter() - start

    yield "`planted --help`", min(timed("--help") for _ in range(5))
    with tempfile.TemporaryDirectory() as folder:
        small = f"{folder}/small.txt"
        timed(
            "sample",
            "blocks",
            *["--n", "120", "--blocks", "6", "--p", "0.5", "--q", "0.03", "--seed", "0", "-o"],
            small,
        )
        cold, *warm = (timed("detect", small, "--seed", "0", NUMBA_CACHE_DIR=folder) for _ in range(4))
    yield "A small file with six communities, whole process, first time", cold
    yield "A small file with six communities, whole process, warm", min(warm)


def seconds(value):
    return f"{value * 1e3:.3g} ms" if value < 1 else f"{value:.3g} s"


def as_row(work, *figures):
    """A part gives its work with a time alone, or with a peer's name, our time and the peer's."""
    if len(figures) == 1:
        return f"| {work} | {seconds(*figures)} |"
    peer, ours, theirs = figures
    return f"| {work} | {seconds(ours)} | {peer} | {seconds(theirs)} | {theirs / ours:,.{int(theirs < 10 * ours)}f}x |"


def hardware():
    info = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = re.search(r"model name\s*: (.*)", info)
    vector = "with" if "avx512_vpopcntdq" in info else "without"
    libraries = ", ".join(f"{library} {version(library)}" for library in LIBRARIES)
    return (
        f"{name[1] if name else platform.machine()}, {os.cpu_count()} cores, {vector} AVX-512 population count; "
        f"Python {platform.python_version()}, {libraries}."
    )


def main(parts):
    # A BLAS held to an older processor's kernels would flatter us.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    for part in parts or PARTS:
        chosen = variables | AVX2 if part.endswith("without_avx512") else variables
        output = subprocess.check_output([sys.executable, __file__, "--measure", part], env=chosen, text=True)
        page = re.sub(r"(?<=\*\*Hardware\.\*\* ).*", hardware(), PAGE.read_text())
        for figures in json.loads(output.splitlines()[-1]):
            row, end = as_row(*figures), "\n\n## Method" if len(figures) == 2 else "\n\n## Times"
            print(row, flush=True)
            work = re.escape(re.split(r" \(peak| \| ", row)[0])
            page, replaced = re.subn(rf"^{work}( \(peak.*?)? \| .*$", lambda _, row=row: row, page, flags=re.M)
            page = page if replaced else page.replace(end, f"\n{row}{end}")
        PAGE.write_text(page)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        module, function = sys.argv[2].split(".")
        print(json.dumps(list(getattr(import_module(module), function)())))
    else:
        main(sys.argv[1:])
