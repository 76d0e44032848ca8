"""The latent-space model's log likelihood, with its gradients, over a list of pairs. `models.link` has the model."""

import numpy as np
from numpy.typing import NDArray

from planted.data.graph import Vertices
from planted.intrinsics import fast_exp, fast_log, gap_of_eight, push_eight
from planted.models.link import TOUCHING
from planted.models.near_pairs import LANES, Singles
from planted.runtime import summing_kernel

CHUNK = 512


@summing_kernel
def add_gradients(
    points: Singles,
    reach: Singles,
    link: Singles,
    ends: Vertices,
    weights: Singles,
    joined: bool,
    by_points: Singles,
    by_reach: Singles,
    totals: NDArray[np.float64],
    scratch: Singles,
) -> None:
    """Add these pairs' terms of the log likelihood to totals[0], and its gradients to the rest.

    `link` ends with the rate at which log w rises with the reach. totals[1:] are for log slope, the ceiling's log odds
    and log noise. `weights` are each vertex's w if the pairs are `joined`, and otherwise the number of absent pairs
    that each stands for. Every pair's term leaves out -noise w_i w_j, whose sum has a closed form. The middle loop has
    no look-ups, so it vectorises.
    """
    width, one = np.uint64(points.shape[1]), np.float32(1)
    slope, ceiling, noise, growth = link[0], link[1], link[2], link[3]
    squares, sums, weight = scratch[0], scratch[1], scratch[2]
    for start in range(0, len(ends), CHUNK):
        pairs = ends[start : start + CHUNK]
        for e in range(len(pairs)):
            i, j, square = np.uint32(pairs[e, 0]), np.uint32(pairs[e, 1]), np.float32(TOUCHING)
            square += gap_of_eight(points, i * width, j * width)
            for lane in range(LANES, points.shape[1], LANES):
                square += gap_of_eight(points, i * width + np.uint64(lane), j * width + np.uint64(lane))
            squares[e], sums[e] = square, reach[i] + reach[j]
            weight[e] = weights[i] * weights[j] if joined else weights[np.uint64(start + e)]
        value = by_slope = by_ceiling = by_noise = np.float32(0)
        for e in range(len(pairs)):
            log_odds = slope * (sums[e] - np.float32(0.5) * fast_log(squares[e]))
            odds = fast_exp(log_odds)
            far = one / (one + odds)
            near, apart = ceiling * odds * far, one - ceiling + ceiling * far
            rate = noise * weight[e] if joined else np.float32(0)
            grown = rate * (one + rate * (np.float32(0.5) + rate * np.float32(1 / 6)))  # At most exp(rate) - 1.
            seen = grown + near if joined else apart
            count = one if joined else weight[e]
            share = count / seen
            pull = near * share if joined else -near * share
            value += count * fast_log(seen / (one + grown)) + rate
            by_slope += pull * far * log_odds
            by_ceiling += pull * (one - ceiling)
            lift = rate * (apart * share + one)
            by_noise += lift
            sums[e] = pull * far * slope + growth * lift
            squares[e] = -pull * far * slope / squares[e]
        for e in range(len(pairs)):
            i, j = np.uint32(pairs[e, 0]), np.uint32(pairs[e, 1])
            push_eight(points, by_points, i * width, j * width, squares[e])
            for lane in range(LANES, points.shape[1], LANES):
                push_eight(points, by_points, i * width + np.uint64(lane), j * width + np.uint64(lane), squares[e])
            by_reach[i] += sums[e]
            by_reach[j] += sums[e]
        totals[0] += value
        totals[1] += by_slope
        totals[2] += by_ceiling
        totals[3] += by_noise
