"""Matrix Market files, parsed by SciPy once their banner is mended and their size is known."""

import io
import re

import numpy as np

from planted.data import Data
from planted.errors import InputError
from planted.io.limits import check_cells, check_vertices
from planted.io.matrices import from_dense, from_sparse
from planted.io.numerals import from_one
from planted.io.options import ReadOptions
from planted.io.source import Source, damaged

# Network Repository's files start with one percent sign, where the standard has two.
_TOP = re.compile(r"(?i)\s*%+\s*MatrixMarket([^\n]*+)(?:\s|%[^\n]*+)*+([0-9 \t]{3,80})(?:\n|$)")


def read_market(source: Source, options: ReadOptions) -> Data:
    from scipy.io import mmread

    text = source.text(options.encoding)
    top = _TOP.match(text)
    if not top or len(sizes := [int(size) for size in top[2].split()]) not in (2, 3):
        raise InputError("a Matrix Market file must start with its banner and then a line of sizes")
    banner = " ".join(top[1].lower().split())
    rows, columns, *entries = sizes
    check_vertices(max(rows, columns)) if entries else check_cells(sizes)
    body = re.sub(r"(?m)^%.*", "", text[top.end() :]) if "%" in text[top.end() :] else text[top.end() :]
    if odd := re.search(r"(?i)[^-+.0-9e \t\nnaif]", body):  # SciPy reads 0,5 as 0.
        line = text.count("\n", 0, top.end()) + body.count("\n", 0, odd.start()) + 1
        raise InputError(f"line {line} holds {odd[0]!r}, which is no part of a number")
    if (entries[0] if entries else rows * columns // 3) > len(body):
        raise InputError("it is damaged or incomplete: it declares more entries than it holds")
    if rows != columns and "general" not in banner:
        raise InputError(f"it declares a symmetric matrix of {rows:,} rows and {columns:,} columns")
    with damaged("Matrix Market"):
        mended = f"%%MatrixMarket {banner}\n{top[2]}\n{body}\n".encode()
        matrix = mmread(io.BytesIO(mended), spmatrix=False) if rows and columns else np.empty((rows, columns))
    if isinstance(matrix, np.ndarray):
        return from_dense(matrix, options)
    if "pattern" in banner:  # Repeats of a cell are not a weight.
        matrix = matrix.astype(bool)
    if rows != columns and options.two_mode is False:  # The labels of the two sides would collide.
        return from_sparse(matrix, options)
    labels = from_one(max(rows, columns))
    return from_sparse(matrix, options, (labels[:rows], labels[:columns]))
