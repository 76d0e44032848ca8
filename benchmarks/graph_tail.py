"""The far tail of the signed-triangle test's limit law, at the smallest graphs for which it is used.

python benchmarks/graph_tail.py N Q DRAWS
"""

import sys

import numpy as np

from planted.counting.triangles import signed_triangles
from planted.models.uniform import gnq
from planted.searches.totals import limit_pvalue
from planted.theory import triangle_null_cumulants

if __name__ == "__main__":
    n, q, draws = int(sys.argv[1]), float(sys.argv[2]), int(sys.argv[3])
    rng, spread = np.random.default_rng(0), triangle_null_cumulants(n, q).variance ** 0.5
    pvalues = np.array([limit_pvalue(signed_triangles(gnq(n, q, rng), q) / spread, n, q) for _ in range(draws)])
    rates = " | ".join(f"{np.mean(pvalues <= level):.2g}" for level in (0.05, 0.01, 0.001, 0.0001))
    print(f"| G({n}, {q}) | {draws:,} | {rates} |")
