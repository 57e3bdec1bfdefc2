"""How the SVF's kernels and their steps are compiled."""

from functools import cached_property
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import Compiler
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.extending import register_jitable

from frontrank.core.kernels import compiled


class _ShortLoops(Lower):
    """Tells LLVM not to unroll or vectorise loops of unknown length, which numba has no option for.

    Ours run a few dozen times, or in lanes already. Its versions for long loops would take a fifth
    of the time to compile, and choosing among them a tenth of the time to solve.
    """

    @cached_property
    def loop_ends(self) -> list[Any]:
        graph = compute_cfg_from_blocks(self.blocks)
        return [
            self.blocks[each]
            for head, loop in graph.loops().items()
            for each, _ in graph.predecessors(head)
            if each in loop.body
        ]

    def lower_block(self, block: Any) -> None:
        super().lower_block(block)
        if block in self.loop_ends:
            add = self.module.add_metadata
            hints = (
                add(["llvm.loop.unroll.runtime.disable"]),
                add(["llvm.loop.vectorize.enable", ir.IntType(1)(0)]),
            )
            loop = ir.MDValue(self.module, [], str(len(self.module.metadata)))
            loop.operands = loop, *hints
            self.builder.block.terminator.set_metadata("llvm.loop", loop)


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name, lowering_class = "short_loops", _ShortLoops


class _Compiler(Compiler):
    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if each is NativeLowering else each, name) for each, name in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


_OPTIONS: dict[str, Any] = {"pipeline_class": _Compiler, "no_cfunc_wrapper": True}
kernel = compiled(**_OPTIONS)
# Only kernels call a step, and their cache holds it. So it needs no entry point for Python, which
# takes longer to compile than a short step itself.
allocating_step = register_jitable(error_model="numpy", **_OPTIONS)
# Counting references to arrays would cost as much as the work of these.
step = register_jitable(error_model="numpy", _nrt=False, **_OPTIONS)
# A call would copy its tuples of arrays, and compile all that is under it once more.
inlined_step = njit(inline="always")
# numba compiles a step anew for each constant that it is given, but not for one cast by this.
whole: Any = np.int64
