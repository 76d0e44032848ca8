"""The network kernels beside their peers, and the default run on small and large networks. `speed.py` runs them."""

import resource
import time

import numpy as np
from common import DATA, best_time, network, to_igraph
from graph_level import REAL
from scipy.linalg import blas

import planted
from planted import Graph
from planted.counting.triangles import count_triangles, signed_triangles
from planted.models import ErdosRenyi, PlantedGeometry
from planted.nulls import Degrees
from planted.nulls._swaps import Swaps
from planted.runtime import cores
from planted.theory import cap_threshold


def power_law(n, m, rng):
    weights = (np.arange(n) + 30.0) ** (-1 / 1.3)  # Degrees fall off with exponent 2.3.
    return Graph.from_edges(n, *rng.choice(n, (2, m), p=weights / weights.sum()))


def social(m):
    """Half the edges between power-law degrees, and half within circles of 50, so that every stage has work."""
    rng, n = np.random.default_rng(0), m // 350 * 50
    u = rng.integers(n, size=m * 11 // 20)
    circles = rng.permutation(n)[np.array([u, u // 50 * 50 + rng.integers(50, size=len(u))])]
    return Graph.from_edges(n, *np.hstack((power_law(n, m // 2, rng).pairs, circles)))


def blas_routes(a):
    """Two float32 routes to the statistic: the symmetric product, and a triangular one of half the matrix."""

    def symmetric():
        b = a.astype(np.float32) - np.float32(0.5)
        np.fill_diagonal(b, 0)
        return np.vdot(blas.ssyrk(1.0, b.T).T, b) / 3

    def triangular():
        lower = np.tril(a.astype(np.float32) - np.float32(0.5), -1)
        return np.vdot(blas.strmm(1.0, lower.T, lower.T).T, lower)

    return symmetric, triangular


def dense_counts(sizes=(500, 2000, 8000)):
    for n in sizes:
        graph = ErdosRenyi(n).sample(rng=0).data
        a, value = graph.to_numpy(), signed_triangles(graph, 0.5)
        routes = blas_routes(a)
        if n <= 2000:
            assert all(abs(route() - value) < 1 for route in routes)
        peer = min(best_time(route, warm=n <= 2000) for route in routes)
        time.sleep(0.3)  # BLAS threads spin for a while after a call.
        yield (
            f"Dense signed triangles, n={n:,}",
            "BLAS",
            best_time(lambda g=graph: signed_triangles(g, 0.5, cores())),
            peer,
        )
        if n in (2000, 8000):
            ours = best_time(lambda a=a: planted.detect(a, test="triangles", null="density"))
            yield f"The same through `detect`, from a boolean array, n={n:,}", "BLAS", ours, peer


def sparse_graphs():
    names = ["ca-GrQc.txt", "facebook_combined.txt", "cit-HepTh.txt.gz"] * DATA.is_dir()
    return {name: network(name) for name in names} | {
        "power law, 3 million edges": power_law(400_000, 3_000_000, np.random.default_rng(0))
    }


def to_networkit(graph):
    import networkit

    other = networkit.Graph(graph.n)
    other.addEdges(tuple(ends.astype(np.uint64) for ends in graph.pairs))
    other.indexEdges()
    return other


def graphblas_count(matrix, ordered):
    import graphblas as gb

    if ordered:
        order = np.argsort(-matrix.reduce_rowwise(gb.agg.count).new().to_dense(fill_value=0))
        matrix = matrix[order, order].new()
    lower = gb.select.tril(matrix, -1).new()
    return gb.semiring.plus_pair(lower @ lower.T).new(mask=lower.S).reduce_scalar().value


def sparse_counts():
    import graphblas as gb
    import networkit

    for name, graph in sparse_graphs().items():
        matrix, other = gb.io.from_scipy_sparse(graph.to_scipy().sorted_indices()), to_networkit(graph)
        assert graphblas_count(matrix, True) == count_triangles(graph)
        peers = {
            "python-graphblas": min(best_time(lambda m=matrix, o=o: graphblas_count(m, o), 0.3) for o in (True, False)),
            "NetworKit": min(
                best_time(lambda g=other: networkit.sparsification.TriangleEdgeScore(g).run(), 0.3),
                best_time(lambda g=other: networkit.centrality.LocalClusteringCoefficient(g, True).run(), 0.3),
            ),
        }
        time.sleep(0.3)
        ours = best_time(lambda g=graph: count_triangles(Graph(g.n, pairs=g.pairs), cores()))
        yield (
            f"Sparse triangles with ordering, {name}",
            min(peers, key=peers.get),
            ours,
            min(peers.values()),
        )


def shuffles():
    """Each method gets the fewest steps that leave within 5% of the edges as few in place as a long run does."""
    import networkit

    graphs = {name: graph for name, graph in sparse_graphs().items() if 20_000 < graph.m < 1e6}
    for name, graph in (graphs | {"G(1000, 1/2)": ErdosRenyi(1000).sample(rng=0).data}).items():
        rng, a, other = np.random.default_rng(0), graph.to_scipy(), to_networkit(graph)

        def kept(edges, graph=graph, a=a):
            return a.multiply(Graph.from_edges(graph.n, *np.array(edges).T).to_scipy()).sum() / (2 * graph.m)

        def rewire(steps, graph=graph):
            copy = to_igraph(graph)
            start = time.perf_counter()
            copy.rewire(steps * graph.m // 2)
            return time.perf_counter() - start, copy.get_edgelist()

        def curveball(steps, other=other):
            start = time.perf_counter()
            trades = networkit.randomization.Curveball(other)
            trades.run(networkit.randomization.CurveballGlobalTradeGenerator(steps, other.numberOfNodes()).generate())
            shuffled = trades.getGraph()
            return time.perf_counter() - start, list(shuffled.iterEdges())

        chain = Degrees().fit(graph, rng=rng).chain
        enough = kept(np.transpose(Swaps(graph, None, 20, rng).draw(rng).pairs)) + 0.05
        assert chain.draw(rng).to_scipy().multiply(chain.current().to_scipy()).sum() / (2 * graph.m) <= enough
        peers = {}
        for peer, method in {"igraph rewire": rewire, "NetworKit Curveball": curveball}.items():
            runs = (method(steps) for steps in (1, 2, 3, 4, 5, 6, 8, 11, 16, 24, 40))
            peers[peer] = next(seconds for seconds, edges in runs if kept(edges) <= enough)
        ours = best_time(lambda chain=chain, rng=rng: chain.draw(rng))
        yield f"One degree-preserving draw, {name}", min(peers, key=peers.get), ours, min(peers.values())


def sampling():
    rng = np.random.default_rng(0)

    def by_floats(n, q, k):
        upper = np.triu(rng.random((n, n), np.float32) < q, 1)
        if k:
            points = rng.standard_normal((k, 8))
            points /= np.linalg.norm(points, axis=1, keepdims=True)
            upper[:k, :k] = np.triu(points @ points.T >= cap_threshold(q, 8), 1)
        return upper | upper.T

    for n, q, k in [(1000, 0.5, 0), (5000, 0.3, 0), (1000, 0.5, 80), (5000, 0.3, 400)]:
        model = PlantedGeometry(n, k, 8, q) if k else ErdosRenyi(n, q)
        name = f"Sampling {f'planted geometry, k={k}, in ' * bool(k)}G({n}, {q})"
        ours = best_time(lambda model=model: model.sample(rng=rng), 0.3)
        yield name, "NumPy", ours, best_time(lambda n=n, q=q, k=k: by_floats(n, q, k), 0.3)


def rows():
    for study in (dense_counts, sparse_counts, shuffles, sampling):
        yield from study()


def default_run(data, **options):
    return best_time(lambda: planted.detect(data, rng=0, **options), 1e-9, warm=False)


def warm_up():
    for data in (social(20_000), PlantedGeometry(300, 80, 4).sample(rng=0).data, ErdosRenyi(400).sample(rng=0).data):
        planted.detect(data, rng=0)


def dense_graphs():
    models = {"one group": PlantedGeometry(1000, 80, 8), "nothing hidden": ErdosRenyi(1000)}
    return {f"dense, 1,000 vertices, {name}": model.sample(rng=0).data for name, model in models.items()}


def real():
    warm_up()
    for name in REAL * DATA.is_dir():
        yield f"Default run, {name}, {network(name).m:,} edges", default_run(network(name))
    for name, graph in dense_graphs().items():
        yield f"Default run, {name}", default_run(graph)


def second_core():
    warm_up()
    graphs = {name: network(name) for name in ["facebook_combined.txt", "cit-HepTh.txt.gz"] * DATA.is_dir()}
    graphs["1 million edges with communities"] = social(10**6)
    graphs["1 million edges, hubs alone"] = power_law(150_000, 10**6, np.random.default_rng(0))
    graphs["dense, 2,000 vertices, nothing hidden"] = ErdosRenyi(2000).sample(rng=0).data
    for name, graph in graphs.items():
        yield f"Two cores, {name}", "one core", default_run(graph, jobs=2), default_run(graph, jobs=1)


def large_dense():
    warm_up()
    graph = PlantedGeometry(10_000, 500, 8).sample(rng=0).data
    yield "Default run, dense, 10,000 vertices, one group", default_run(graph)


def largest():
    """The process has done nothing larger, so its peak memory is that of the run on ten million edges."""
    warm_up()
    seconds = default_run(social(10**7))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    yield f"Default run, 10 million edges with communities (peak {peak:.1f} GB)", seconds


def without_avx512():
    """`speed.py` has the kernels of this part compiled for AVX2."""
    work, *figures = next(dense_counts([2000]))
    yield f"{work}, compiled for AVX2", *figures
    warm_up()
    for name, graph in dense_graphs().items():
        yield f"Default run, {name}, compiled for AVX2", default_run(graph)
