"""Machine operations that kernels need and Numba lacks. LLVM lowers each to what the CPU offers.

Arrays passed to them must be contiguous.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable
from numpy import float32, int32, uint64

_BIT, _INT, _LONG, _FLOAT = ir.IntType(1), ir.IntType(32), ir.IntType(64), ir.FloatType()


class _Lanes:
    """Writes operations on vectors of `width` lanes into the function being compiled."""

    def __init__(self, context: Any, builder: Any, signature: Any, arguments: Any, width: int = 64) -> None:
        self.builder, self.width = builder, width
        self.arrays: list[Any] = [
            context.make_array(kind)(context, builder, value) if isinstance(kind, types.Array) else None
            for kind, value in zip(signature.args, arguments, strict=True)
        ]

    def full(self, element: Any, value: float) -> Any:
        return ir.Constant(ir.VectorType(element, self.width), [value] * self.width)

    def address(self, argument: int, index: Any) -> Any:
        return self.builder.gep(self.arrays[argument].data, [index])

    def _vector_at(self, argument: int, index: Any, element: Any) -> Any:
        return self.builder.bitcast(self.address(argument, index), ir.VectorType(element, self.width).as_pointer())

    def load(self, argument: int, index: Any, element: Any) -> Any:
        return self.builder.load(self._vector_at(argument, index, element), align=4)

    def store(self, vector: Any, argument: int, index: Any) -> None:
        self.builder.store(vector, self._vector_at(argument, index, vector.type.element), align=4)

    def everywhere(self, value: Any) -> Any:
        first = self.builder.insert_element(self.full(value.type, 0), value, _INT(0))
        return self.builder.shuffle_vector(first, first, self.full(_INT, 0))

    def repeat(self, argument: int, index: Any) -> Any:
        """One element of an array, in every lane."""
        return self.everywhere(self.builder.load(self.address(argument, index)))

    def choose(self, word: Any, vector: Any) -> Any:
        """`vector` in the lanes whose bit of `word` is set, and zero elsewhere."""
        mask = self.builder.bitcast(word, ir.VectorType(_BIT, self.width))
        return self.builder.select(mask, vector, self.full(vector.type.element, 0))

    def call(self, name: str, returns: Any, *values: Any) -> Any:
        shape = ir.FunctionType(returns, [value.type for value in values])
        return self.builder.call(cgutils.get_or_insert_function(self.builder.module, shape, name), values)

    def overlap(self, word: Any, element: Any) -> Any:
        """popcount(row[word] & tile[word, lane]), where the tile and the row are the first two arguments."""
        theirs = self.load(0, self.builder.mul(word, _LONG(self.width)), element)
        shared = self.builder.and_(theirs, self.repeat(1, word))
        return self.call(f"llvm.ctpop.v{self.width}{element}", shared.type, shared)


def _popcount(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, arguments: builder.ctpop(arguments[0])


def _lowest_bit(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _c, builder, _s, arguments: builder.cttz(arguments[0], _BIT(0))


def _tile_overlap(_: Any, tile: Any, row: Any, words: Any, chosen: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments)
        counts = cgutils.alloca_once_value(builder, lanes.full(_LONG, 0))
        with cgutils.for_range(builder, arguments[2]) as loop:
            builder.store(builder.add(builder.load(counts), lanes.overlap(loop.index, _LONG)), counts)
        return lanes.call("llvm.vector.reduce.add.v64i64", _LONG, lanes.choose(arguments[3], builder.load(counts)))

    return types.int64(tile, row, types.int64, types.uint64), generate


def _weighted_overlap(_: Any, tile: Any, row: Any, weights: Any, out: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments)
        zero = lanes.full(_FLOAT, 0)
        sums = cgutils.alloca_once_value(builder, zero)
        with cgutils.for_range(builder, lanes.arrays[2].nitems) as loop:
            counts = builder.sitofp(lanes.overlap(loop.index, _INT), zero.type)
            terms = counts, lanes.repeat(2, loop.index), builder.load(sums)
            builder.store(lanes.call("llvm.fmuladd.v64f32", zero.type, *terms), sums)
        lanes.store(builder.load(sums), 3, _LONG(0))

    return types.void(tile, row, weights, out), generate


def _spread_bits(_: Any, word: Any, out: Any, at: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments, 32)
        lanes.store(lanes.choose(arguments[0], lanes.full(_FLOAT, 1)), 1, arguments[2])

    return types.void(types.uint32, out, types.int64), generate


def _add_eight(_: Any, target: Any, at: Any, source: Any, start: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments, 8)
        total = builder.fadd(lanes.load(0, arguments[1], _FLOAT), lanes.load(2, arguments[3], _FLOAT))
        lanes.store(total, 0, arguments[1])

    return types.void(target, types.uint64, source, types.uint64), generate


def _equal_lanes(_: Any, words: Any, at: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments, 8)
        equal = builder.icmp_unsigned("==", lanes.load(0, arguments[1], _LONG), lanes.everywhere(arguments[2]))
        return builder.zext(builder.bitcast(equal, ir.IntType(8)), _LONG)

    return types.uint64(words, types.uint64, types.uint64), generate


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments)
        address = builder.bitcast(lanes.address(0, arguments[1]), cgutils.voidptr_t)
        lanes.call("llvm.prefetch.p0", ir.VoidType(), address, _INT(0), _INT(3), _INT(1))

    return types.void(array, types.uint64), generate


def _gap_of_eight(_: Any, points: Any, first: Any, second: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = _Lanes(context, builder, signature, arguments, 8)
        gap = builder.fsub(lanes.load(0, arguments[1], _FLOAT), lanes.load(0, arguments[2], _FLOAT))
        total = lanes.call("llvm.vector.reduce.fadd.v8f32", _FLOAT, _FLOAT(-0.0), builder.fmul(gap, gap))
        total.fastmath.add("reassoc")
        return total

    return types.float32(points, types.uint64, types.uint64), generate


def _push_eight(_: Any, points: Any, forces: Any, first: Any, second: Any, strength: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        lanes = _Lanes(context, builder, signature, arguments, 8)
        gap = builder.fsub(lanes.load(0, arguments[2], _FLOAT), lanes.load(0, arguments[3], _FLOAT))
        push = builder.fmul(gap, lanes.everywhere(arguments[4]))
        lanes.store(builder.fadd(lanes.load(1, arguments[2], _FLOAT), push), 1, arguments[2])
        lanes.store(builder.fsub(lanes.load(1, arguments[3], _FLOAT), push), 1, arguments[3])

    return types.void(points, forces, types.uint64, types.uint64, types.float32), generate


def _fast_log(x: Any) -> Any:
    # x = 2^e m with m in [1/sqrt 2, sqrt 2), and log m = 2 artanh((m - 1) / (m + 1)) by its series.
    exponent = int32(int32(float32(x).view(int32) - int32(0x3F3504F3)) >> int32(23))
    mantissa = int32(float32(x).view(int32) - (exponent << int32(23))).view(float32)
    t = (mantissa - float32(1)) / (mantissa + float32(1))
    series = float32(2) + t * t * (float32(2 / 3) + t * t * (float32(2 / 5) + t * t * float32(2 / 7)))
    return float32(exponent) * float32(0.6931471805599453) + t * series


def _fast_exp(x: Any) -> Any:
    # exp x = 2^e exp r with |r| <= log(2) / 2, and exp r by its series.
    bounded = min(max(float32(x), float32(-40)), float32(40))
    exponent = int32(int32(bounded * float32(1.4426950408889634) + float32(127.5)) - int32(127))
    r = bounded - float32(exponent) * float32(0.6931471805599453)
    tail = float32(1 / 6) + r * (float32(1 / 24) + r * float32(1 / 120))
    series = float32(1) + r * (float32(1) + r * (float32(0.5) + r * tail))
    return series * int32((exponent + int32(127)) << int32(23)).view(float32)


def _random_word(seed: Any, counter: Any) -> Any:
    state = uint64(seed) + uint64(counter) * uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> uint64(30))) * uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> uint64(27))) * uint64(0x94D049BB133111EB)
    return state ^ (state >> uint64(31))


def _below(word: Any, bound: Any) -> Any:
    return ((word >> uint64(32)) * uint64(bound)) >> uint64(32)


popcount: Callable[[Any], int] = intrinsic(_popcount)
"""The number of set bits in a uint64."""

lowest_bit: Callable[[Any], int] = intrinsic(_lowest_bit)
"""The position of the lowest set bit of a uint64."""

tile_overlap: Callable[[Any, Any, int, Any], int] = intrinsic(_tile_overlap)
"""`tile_overlap(tile, row, words, chosen)`: the sum of popcount(row[w] & tile[64 w + j]) over w < words and
the set bits j of `chosen`, all uint64. The 64 running counts stay in registers."""

weighted_overlap: Callable[[Any, Any, Any, Any], None] = intrinsic(_weighted_overlap)
"""`weighted_overlap(tile, row, weights, out)`: for j < 64, out[j] = the sum over w of
weights[w] popcount(row[w] & tile[w, j]), with uint32 words and float32 sums."""

spread_bits: Callable[[Any, Any, int], None] = intrinsic(_spread_bits)
"""`spread_bits(word, out, at)`: write the bits of a uint32 to out[at:at + 32] as float32 zeros and ones."""

add_eight: Callable[[Any, Any, Any, Any], None] = intrinsic(_add_eight)
"""`add_eight(target, at, source, start)`: target[at:at + 8] += source[start:start + 8], in float32."""

equal_lanes: Callable[[Any, Any, Any], Any] = intrinsic(_equal_lanes)
"""`equal_lanes(words, at, value)`: a uint64 whose bit j, for j < 8, says if words[at + j] is `value`."""

prefetch: Callable[[Any, Any], None] = intrinsic(_prefetch)
"""`prefetch(array, index)`: start to load that element into the cache."""

gap_of_eight: Callable[[Any, Any, Any], Any] = intrinsic(_gap_of_eight)
"""`gap_of_eight(points, i, j)`: the squared distance from points[i:i + 8] to points[j:j + 8], in float32."""

push_eight: Callable[[Any, Any, Any, Any, Any], None] = intrinsic(_push_eight)
"""`push_eight(points, forces, i, j, s)`: add s (points[i:i + 8] - points[j:j + 8]) to forces[i:i + 8], and take it
from forces[j:j + 8]."""

fast_log: Callable[[Any], Any] = register_jitable(inline="always", error_model="numpy")(_fast_log)
"""The logarithm of a positive, normal float32 to six digits, in operations that vectorise."""

fast_exp: Callable[[Any], Any] = register_jitable(inline="always")(_fast_exp)
"""exp(x) to five digits with x held between -40 and 40, in float32 operations that vectorise."""

random_word: Callable[[Any, Any], Any] = register_jitable(_random_word)
"""Word number `counter` of the SplitMix64 stream `seed`. It keeps no state, so it suits threads and vectors."""

below: Callable[[Any, Any], Any] = register_jitable(_below)
"""A uint64 in [0, bound) from the high half of a random word, uniform to within bound / 2^32."""
