"""What the frontier of some units predicts for others, under every pair of C and ε."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.pace import LONG_SECONDS, announce
from frontrank.frontiers.svf.compiling import kernel
from frontrank.frontiers.svf.evaluation import Weights, weigh_points
from frontrank.frontiers.svf.frontier import fit_svf
from frontrank.frontiers.svf.model import LIMIT, merge, merged
from frontrank.frontiers.svf.path import solve_path

# For each setting and pair of occupied cells, roughly.
SECONDS_EACH = 2.5e-8


class Fold(NamedTuple):
    """Units to fit and points to predict, laid out once for all grids."""

    inputs: Floats  # (units, inputs)
    outputs: Floats  # (outputs, units)
    rising: Ints  # (outputs, units): the units in the order of each output
    span: Floats  # (rows, inputs): what the knots span
    points: Floats  # (points, inputs)

    @classmethod
    def of(
        cls, inputs: Floats, outputs: Floats, points: Floats, span: Floats | None = None
    ) -> Self:
        """`outputs` is (units, outputs). By default the knots span `inputs`."""
        tables = inputs, outputs.T, inputs if span is None else span, points
        inputs, outputs, span, points = [np.array(each, float, order="C") for each in tables]
        return cls(inputs, outputs, outputs.argsort(), span, points)

    def announce_wait(self, d: int, n_settings: int, below: float = 0.0) -> None:
        """Say beforehand if so many settings take long, as a kernel cannot report its progress."""
        each = SECONDS_EACH * n_settings * len(self.outputs)
        if each * len(self.inputs) ** 2 > LONG_SECONDS:
            n_cells = len(merge(self.inputs, self.span, d, below).occupied)
            announce("Solving SVF on a fine grid", each * n_cells**2)

    def predictions(
        self,
        steps: Sequence[int],
        penalties: Floats,
        margins: Floats,
        solver: str = "native",
        below: float = 0.0,
    ) -> Floats:
        """(steps, outputs, penalties, margins, points). `penalties` (C) and `margins` rise."""
        shape = len(steps), len(self.outputs), len(penalties), len(margins), len(self.points)
        found, grids = np.full(shape, np.nan), np.array(steps, np.int64)
        if solver == "native" and _predict(*self, grids, below, *LIMIT, penalties, margins, found):
            return found
        # A fit of its own refuses too fine a grid, and has a general solver to turn to.
        for grid, output, row, column in np.argwhere(np.isnan(found[..., 0])):
            table, setting = (
                (self.inputs, self.outputs[output, :, None]),
                (penalties[row], margins[column], steps[grid]),
            )
            frontier = fit_svf(*table, *setting, span=self.span, below=below, solver=solver)
            found[grid, output, row, column] = frontier.predict(self.points)[:, 0]
        return found


@kernel
def _predict(
    inputs: Floats,
    outputs: Floats,
    rising: Ints,
    span: Floats,
    points: Floats,
    steps: Ints,
    below: float,
    most_sets: int,
    most_occupied: int,
    most_covered: float,
    penalties: Floats,
    margins: Floats,
    found: Floats,
) -> bool:
    """Fill `found` for each setting that is solved, and return whether all are.

    One kernel does it all, as handing a small model through Python takes a tenth of its time.
    """
    is_whole = True
    for grid, d in enumerate(steps):
        model = merged(inputs, span, d, below, most_sets, most_occupied, most_covered)
        if model is None:
            return False
        for output in range(len(outputs)):
            units = model.occupied, model.cell_of_unit, outputs[output], rising[output]
            places, values, solution_of, _ = solve_path(model.tree, *units, penalties, margins)
            weights = Weights(places, values, solution_of.size)
            heights = weigh_points(model.grid, model.diagram, weights, points)
            for row, column in np.ndindex(solution_of.shape):
                solution = int(solution_of[row, column])
                is_whole &= solution >= 0
                for point in range(len(points) if solution >= 0 else 0):
                    found[grid, output, row, column, point] = heights[solution, point]
    return is_whole
