"""Machine operations that kernels need and Numba lacks. LLVM lowers each to what the CPU offers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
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


def _tile_overlap(_: Any, tile: Any, row: Any, words: Any, chosen: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = ir.IntType(64)
        lanes = ir.VectorType(word, 64)
        zero = ir.Constant(lanes, None)

        def call(name: str, returns: Any, value: Any) -> Any:
            function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(returns, [lanes]), name)
            return builder.call(function, [value])

        tile, row = (
            context.make_array(signature.args[i])(context, builder, arguments[i]).data for i in (0, 1)
        )
        counts = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, arguments[2]) as loop:
            theirs = builder.gep(tile, [builder.mul(loop.index, word(64))])
            theirs = builder.load(builder.bitcast(theirs, lanes.as_pointer()), align=8)
            ours = builder.insert_element(zero, builder.load(builder.gep(row, [loop.index])), word(0))
            ours = builder.shuffle_vector(ours, zero, ir.Constant(ir.VectorType(ir.IntType(32), 64), None))
            shared = call("llvm.ctpop.v64i64", lanes, builder.and_(ours, theirs))
            builder.store(builder.add(builder.load(counts), shared), counts)
        wanted = builder.bitcast(arguments[3], ir.VectorType(ir.IntType(1), 64))
        return call("llvm.vector.reduce.add.v64i64", word, builder.select(wanted, builder.load(counts), zero))

    return types.int64(tile, row, types.int64, types.uint64), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flag = ir.IntType(32)
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(start, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, flag(0), flag(3), flag(1)])

    return types.void(array, types.uint64), generate


def _scramble(state: Any) -> Any:
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


def _random_word(seed: Any, counter: Any) -> Any:
    return scramble(uint64(seed) + uint64(counter) * uint64(0x9E3779B97F4A7C15))


def _below(word: Any, bound: Any) -> Any:
    return ((word >> uint64(32)) * uint64(bound)) >> uint64(32)


popcount: Callable[[Any], int] = intrinsic(_popcount)
"""The number of set bits in a uint64."""

lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)
"""The position of the lowest set bit of a uint64."""

tile_overlap: Callable[[Any, Any, int, Any], int] = intrinsic(_tile_overlap)
"""`tile_overlap(tile, row, words, chosen)`: the sum of popcount(row[w] & tile[64 w + j]) over w < words and
the set bits j of `chosen`. Both arrays are contiguous uint64. The 64 running counts stay in registers."""

prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""`prefetch(array, index)`: start to load that element of a contiguous array into the cache."""

scramble: Callable[[Any], Any] = register_jitable(_scramble)

random_word: Callable[[Any, Any], Any] = register_jitable(_random_word)
"""Word number `counter` of the SplitMix64 stream `seed`. It keeps no state, so loops over it vectorise."""

below: Callable[[Any, Any], Any] = register_jitable(_below)
"""A uint64 in [0, bound) from the high half of a random word, uniform to within bound / 2^32."""
