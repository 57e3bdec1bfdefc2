"""What this folder's kernels share: short rows, padded with zeros to whole `LINE`s."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from frontrank.core.arrays import Floats
from frontrank.core.kernels import LEAN, compiled
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, store, total

BLOCK = 64  # the points that `highest_point` takes at a time

kernel = compiled(**LEAN)
step = register_jitable(error_model="numpy", forceinline=True, **LEAN)
_intrinsic: Any = intrinsic  # Its type hints mistake the first argument for the caller's.


def padded(count: int, multiple: int = LINE) -> int:
    return count + -count % multiple


@step
def row_times(matrix: Floats, row: int, vector: Floats) -> float:
    """matrix[row] · vector."""
    products = lanes(0.0)
    for start in range(0, len(vector), LINE):
        products = products + load(matrix, row * len(vector) + start) * load(vector, start)
    return total(products)


@step
def add_row(matrix: Floats, row: int, share: float, vector: Floats) -> None:
    """vector += share · matrix[row]."""
    for start in range(0, len(vector), LINE):
        store(vector, start, load(vector, start) + load(matrix, row * len(vector) + start) * share)


@_intrinsic
def highest_point(_: Any, table: Any, blocks: Any, rows: Any, weights: Any, count: Any) -> Any:
    """The place and value of the largest Σ weights[i] · table[:, rows[i]] over i < count.

    `table` is (blocks or more, coordinates, BLOCK). It and `weights` are in single precision, which
    is twice as fast. numba would keep the sums in memory, and here they stay in registers.
    """
    result = types.Tuple([types.int64, types.float32])

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        table, rows, weights = (
            context.make_array(signature.args[place])(context, builder, values[place])
            for place in (0, 2, 3)
        )
        singles, wholes = ir.VectorType(ir.FloatType(), BLOCK), ir.VectorType(ir.IntType(32), BLOCK)

        def repeated(value: Any) -> Any:
            first = builder.insert_element(
                ir.VectorType(value.type, BLOCK)(None), value, wholes.element(0)
            )
            return builder.shuffle_vector(first, first, wholes(None))

        def largest(name: str, vector: Any) -> Any:
            kind = ir.FunctionType(vector.type.element, [vector.type])
            reduce = cgutils.get_or_insert_function(builder.module, kind, name)
            return builder.call(reduce, [vector], fastmath=["nnan"] * (vector.type == singles))

        lines = builder.bitcast(table.data, singles.as_pointer())
        height = builder.extract_value(table.shape, 1)
        best = cgutils.alloca_once_value(builder, singles(float("-inf")))
        places = cgutils.alloca_once_value(builder, wholes(0))
        here = cgutils.alloca_once_value(builder, wholes([*range(BLOCK)]))
        with cgutils.for_range(builder, values[1]) as block:
            sums = cgutils.alloca_once_value(builder, singles(0.0))
            with cgutils.for_range(builder, values[4]) as term:
                row, weight = (
                    builder.load(builder.gep(each.data, [term.index])) for each in (rows, weights)
                )
                line = builder.gep(lines, [builder.add(builder.mul(block.index, height), row)])
                product = builder.fmul(
                    builder.load(line, align=4), repeated(weight), flags=["contract"]
                )
                builder.store(builder.fadd(builder.load(sums), product, flags=["contract"]), sums)
            is_higher = builder.fcmp_ordered(">", builder.load(sums), builder.load(best))
            for record, new in (best, sums), (places, here):
                builder.store(
                    builder.select(is_higher, builder.load(new), builder.load(record)), record
                )
            builder.store(builder.add(builder.load(here), wholes(BLOCK)), here)
        value = largest(f"llvm.vector.reduce.fmax.v{BLOCK}f32", builder.load(best))
        is_best = builder.fcmp_ordered("==", builder.load(best), repeated(value))
        winners = builder.select(is_best, builder.load(places), wholes(0))
        place = builder.zext(
            largest(f"llvm.vector.reduce.umax.v{BLOCK}i32", winners), ir.IntType(64)
        )
        return context.make_tuple(builder, result, [place, value])

    return result(table, types.int64, rows, weights, types.int64), generate
