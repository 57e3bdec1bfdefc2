"""A strip is as many floats as let four running sums of them stay in the processor's registers.

That is two lines with AVX-512, and otherwise one. As a value it is a pair of lanes, and the
compiler drops a second that is never stored.
"""

from typing import Any

from numba import config
from numba.core.codegen import get_host_cpu_features
from numba.extending import register_jitable

from frontrank.solvers.simplex.basis import LINE
from frontrank.solvers.simplex.lanes import lanes, load, store

# numba's cache tells processors apart by the same features, so a cached kernel has the same strips.
_FEATURES = get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES  # type: ignore[attr-defined]
STRIP = 2 * LINE if "+avx512f" in _FEATURES else LINE

_step = register_jitable(no_cfunc_wrapper=True, forceinline=True, _nrt=False)


@_step
def load_strip(floats: Any, start: int) -> Any:
    return load(floats, start), load(floats, start + LINE) if STRIP > LINE else lanes(0.0)


@_step
def store_strip(floats: Any, start: int, strip: Any, scale: float) -> Any:
    """Store the strip times the scale, and return that."""
    store(floats, start, strip[0] * scale)
    if STRIP > LINE:
        store(floats, start + LINE, strip[1] * scale)
    return load_strip(floats, start)


@_step
def less(strip: Any, other: Any, share: float) -> Any:
    return strip[0] - other[0] * share, strip[1] - other[1] * share
