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
    """The transpose of bit rows whose number is a multiple of 64."""
    out = np.empty((64 * bits.shape[1], len(bits) // 64), np.uint64)
    _transpose(bits, out, np.empty(64 * bits.shape[1], np.uint64), False)
    return out


def mirror(bits: Bits) -> Bits:
    """Copy the lower triangle of bit rows into their empty upper one, in place."""
    _transpose(bits, bits, np.empty(len(bits), np.uint64), True)
    return bits


def select(bits: Bits, rows: NDArray[Any], columns: NDArray[Any]) -> Bits:
    """Some rows and columns of a symmetric matrix, in the order given, padded with zeros to whole words."""
    return _take(transpose(_take(bits, columns)), rows)


def _take(bits: Bits, rows: NDArray[Any]) -> Bits:
    out = np.zeros((-(-len(rows) // 64) * 64, bits.shape[1]), np.uint64)
    bits.take(rows, axis=0, out=out[: len(rows)], mode="clip")
    return out


@kernel
def _transpose(bits: Bits, out: Bits, band: Bits, mirroring: bool) -> None:
    # Each band of 64 rows is a row of 64 x 64 tiles, all flipped at once by six rounds of masked swaps.
    for tile in range(len(bits) // 64):
        words = tile + 1 if mirroring else bits.shape[1]
        for row in range(64):
            for word in range(words):
                band[np.uint64(row * words + word)] = bits[64 * tile + row, word]
        width = 32
        mask = np.uint64(0xFFFFFFFF)
        while width:
            shift, span = np.uint64(width), np.uint64(width * words)
            for row in range(0, 64, 2 * width):
                start = np.uint64(row * words)
                for at in range(start, start + span):
                    moved = ((band[at] >> shift) ^ band[at + span]) & mask
                    band[at] ^= moved << shift
                    band[at + span] ^= moved
            width >>= 1
            mask ^= mask << np.uint64(width)
        for word in range(words):
            for row in range(64):
                kept = out[64 * word + row, tile] if mirroring and word == tile else np.uint64(0)
                out[64 * word + row, tile] = kept | band[np.uint64(row * words + word)]


@kernel
def set_edges(u: NDArray[np.int32], v: NDArray[np.int32], bits: Bits) -> None:
    for e in range(len(u)):
        bits[u[e], v[e] >> 6] |= ONE << np.uint64(v[e] & 63)
        bits[v[e], u[e] >> 6] |= ONE << np.uint64(u[e] & 63)


@kernel
def overwrite(bits: Bits, members: NDArray[Any], inside: Bits) -> None:
    """Give the pair (members[a], members[b]) the bit that `inside` has at (a, b)."""
    for a in range(len(members)):
        row, source = bits[members[a]], inside[a]
        for b in range(len(members)):
            word, place = np.uint64(members[b] >> 6), np.uint64(members[b] & 63)
            bit = source[b >> 6] >> np.uint64(b & 63) & ONE
            row[word] = row[word] & ~(ONE << place) | bit << place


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
