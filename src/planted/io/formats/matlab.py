"""A program that turns one variable of a MATLAB file on standard input into a NumPy archive.

It runs in a process of its own because SciPy's parser can crash on a damaged file.
"""

import io
import sys

import numpy as np
from scipy import sparse
from scipy.io import loadmat


def convert(raw: bytes, name: str) -> bytes:
    value = loadmat(io.BytesIO(raw), variable_names=[name])[name]
    if value.dtype.names and "A" in value.dtype.names:  # The SuiteSparse collection's Problem.A.
        value = value["A"].item()
    archive = io.BytesIO()
    if sparse.issparse(value):
        sparse.save_npz(archive, value, compressed=False)
    elif value.dtype.hasobject:
        sys.exit("the variable holds no plain numbers")
    else:
        np.savez(archive, value)
    return archive.getvalue()


if __name__ == "__main__":
    sys.stdout.buffer.write(convert(sys.stdin.buffer.read(), sys.argv[1]))
