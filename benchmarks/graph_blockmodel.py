"""The default run beside graph-tool's block model fit. Both start from the graph in memory, and may use every core.

graph-tool is not on PyPI, so GRAPH_TOOL_PYTHON names an interpreter that has it, such as the one that
`micromamba create -c conda-forge graph-tool-base` makes. Without the variable, `speed.py` leaves this row as it is.
"""

import os
import subprocess

import numpy as np
from common import best_time, network

import planted

PEER = """
import sys, time, numpy, graph_tool.all as gt
graph = gt.Graph(numpy.frombuffer(sys.stdin.buffer.read(), numpy.int32).reshape(-1, 2), directed=False)
start = time.perf_counter()
gt.minimize_blockmodel_dl(graph)
print(time.perf_counter() - start)
"""


def rows():
    if python := os.environ.get("GRAPH_TOOL_PYTHON"):
        graph = network("cit-HepTh.txt.gz")
        ours = best_time(lambda: planted.detect(graph, rng=0))
        edges = np.column_stack(graph.pairs).tobytes()
        theirs = subprocess.run([python, "-I", "-c", PEER], input=edges, capture_output=True, check=True).stdout
        yield "Default run, cit-HepTh.txt.gz", "graph-tool's block model", ours, float(theirs)
