"""What this folder's kernels share: short rows, padded with zeros to whole `LINE`s."""

from typing import Any

from numba.extending import register_jitable

from frontrank.core.arrays import Floats
from frontrank.core.kernels import LEAN, compiled
from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import instruction, lanes, load, store, total

kernel = compiled(**LEAN)
step = register_jitable(error_model="numpy", forceinline=True, **LEAN)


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


@step
def add_square(rates: Floats, value: float, sign: float, gradient: Floats, hessian: Floats) -> None:
    """Add the derivatives of sign · (value − rates·c)² at c = 0."""
    for start in range(0, len(rates), LINE):
        line = load(rates, start) * (2 * sign)
        store(gradient, start, load(gradient, start) - line * value)
        for row in range(len(hessian)):
            store(hessian[row], start, load(hessian[row], start) + line * rates[row])


@instruction()
def clipped(builder: Any, values: Any, lower: Any, upper: Any) -> Any:
    raised = builder.select(builder.fcmp_ordered(">", values, lower), values, lower)
    return builder.select(builder.fcmp_ordered("<", raised, upper), raised, upper)
