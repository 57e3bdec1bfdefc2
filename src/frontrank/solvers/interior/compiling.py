"""How this folder's kernels are compiled. None allocates, so none counts references."""

from typing import Any

import numpy as np
from numba.extending import register_jitable

from frontrank.core.kernels import LEAN, compiled

kernel = compiled(no_cfunc_wrapper=True, **LEAN)
# These two are compiled only as part of a kernel.
stage = register_jitable(error_model="numpy", no_cfunc_wrapper=True, **LEAN)
step = register_jitable(error_model="numpy", no_cfunc_wrapper=True, forceinline=True, **LEAN)

index: Any = np.uint64  # Unsigned, which spares numba's test for an index from the end.
