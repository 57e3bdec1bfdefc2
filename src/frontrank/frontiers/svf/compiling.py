"""How the SVF's kernels and their steps are compiled."""

from typing import Any

import numpy as np
from numba import njit
from numba.extending import register_jitable

from frontrank.core.kernels import compiled

kernel = compiled(no_cfunc_wrapper=True)
# Only kernels call a step, and their cache holds it. So it needs no entry point for Python, which
# takes longer to compile than a short step itself.
allocating_step = register_jitable(error_model="numpy", no_cfunc_wrapper=True)
# Counting references to arrays would cost as much as the work of these, and so would a call.
step = register_jitable(error_model="numpy", _nrt=False, forceinline=True, no_cfunc_wrapper=True)
# A call would copy its tuples of arrays, and compile all that is under it once more.
inlined_step = njit(inline="always")
# numba compiles a step anew for each constant that it is given, but not for one cast by this.
whole: Any = np.int64
