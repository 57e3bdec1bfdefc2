"""A fitted Support Vector Frontier."""

from dataclasses import dataclass

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.frontiers.svf.evaluation import positive_part, sum_below
from frontrank.frontiers.svf.grid import Grid
from frontrank.frontiers.svf.merging import Diagram
from frontrank.frontiers.svf.model import merge
from frontrank.frontiers.svf.solving import solve


@dataclass(frozen=True, eq=False)
class SupportVectorFrontier:
    """`set_sums` holds Σ(α − δ), one row an output and one column a merged cell."""

    grid: Grid
    diagram: Diagram
    set_sums: Floats

    @property
    def weights(self) -> Floats:
        """The weight of each one of a merged cell's grid cells."""
        return np.maximum(self.set_sums, 0.0)

    def predict(self, points: Floats) -> Floats:
        """The frontier at each point, one column an output."""
        return sum_below(self.grid, self.diagram, positive_part(self.set_sums), points).T

    def sum_past_knot(self, per_cell: Floats, knot: int = 0) -> Floats:
        """For each input, add a value per merged cell over the grid cells past this knot of it."""
        n_inputs = len(self.grid.last_knot)
        tops = np.where(np.eye(n_inputs + 1, n_inputs, -1), knot, self.grid.last_knot)
        numbered = self.grid._replace(
            low=np.zeros(n_inputs), spacing=np.ones(n_inputs), slack=np.zeros(n_inputs)
        )
        signed = positive_part(np.array([per_cell, -per_cell]))
        above, under = sum_below(numbered, self.diagram, signed, tops)
        return (above[0] - under[0]) - (above[1:] - under[1:])


def fit_svf(
    inputs: Floats,
    outputs: Floats,
    C: float,
    epsilon: float,
    d: int,
    *,
    span: Floats | None = None,
    below: float = 0.0,
    solver: str = "native",
) -> SupportVectorFrontier:
    """Solve the model for each output. The knots span `span`, which must include `inputs`."""
    model = merge(inputs, inputs if span is None else span, d, below)
    set_sums = [solve(model, output, C, epsilon, solver) for output in outputs.T]
    return SupportVectorFrontier(model.grid, model.diagram, np.array(set_sums))
