"""The default run beside graph-tool's block model fit, on one network.

    python benchmarks/graph_blockmodel.py PYTHON [NETWORK]

graph-tool is not on PyPI, so PYTHON is an interpreter that has it: `micromamba create -c conda-forge graph-tool-base`.
Both start from the graph in memory, and may use every core.
"""

import subprocess
import sys

import numpy as np
from common import best_time, network

import planted

PEER = """
import sys, time, numpy, graph_tool, graph_tool.inference
graph = graph_tool.Graph(numpy.frombuffer(sys.stdin.buffer.read(), numpy.int32).reshape(-1, 2), directed=False)
start = time.perf_counter()
graph_tool.inference.minimize_blockmodel_dl(graph)
print(time.perf_counter() - start)
"""


def main(python, name="cit-HepTh.txt.gz"):
    graph = network(name)
    ours = best_time(lambda: planted.detect(graph, rng=0))
    print(f"planted: {ours:.1f} s", flush=True)
    edges = np.column_stack(graph.pairs).tobytes()
    theirs = float(subprocess.run([python, "-I", "-c", PEER], input=edges, capture_output=True, check=True).stdout)
    print(f"graph-tool: {theirs:.1f} s, {theirs / ours:.1f} times as long")


if __name__ == "__main__":
    main(*sys.argv[1:])
