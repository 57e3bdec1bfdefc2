"""The frontier that a path ends at, without any penalty: that of variable-returns DEA."""

import numpy as np

from frontrank.core.arrays import Flags, Floats
from frontrank.data.dataset import Dataset
from frontrank.frontiers.cnls.model import Fit
from frontrank.units.model import Model
from frontrank.units.scoring import score


def dea_frontier(
    inputs: Floats, output: Floats, n_jobs: int = 1, rows: Flags | None = None
) -> Floats:
    """The output of variable-returns DEA's frontier at each unit's inputs, or at those of `rows`.

    Any signs will do.
    """
    # This frontier moves with the data when a constant is added.
    lifted = output if output.min() > 0 else output - output.min() + (np.ptp(output) or 1.0)
    data = Dataset.of_arrays(np.ascontiguousarray(inputs), lifted[:, None])
    scored, chosen = (data, slice(None)) if rows is None else (data.take(rows), rows)
    scores = score(scored, Model.radial_dea("vrs", "output"), data, n_jobs=n_jobs).values
    return output[chosen] + (scores - 1.0) * lifted[chosen]


def lowered_to_dea(fit: Fit, inputs: Floats, output: Floats, n_jobs: int = 1) -> Floats:
    """A group fit differs from DEA only at units with a shortfall and a slope at its cap."""
    is_capped = fit.slopes >= (1 - 1e-6) * fit.slopes.max(axis=0)
    rows, frontier = is_capped.any(axis=1) & (fit.fitted > output), fit.fitted.copy()
    if rows.any():
        frontier[rows] = dea_frontier(inputs, output, n_jobs, rows)
    return frontier
