"""The merged SVF model of one table on one grid, within limits on its size."""

from math import comb
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.frontiers.svf.compiling import kernel
from frontrank.frontiers.svf.grid import Grid, distinct_cells, spanning
from frontrank.frontiers.svf.merging import Diagram, SetTree, covered_cells, find_sets, set_tree

# The sets' members are bits; this many take 256 MB.
MOST_MEMBER_BITS = 2**31


class Limits(NamedTuple):
    merged_cells: int
    occupied_cells: int
    covered_cells: float  # those at or below some unit


# Past 9e15, floats no longer count cells exactly.
LIMIT = Limits(merged_cells=1_000_000, occupied_cells=10_000, covered_cells=9e15)
TUNING_BUDGET = Limits(merged_cells=20_000, occupied_cells=500, covered_cells=1e12)


class MergedModel(NamedTuple):
    grid: Grid
    occupied: Ints  # (cells, inputs): the knots of each cell that holds a unit
    cell_of_unit: Ints  # (units,)
    diagram: Diagram
    tree: SetTree


def merge_within(
    limits: Limits, inputs: Floats, span: Floats, d: int, below: float = 0.0
) -> MergedModel | None:
    """The model of `inputs` on the grid that spans `span`, or None if it would pass the limits."""
    inputs, span = np.array(inputs, float, order="C"), np.array(span, float, order="C")
    return merged(inputs, span, int(d), float(below), *limits)


def is_within(limits: Limits, inputs: Floats, span: Floats, d: int) -> bool:
    """A small table needs no merging to tell: a set is fixed by its lowest unit in each input."""
    n_units, n_inputs = inputs.shape
    if n_units <= limits.occupied_cells and (d + 1) ** n_inputs <= limits.covered_cells:
        n_distinct = len(set(map(tuple, inputs.tolist())))
        if sum(comb(n_distinct, count + 1) for count in range(n_inputs)) <= limits.merged_cells:
            return True
    return merge_within(limits, inputs, span, d) is not None


@kernel
def merged(
    inputs: Floats,
    span: Floats,
    d: int,
    below: float,
    most_sets: int,
    most_occupied: int,
    most_covered: float,
) -> MergedModel | None:
    grid = spanning(span, d, below)
    occupied, cell_of_unit = distinct_cells(grid, inputs)
    if len(occupied) > most_occupied:
        return None
    n_cells = 1
    for last_knot in grid.last_knot:
        n_cells = min(n_cells * (last_knot + 1), most_sets)
    diagram, sets = find_sets(occupied, min(n_cells, MOST_MEMBER_BITS // len(occupied)))
    if not 0 < covered_cells(diagram.multiplicity) <= most_covered:
        return None
    return MergedModel(grid, occupied, cell_of_unit, diagram, set_tree(diagram.multiplicity, sets))


def merge(inputs: Floats, span: Floats, d: int, below: float = 0.0) -> MergedModel:
    """As `merge_within` the stated limit, but refuse a larger model and name a d that fits."""
    if model := merge_within(LIMIT, inputs, span, d, below):
        return model
    # Looking for the very largest d would make the refusal slow.
    roomy = LIMIT._replace(merged_cells=LIMIT.merged_cells // 5)
    fitting = finest_fitting(roomy, inputs, span, d - 1, below)
    remedy = phrase("{d=} would fit", d=fitting) if fitting else "Use fewer inputs"
    raise DataError(
        f"A grid of {d:,} steps is too fine for {len(inputs):,} units and {inputs.shape[1]} "
        f"inputs. SVF takes up to {LIMIT.merged_cells:,} merged cells, "
        f"{LIMIT.occupied_cells:,} cells that hold a unit and {LIMIT.covered_cells:.0e} cells "
        "under the units. " + remedy + "."
    )


def finest_fitting(
    limits: Limits, inputs: Floats, span: Floats, finest: int, below: float = 0.0
) -> int:
    """A d up to `finest` that fits while the next does not, or 0 if not even 1 fits."""
    fits, too_fine = 0, finest + 1
    while too_fine - fits > 1:
        # Doubling first, since coarse grids are the cheap ones to try.
        d = min(2 * fits + 1, (fits + too_fine) // 2)
        if merge_within(limits, inputs, span, d, below):
            fits = d
        else:
            too_fine = d
    return fits
