"""`LINE` floats as one value in a kernel, with +, −, × and ÷, also beside a plain float.

numba does not vectorise loops as short as a basis has. LLVM fits these values to any processor.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from frontrank.solvers.simplex.basis import LINE

PLACES = 4096  # the most that `noted` tells apart
_WHOLE = ir.IntType(64)
_FLOATS, _WHOLES = ir.VectorType(ir.DoubleType(), LINE), ir.VectorType(_WHOLE, LINE)


class _Lanes(types.Type):
    pass


_LANES = _Lanes("lanes")


@register_model(_Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Any) -> None:
        super().__init__(manager, kind, _FLOATS)


def instruction(result: Any = _LANES) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function for kernels of one that emits code. Floats arrive in every lane."""

    def decorate(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            def prepared(kind: Any, value: Any) -> Any:
                if isinstance(kind, types.Array) and kind.is_contig:
                    return context.make_array(kind)(context, builder, value).data
                return _repeated(builder, value) if kind == types.float64 else value

            return (
                emit(builder, *map(prepared, signature.args, values)) or context.get_dummy_value()
            )

        def typed(*kinds: Any) -> Any:
            return result(*map(types.unliteral, kinds)), generate

        by_count = [
            lambda _, a: typed(a),
            lambda _, a, b: typed(a, b),
            lambda _, a, b, c: typed(a, b, c),
            lambda _, a, b, c, d: typed(a, b, c, d),
            lambda _, a, b, c, d, e: typed(a, b, c, d, e),
        ]
        return intrinsic(by_count[emit.__code__.co_argcount - 2])

    return decorate


def _repeated(builder: Any, value: Any) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, LINE)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LINE)(None))


def _address(builder: Any, array: Any, start: Any) -> Any:
    first = builder.gep(array, [start])
    return builder.bitcast(first, ir.VectorType(first.type.pointee, LINE).as_pointer())


@instruction()
def lanes(builder: Any, value: Any) -> Any:
    return value


@instruction()
def load(builder: Any, floats: Any, start: Any) -> Any:
    """floats[start : start + LINE], of a contiguous array that is so long."""
    return builder.load(_address(builder, floats, start), align=1)


@instruction(types.none)
def store(builder: Any, floats: Any, start: Any, values: Any) -> None:
    builder.store(values, _address(builder, floats, start), align=1)


@instruction()
def unless(builder: Any, flags: Any, start: Any, values: Any) -> Any:
    """0 where flags[start : start + LINE] is set."""
    marks = builder.load(_address(builder, flags, start), align=1)
    return builder.select(
        builder.icmp_unsigned("==", marks, marks.type(None)), values, _FLOATS(0.0)
    )


@instruction()
def if_above(builder: Any, tested: Any, bound: Any, values: Any) -> Any:
    """0 where `tested` is not above the bound."""
    return builder.select(builder.fcmp_ordered(">", tested, bound), values, _FLOATS(0.0))


@instruction()
def noted(builder: Any, best: Any, merits: Any, start: Any) -> Any:
    """The larger of `best` and the `merits` of the places from `start`, for `best_place`.

    Positive floats order as their bits do, and the lowest bits are given over to the place.
    """
    places = builder.add(_repeated(builder, start), _WHOLES([*range(LINE)]))
    keys = builder.or_(builder.and_(builder.bitcast(merits, _WHOLES), _WHOLES(-PLACES)), places)
    best = builder.bitcast(best, _WHOLES)
    larger = builder.select(builder.icmp_signed(">", keys, best), keys, best)
    return builder.bitcast(larger, _FLOATS)


@instruction(types.int64)
def best_place(builder: Any, best: Any) -> Any:
    """That of the highest merit, or -1 if none was above 0."""
    kind, name = ir.FunctionType(_WHOLE, [_WHOLES]), f"llvm.vector.reduce.smax.v{LINE}i64"
    largest = get_or_insert_function(builder.module, kind, name)
    key = builder.call(largest, [builder.bitcast(best, _WHOLES)])
    is_positive = builder.icmp_signed(">=", key, _WHOLE(PLACES))
    return builder.select(is_positive, builder.and_(key, _WHOLE(PLACES - 1)), _WHOLE(-1))


@instruction()
def size(builder: Any, values: Any) -> Any:
    bits = builder.and_(builder.bitcast(values, _WHOLES), _WHOLES(2**63 - 1))
    return builder.bitcast(bits, _FLOATS)


@instruction(types.float64)
def total(builder: Any, values: Any) -> Any:
    double = ir.DoubleType()
    kind, name = ir.FunctionType(double, [double, _FLOATS]), f"llvm.vector.reduce.fadd.v{LINE}f64"
    add = get_or_insert_function(builder.module, kind, name)
    return builder.call(add, [double(-0.0), values], fastmath=["reassoc"])


@instruction(types.int64)
def bit_count(builder: Any, word: Any) -> Any:
    return builder.ctpop(word)


@instruction(types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    return builder.cttz(word, ir.IntType(1)(1))


def _define(operation: Any, name: str) -> None:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        sides = (each if each.type == _FLOATS else _repeated(builder, each) for each in values)
        return getattr(builder, name)(*sides, flags=["contract"])

    pairs = (_LANES, _LANES), (_LANES, types.float64), (types.float64, _LANES)
    type_callable(operation)(
        lambda _: lambda left, right: _LANES if (left, right) in pairs else None
    )
    for pair in pairs:
        lower_builtin(operation, *pair)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")
