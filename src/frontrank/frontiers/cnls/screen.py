"""Trying many planes on the units at once, in single precision, which is twice as fast."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

SLOTS = 32  # the planes
ABREAST = 2  # the units that share each load of the slopes; more would overflow AVX2's registers
EPSILON = float(np.finfo(np.float32).eps)
_intrinsic: Any = intrinsic  # Its type hints mistake the first argument for the caller's.


@register_jitable
def rounding_share(width: int) -> float:
    """Raise the heights by this share, and lower a plane's level by it: no unit over it is missed.

    With inputs, heights and slopes at least 0, the terms of such a unit add up to at most twice
    its height and the level. So its error depends on its own size, not on the largest unit's.
    """
    return (width + 4) * EPSILON


@_intrinsic
def highest_units(_: Any, table: Any, units: Any, columns: Any, weights: Any, found: Any) -> Any:
    """In each slot, compare `units` by table[unit, −1] + table[unit, columns] · weights[:, slot].

    found[0] gets the highest unit, and found[1] how many reach the level in the next row of
    `weights`. numba would keep the sums in memory, and here they stay in registers.
    """

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, units, columns, weights, found = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values, strict=True)
        )
        singles, wholes = ir.VectorType(ir.FloatType(), SLOTS), ir.VectorType(ir.IntType(32), SLOTS)
        number, count, stride = (
            units.nitems.type,
            units.nitems,
            builder.extract_value(table.shape, 1),
        )

        def read(pointer: Any, place: Any) -> Any:
            return builder.load(builder.gep(pointer, [place]), align=4)

        def repeated(value: Any) -> Any:
            first = builder.insert_element(
                ir.VectorType(value.type, SLOTS)(None), value, wholes.element(0)
            )
            return builder.shuffle_vector(first, first, wholes(None))

        lines, last = (
            builder.bitcast(weights.data, singles.as_pointer()),
            builder.sub(count, number(1)),
        )
        level = read(lines, columns.nitems)
        best, highest, reaching = (
            cgutils.alloca_once_value(builder, start)
            for start in (singles(float("-inf")), wholes(0), wholes(0))
        )
        with cgutils.for_range_slice(builder, number(0), count, number(ABREAST)) as (first, _):
            abreast = []
            for offset in range(ABREAST):
                place = builder.add(first, number(offset))
                is_real = builder.icmp_signed("<", place, count)
                unit = read(units.data, builder.select(is_real, place, last))
                row = builder.gep(table.data, [builder.mul(unit, stride)])
                height = read(row, builder.sub(stride, number(1)))
                height = builder.select(is_real, height, height.type(float("-inf")))
                abreast.append((unit, row, cgutils.alloca_once_value(builder, repeated(height))))
            with cgutils.for_range(builder, columns.nitems) as term:
                column, slopes = read(columns.data, term.index), read(lines, term.index)
                for _, row, sums in abreast:
                    product = builder.fmul(repeated(read(row, column)), slopes, flags=["contract"])
                    builder.store(
                        builder.fadd(builder.load(sums), product, flags=["contract"]), sums
                    )
            for unit, _, sums in abreast:
                value, name = builder.load(sums), repeated(builder.trunc(unit, wholes.element))
                is_higher = builder.fcmp_ordered(">", value, builder.load(best))
                for record, is_new, new in (
                    (best, is_higher, value),
                    (highest, is_higher, name),
                    (
                        reaching,
                        builder.fcmp_unordered(">=", value, level),
                        builder.add(builder.load(reaching), wholes(1)),
                    ),
                ):
                    builder.store(builder.select(is_new, new, builder.load(record)), record)
        answers = builder.bitcast(found.data, wholes.as_pointer())
        for row, record in enumerate((highest, reaching)):
            builder.store(builder.load(record), builder.gep(answers, [number(row)]), align=4)
        return context.get_dummy_value()

    return types.none(table, units, columns, weights, found), generate
