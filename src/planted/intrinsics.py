"""Machine operations that kernels need and Numba lacks. LLVM lowers each to what the CPU offers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, register_jitable
from numpy import uint64


def _popcount(_: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


def _lowest_bit(_: Any, word: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.Constant(ir.IntType(1), 0))

    return types.int64(types.uint64), generate


def _scramble(state: Any) -> Any:
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


def _random_word(seed: Any, counter: Any) -> Any:
    return scramble(uint64(seed) + uint64(counter) * uint64(0x9E3779B97F4A7C15))


popcount: Callable[[Any], int] = intrinsic(_popcount)
"""The number of set bits in a uint64."""

lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)
"""The position of the lowest set bit of a uint64."""

scramble: Callable[[Any], Any] = register_jitable(_scramble)

random_word: Callable[[Any, Any], Any] = register_jitable(_random_word)
"""Word number `counter` of the SplitMix64 stream `seed`. It keeps no state, so loops over it vectorise."""
