"""Bit rows: an adjacency matrix at one bit a pair, padded with zeros to a square of whole words."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from planted.intrinsics import lowest_bit
from planted.runtime import kernel

Bits = NDArray[np.uint64]
ONE = np.uint64(1)


def blank(n: int) -> Bits:
    """Bit rows for `n` vertices and no edge: shape (64 w, w), with w = ceil(n / 64)."""
    words = (n + 63) // 64
    return np.zeros((64 * words, words), np.uint64)


def pack(matrix: NDArray[np.bool_]) -> Bits:
    n = len(matrix)
    bits = blank(n)
    bits.view(np.uint8)[:n, : (n + 7) // 8] = np.packbits(matrix, axis=1, bitorder="little")
    return bits


def unpack(bits: Bits, n: int) -> NDArray[np.bool_]:
    """The first `n` columns of every given row."""
    return np.unpackbits(bits.view(np.uint8), axis=1, count=n, bitorder="little").view(np.bool_)


def transpose(bits: Bits) -> Bits:
    out = np.empty_like(bits)
    _transpose(bits, out, np.empty((64, bits.shape[1]), np.uint64))
    return out


def select(bits: Bits, order: NDArray[Any]) -> Bits:
    """The symmetric matrix `bits[order][:, order]`."""
    rows = np.zeros_like(bits)
    rows[: len(order)] = bits[order]
    out = blank(len(order))
    out[: len(order)] = transpose(rows)[order, : out.shape[1]]
    return out


@kernel
def _transpose(bits: Bits, out: Bits, band: Bits) -> None:
    # Each band of 64 rows is a row of 64 x 64 tiles, all flipped at once by six rounds of masked swaps.
    words = bits.shape[1]
    for tile in range(words):
        for row in range(64):
            for word in range(words):
                band[row, word] = bits[64 * tile + row, word]
        width = 32
        mask = np.uint64(0xFFFFFFFF)
        while width:
            shift = np.uint64(width)
            for row in range(64):
                if not row & width:
                    low, high = band[row], band[row + width]
                    for word in range(words):
                        moved = ((low[word] >> shift) ^ high[word]) & mask
                        low[word] ^= moved << shift
                        high[word] ^= moved
            width >>= 1
            mask ^= mask << np.uint64(width)
        for word in range(words):
            for row in range(64):
                out[64 * word + row, tile] = band[row, word]


@kernel
def set_edges(u: NDArray[np.int32], v: NDArray[np.int32], bits: Bits) -> None:
    for e in range(len(u)):
        bits[u[e], v[e] >> 6] |= ONE << np.uint64(v[e] & 63)
        bits[v[e], u[e] >> 6] |= ONE << np.uint64(u[e] & 63)


@kernel
def list_columns(bits: Bits, indices: NDArray[np.int32]) -> None:
    """Write the positions of the set bits, row after row."""
    at = 0
    for row in range(len(bits)):
        for word in range(bits.shape[1]):
            rest = bits[row, word]
            while rest:
                indices[at] = 64 * word + lowest_bit(rest)
                at += 1
                rest &= rest - ONE
