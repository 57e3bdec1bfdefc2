"""Sets as rows of 64-bit words, and the instructions for them that numba does not expose."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import float64, int64, none, uint64
from numba.core.cgutils import global_constant
from numpy.typing import NDArray

from frontrank.frontiers.svf.compiling import step
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import instruction

Words = NDArray[np.uint64]
# Unsigned, because numba then skips the test for negative indices in the hot loops.
Indices = NDArray[np.uint32]

ONE = np.uint64(1)
_FLAGS = ir.VectorType(ir.IntType(1), LINE)
_PATTERNS = [[float(bits >> lane & 1) for lane in range(LINE)] for bits in range(2**LINE)]


@instruction(int64)
def highest_bit(builder: Any, word: Any) -> Any:
    return builder.sub(word.type(63), builder.ctlz(word, ir.IntType(1)(1)))


@step
def has_bit(words: Words, place: Any) -> bool:
    return words[place >> 6] >> np.uint64(place & 63) & ONE != 0


@step
def add_bit(words: Words, place: Any) -> None:
    words[place >> 6] |= ONE << np.uint64(place & 63)


@instruction()
def where_bits(builder: Any, word: Any, values: Any) -> Any:
    """0 in each lane whose bit of the word is not set."""
    flags = builder.bitcast(builder.trunc(word, ir.IntType(LINE)), _FLAGS)
    return builder.select(flags, values, values.type(0.0))


@instruction()
def add_where(builder: Any, word: Any, sums: Any, amount: Any) -> Any:
    """The amount is added to each lane whose bit of the word is set.

    Without AVX-512, making a mask of the bits takes longer than looking them up as 0s and 1s.
    """
    patterns = builder.module.globals.get("patterns") or global_constant(
        builder, "patterns", ir.ArrayType(sums.type, len(_PATTERNS))([*map(sums.type, _PATTERNS)])
    )
    ones = builder.gep(patterns, [word.type(0), builder.and_(word, word.type(len(_PATTERNS) - 1))])
    product = builder.fmul(builder.load(ones), amount, flags=["contract"])
    return builder.fadd(sums, product, flags=["contract"])


@instruction()
def larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@instruction(float64)
def lane_of(builder: Any, values: Any, lane: Any) -> Any:
    return builder.extract_element(values, lane)


@instruction(none)
def add_pairs(builder: Any, sums: Any, row: Any, left: Any, terms: Any, right: Any) -> None:
    """sums[row] = sums[left] + terms[right], in arrays of two columns."""
    pairs = (
        builder.load(_pairs_at(builder, *each, 1), align=8)
        for each in [(sums, left), (terms, right)]
    )
    builder.store(builder.fadd(*pairs), _pairs_at(builder, sums, row, 1), align=8)


@instruction(uint64)
def positive_bits(builder: Any, values: Any) -> Any:
    """A bit for each lane, set where it is above 0."""
    flags = builder.fcmp_ordered(">", values, values.type(0.0))
    return builder.zext(builder.bitcast(flags, ir.IntType(LINE)), ir.IntType(64))


@instruction()
def pair_totals(builder: Any, sums: Any, row: Any) -> Any:
    """Those of `LINE` rows of two columns."""
    pairs = builder.load(_pairs_at(builder, sums, row, LINE), align=8)
    places = ir.VectorType(ir.IntType(32), LINE)
    left, right = (
        builder.shuffle_vector(pairs, pairs, places([*range(column, 2 * LINE, 2)]))
        for column in range(2)
    )
    return builder.fadd(left, right)


def _pairs_at(builder: Any, array: Any, row: Any, count: int) -> Any:
    first = builder.gep(array, [builder.shl(builder.zext(row, ir.IntType(64)), ir.IntType(64)(1))])
    return builder.bitcast(first, ir.VectorType(ir.DoubleType(), 2 * count).as_pointer())
