"""Approximate message passing for a raised block, with a Bernoulli prior on who is in it.

It reaches below the eigenvalues' threshold of sqrt(n), to sqrt(n/e) in the limit. Many guesses of the
block's size and sign run side by side, one to a column, so a step is one matrix product.
"""

from dataclasses import dataclass

import numpy as np

from planted.lowrank.multilinear import Reals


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
        before, beliefs = beliefs, _beliefs(fields[side], sizes[side])
        reaction = shifts**2 * (beliefs * (1 - beliefs)).sum(axis=0)
    return fields[0], fields[1]


def _beliefs(fields: Reals, sizes: Reals) -> Reals:
    """Posterior chances of membership, with the prior odds set so that they add up to about `sizes`."""
    odds = np.exp(np.clip(fields - fields.mean(axis=0), -30, 30))
    odds *= sizes / odds.sum(axis=0)
    for _ in range(3):
        beliefs = odds / (1 + odds)
        total = beliefs.sum(axis=0)
        slope = np.maximum((beliefs * (1 - beliefs)).sum(axis=0) / total, 0.2)
        odds *= (sizes / total) ** (1 / slope)
    return np.asarray(odds / (1 + odds))
