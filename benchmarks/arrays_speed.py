"""Speed on arrays beside TensorLy and Lanczos, and the default run's times."""

import time
from statistics import median

import numpy as np
from scipy.sparse.linalg import eigsh

import planted
from planted.lowrank.rank_one import rank_one
from planted.models import GOE, HiddenClique, SpikedGOE, SpikedMatrix, SpikedTensor
from planted.runtime import single_threaded_blas


def _timed(work, inputs):
    """The median seconds that `work` takes on `inputs`, warm, and what it returned."""
    work(inputs[0])
    seconds, answers = [], []
    for item in inputs:
        start = time.perf_counter()
        answers.append(work(item))
        seconds.append(time.perf_counter() - start)
    return median(seconds), answers


def rows():
    from tensorly.decomposition import parafac

    samples = [SpikedTensor(100, 4).sample(rng=seed) for seed in range(9)]
    tensors = [sample.data for sample in samples]

    def overlap(vectors):
        truths = (sample.truth.factors[0][0] for sample in samples)
        return median(abs(v @ truth) / np.linalg.norm(v) for v, truth in zip(vectors, truths, strict=True))

    def by_tensorly():
        return _timed(lambda x: parafac(x, 1, random_state=0).factors[0][:, 0], tensors)

    with single_threaded_blas():  # As `detect` runs it. The peer gets the better of one thread and all.
        ours, found = _timed(lambda x: rank_one(x.astype(np.float32), symmetric=True, starts=1)[1][0], tensors)
        peer, theirs = by_tensorly()
    peer = min(peer, by_tensorly()[0])
    work = "Rank-one term of a 100^3 tensor, from one start"
    assert overlap(found) > overlap(theirs) - 0.005
    yield work, "TensorLy", ours, peer

    model = SpikedGOE(4000, 1.5)
    ours, _ = _timed(lambda seed: model.spectrum(1, rng=seed), range(50))
    peer, _ = _timed(lambda seed: eigsh(model.sample(rng=seed).data, 1, which="LA")[0], range(3))
    yield "Draw a spiked top eigenvalue, n=4000", "dense sample and Lanczos", ours, peer


def times():
    for model in (
        GOE(2000),
        HiddenClique(2000, 42),
        SpikedMatrix(2000, 2000, 8, (4, 2)),
        SpikedTensor(100, 8, others=(6, 4)),
    ):
        seconds, _ = _timed(lambda x: planted.detect(x, rng=0), [planted.Array(model.sample(rng=0).data)])
        yield f"Default run on {model}", seconds
