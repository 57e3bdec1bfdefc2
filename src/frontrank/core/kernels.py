"""How hot loops are compiled."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])

_SIMPLEX = Path(__file__).parents[1] / "solvers" / "simplex"
SHARED = [Path(__file__), *(_SIMPLEX / name for name in ("basis.py", "lanes.py", "strips.py"))]


def compiled(**options: Any) -> Callable[[Function], Function]:
    """A decorator for a kernel that is cached on disk and releases the GIL.

    numba renews its cache only when the kernel's own file changes, so after an upgrade it could run
    the old code of a kernel called in another file. It names the cache after the function, and we
    add to that name a hash of the kernel's folder and of `SHARED`. Call no kernels from elsewhere.
    """

    def decorate(function: Function) -> Any:
        function.__qualname__ += "_" + _source_hash(Path(function.__code__.co_filename).parent)
        jit = partial(njit, function, nogil=True, error_model="numpy", **options)
        try:
            return jit(cache=True)
        except RuntimeError:  # No folder can be written, so each run compiles afresh.
            return jit()

    return decorate


kernel = compiled()
# Sums may be reordered, which lets loops use vector instructions; NaN keeps its meaning.
vector_kernel = compiled(fastmath={"reassoc", "contract"})
# The same where nothing is allocated: counting references to arrays would cost as much as the work.
LEAN: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "_nrt": False}


@cache
def _source_hash(folder: Path) -> str:
    paths = [*sorted(folder.glob("*.py")), *SHARED]
    return hashlib.sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:8]
