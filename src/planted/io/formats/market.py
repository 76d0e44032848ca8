"""Matrix Market files. SciPy parses them from a stream, which is checked on its way because SciPy is lenient."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from planted.data import Data
from planted.data.array import canonical, narrowed
from planted.errors import InputError
from planted.io.limits import check_cells, check_entries, check_vertices
from planted.io.matrices import from_dense, from_sparse
from planted.io.numerals import from_one
from planted.io.options import ReadOptions
from planted.io.source import Source, damaged

# Network Repository's files start with one percent sign, where the standard has two.
_TOP = re.compile(rb"(?i)\s*%+\s*MatrixMarket([^\n]*+)(?:\s|%[^\n]*+)*+([0-9 \t]{3,80})(?:\n|$)")
_NUMERIC = b"-+.0123456789 \t\neEnNaAiIfF"


def read_market(source: Source, options: ReadOptions) -> Data:
    matrix = market_matrix(source, options.encoding)
    rows, columns = matrix.shape
    if isinstance(matrix, np.ndarray):
        return from_dense(matrix, options)
    if rows != columns and options.two_mode is False:  # The labels of the two sides would collide.
        return from_sparse(matrix, options)
    labels = from_one(max(rows, columns))
    return from_sparse(matrix, options, (labels[:rows], labels[:columns]))


def market_matrix(source: Source, encoding: str | None, *, transposed: bool = False) -> Any:
    """The file's matrix, as a NumPy array or a `csr_array`."""
    from scipy.io import mmread

    pieces = source.pieces(encoding)
    first = next(pieces, b"")
    top = _TOP.match(first)
    if not top or len(sizes := [int(size) for size in top[2].split()]) not in (2, 3):
        raise InputError("a Matrix Market file must start with its banner and then a line of sizes")
    banner = b" ".join(top[1].lower().split()).replace(b"integer", b"real")  # As an integer, 1e+05 would be 1.
    rows, columns, *entries = sizes
    if entries:
        check_vertices(max(rows, columns))
        if entries[0] > rows * columns + len(first):
            raise InputError("it is damaged or incomplete: it declares more entries than it holds")
        check_entries(entries[0])
    else:
        check_cells(sizes)
    if rows != columns and b"general" not in banner:
        raise InputError(f"it declares a symmetric matrix of {rows:,} rows and {columns:,} columns")
    if not rows * columns:
        return np.empty((rows, columns))
    body = _Body(b"%%MatrixMarket " + banner + b"\n" + top[2] + b"\n", chain([first[top.end() :]], pieces))
    body.line = first.count(b"\n", 0, top.end()) + 1
    with damaged("Matrix Market"):
        try:
            matrix = mmread(io.BufferedReader(body, 1 << 20), spmatrix=False)
        finally:
            if body.fault:
                raise body.fault
    if b"real" in banner and entries and body.numbers != 3 * entries[0]:
        raise InputError("each entry must be a row, a column and one number, and some line holds more or fewer")
    matrix = matrix.T if transposed else matrix
    if isinstance(matrix, np.ndarray) or matrix.dtype.kind == "c":
        return matrix
    matrix = canonical(matrix)
    # Repeats of a pattern's cell are not a weight.
    matrix.data = np.ones(matrix.nnz, np.float32) if b"pattern" in banner else narrowed(matrix.data)
    return matrix


class _Body(io.RawIOBase):
    """The mended top and then the entries. A fault ends the stream and is kept, so that none crosses C++ threads."""

    def __init__(self, top: bytes, pieces: Iterator[bytes]) -> None:
        self.waiting, self.pieces = io.BytesIO(top), pieces
        self.line = self.numbers = 0
        self.fault: InputError | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            while not (size := self.waiting.readinto(buffer)) and (piece := next(self.pieces, None)) is not None:
                self.waiting = io.BytesIO(self._checked(piece))
        except InputError as error:
            self.fault, self.pieces, size = error, iter(()), 0
        return size

    def _checked(self, piece: bytes) -> bytes:
        piece = re.sub(rb"(?m)^%.*", b"", piece) if b"%" in piece else piece
        if odd := piece.translate(None, _NUMERIC):  # SciPy reads 0,5 as 0.
            at = piece.index(odd[:1])
            line, character = self.line + piece.count(b"\n", 0, at), piece[at : at + 4].decode(errors="replace")[0]
            raise InputError(f"line {line} holds {character!r}, which is no part of a number")
        text = np.frombuffer(piece, np.uint8)
        filled = text > ord(" ")
        self.numbers += int(np.count_nonzero(filled[:-1] > filled[1:]))
        self.line += int(np.count_nonzero(text == ord("\n")))
        return piece
