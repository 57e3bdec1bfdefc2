"""The tables of a LASSO result, under the user's own names."""

import numpy as np
import pandas as pd

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.frontiers.cnls.envelope import CappedEnvelope
from frontrank.variables.lasso.design import Design
from frontrank.variables.lasso.path import Path
from frontrank.variables.lasso.unpenalised import dea_frontier


def weights(design: Design, path: Path, strengths: list[float], order: pd.Series) -> pd.DataFrame:
    columns = [design.data.input_names.index(name) for name in order]
    values = design.by_input(path.weights(strengths))[:, columns].ravel()
    return pd.DataFrame(
        {
            "lambda": np.repeat(strengths, len(order)),
            "input": np.tile(order, len(strengths)),
            "weight": values,
            "selected": values > 0,
        }
    )


def inputs(
    design: Design, path: Path, strength: float, ranks: Ints, along_path: Floats, selected: Flags
) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "input": design.data.input_names,
            "rank": ranks,
            "score": design.by_input(along_path.mean(axis=0)),
            "selected": selected,
            "weight": design.by_input(path.at(strength).weights),
        }
    )
    if path.penalty.adaptive:
        factors = path.factors[design.column_of]
        table["penalty_factor"] = np.where(design.column_of >= 0, factors, np.nan)
    return table.sort_values(["rank", "input"], ignore_index=True)


def steps(design: Design, path: Path, strengths: list[float]) -> pd.DataFrame:
    fits = [path.at(strength) for strength in strengths]
    return pd.DataFrame(
        {
            "lambda": strengths,
            "inputs": (design.by_input(path.weights(strengths)) > 0).sum(axis=1),
            "squared_shortfalls": [((fit.fitted - path.output) ** 2).sum() for fit in fits],
            "objective": [fit.objective for fit in fits],
        }
    )


def efficiency(design: Design, selected: Flags, n_jobs: int) -> pd.DataFrame:
    """Output-oriented DEA under variable returns, which is the unpenalised model.

    A score is a ratio to the unit's output, so it is missing where that is not positive.
    """
    data, output = design.whole, design.whole.outputs[:, 0]
    positive = np.where(output > 0, output, np.nan)
    frontier = _frontier(data.inputs[:, selected], output, design.is_aside, n_jobs)
    with_all = _frontier(data.inputs, output, design.is_aside, n_jobs)
    return pd.DataFrame(
        {
            **data.labels(),
            "score": frontier / positive,
            "score_with_all_inputs": with_all / positive,
            "output": output,
            "frontier_output": frontier,
            **({"set_aside": design.is_aside} if design.is_aside.any() else {}),
        }
    )


def _frontier(inputs: Floats, output: Floats, is_aside: Flags, n_jobs: int) -> Floats:
    """A unit that is set aside is compared with all units, and no other unit with it."""
    heights = dea_frontier(inputs, output, n_jobs) if is_aside.any() else np.empty(len(output))
    heights[~is_aside] = dea_frontier(inputs[~is_aside], output[~is_aside], n_jobs)
    return heights


def hyperplanes(design: Design, path: Path, strength: float) -> pd.DataFrame:
    """Step (8) of Cai and Lee: each unit's lowest hyperplane, in the data's own units."""
    fit, data = path.at(strength), design.data
    caps = fit.slopes.sum(axis=0) if path.penalty.kind == "l1" else fit.slopes.max(axis=0)
    planes = path.lowest_planes(CappedEnvelope(path.inputs, path.inputs), fit, caps)
    output_spread = data.output_spread[0]
    per_unit = output_spread / np.where(design.input_spread > 0, design.input_spread, np.inf)
    slopes = design.by_input(planes.planes[:, : len(caps)]) * per_unit
    heights = data.outputs[:, 0] + (planes.heights - path.output) * output_spread
    intercepts = heights - (slopes * data.inputs).sum(axis=1)
    # A unit that is set aside gets the lowest of the others' planes.
    plane_of = np.cumsum(~design.is_aside) - 1
    for row in np.flatnonzero(design.is_aside):
        plane_of[row] = (intercepts + slopes @ design.whole.inputs[row]).argmin()
    table = {**design.whole.labels(), "intercept": intercepts[plane_of]}
    names = (f"slope of {name}" for name in data.input_names)
    return pd.DataFrame(table | dict(zip(names, slopes[plane_of].T, strict=True)))
