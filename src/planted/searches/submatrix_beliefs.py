"""Approximate message passing for a raised block, with a Bernoulli prior on who is in it.

It reaches below the eigenvalues' threshold of sqrt(n), to sqrt(n/e) in the limit. Many guesses of the
block's size and sign run side by side, one to a column, so a step is one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from planted.lowrank.multilinear import Reals
from planted.runtime import summing_kernel


@dataclass(frozen=True, eq=False)
class Guesses:
    """One entry a run: the block's rows, its columns, its shift, and any row taken to be a member."""

    rows: Reals
    columns: Reals
    shifts: Reals
    pinned: Reals | None = None


def pass_messages(
    matrix: Reals, guesses: Guesses, symmetric: bool, steps: int, *, nudged: bool = False
) -> tuple[Reals, Reals]:
    """The evidence for each row and for each column, with one column a guess. Noise has unit variance.

    Equal beliefs never move in a centred matrix, so they can start `nudged` apart.
    """
    sizes = [guesses.rows.astype(np.float32), guesses.columns.astype(np.float32)]
    shifts, runs = guesses.shifts.astype(np.float32), np.arange(len(guesses.shifts))
    beliefs: Reals = np.tile(sizes[0] / len(matrix), (len(matrix), 1))
    if nudged:
        beliefs = beliefs * np.random.default_rng(0).exponential(size=beliefs.shape).astype(np.float32)
    before: Reals = np.zeros((matrix.shape[1], len(runs)), np.float32)
    fields: list[Reals] = [beliefs, before]
    reaction = np.zeros_like(shifts)
    for step in range(steps):
        side = (step + 1) % 2
        if guesses.pinned is not None and (symmetric or side == 1):
            beliefs[guesses.pinned, runs] = 1
        # The second term is Onsager's: it takes out the echo of a row's own earlier belief.
        fields[side] = shifts * ((matrix.T if side else matrix) @ beliefs) - reaction * before
        before, beliefs = beliefs, fields[side] - fields[side].mean(axis=0)
        np.exp(np.clip(beliefs, -30, 30, out=beliefs), out=beliefs)
        reaction = shifts**2 * _to_beliefs(beliefs, sizes[side])
    return fields[0], fields[1]


@summing_kernel
def _to_beliefs(odds: Reals, sizes: Reals) -> Reals:
    """Turn likelihood ratios into chances of membership, with prior odds under which they add up to about `sizes`.

    Returns the sums of their variances.
    """
    one, prior = np.float32(1), np.ones_like(sizes)
    total, variance = np.zeros_like(sizes), np.zeros_like(sizes)
    for step in range(5):
        total[:], variance[:] = 0, 0
        for row in odds:
            for run in range(len(sizes)):
                scaled = row[run] * prior[run]
                belief = scaled / (one + scaled) if step else scaled
                total[run] += belief
                variance[run] += belief * (one - belief)
                row[run] = belief if step == 4 else row[run]
        for run in range(len(sizes)):  # Newton's step on the logarithms.
            slope = max(variance[run] / total[run], 0.2) if step else 1.0
            prior[run] *= (sizes[run] / total[run]) ** (1 / slope)
    return variance
