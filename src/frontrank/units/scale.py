"""Scale efficiency: how much of a unit's shortfall is due to its size."""

from dataclasses import replace

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import DataError
from frontrank.core.messages import phrase
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.data.dataset import Dataset
from frontrank.units.addition import Addition
from frontrank.units.model import Model
from frontrank.units.scoring import Scores, for_each_frontier, score
from frontrank.units.technologies.hulls import Dea
from frontrank.units.technologies.technology import Span, gathered

SAME_SCORE = 1e-8


def check_scale_efficiency(model: Model, data: Dataset) -> None:
    technology = model.technology
    if not technology.is_convex or technology.is_stochastic or not model.is_radial:
        raise DataError(
            phrase(
                "Scale efficiency needs {model='dea'} or {model='csvf'}, with "
                "{orientation='input'} or {orientation='output'}."
            )
        )
    _under("crs", model).check(data)


def scale_efficiency(scores: Scores, n_jobs: int | None) -> Addition:
    """Where the best productivity lies at a larger size, returns are increasing."""

    def under(rts: str) -> Floats:
        model = _under(rts, scores.model)
        if model.technology == scores.model.technology and not scores.model.leave_out:
            return scores.values

        def values(span: Span) -> Floats:
            return score(span.data, model, span.frontier.points, n_jobs=n_jobs).values

        return gathered(scores.spans, for_each_frontier(values, scores.spans, rows, n_jobs))

    rows = len(scores.values)
    constant, variable, decreasing = run_tasks(under, ("crs", "vrs", "drs"), jobs_for(rows, n_jobs))
    known = np.isfinite(constant) & np.isfinite(variable)
    same = np.isclose(constant, variable, rtol=SAME_SCORE, atol=0)
    with np.errstate(divide="ignore", invalid="ignore"):
        is_input = scores.model.measure.orientation == "input"
        ratio = constant / variable if is_input else variable / constant
    too_large = np.isclose(decreasing, variable, rtol=SAME_SCORE, atol=0)
    returns = np.select(
        [~known, same, too_large], ["undefined", "constant", "decreasing"], "increasing"
    )
    columns = {
        "crs_score": constant,
        "vrs_score": variable,
        "scale_efficiency": np.select([~known, same], [np.nan, 1.0], ratio),
        "returns": returns,
    }
    best, small, large = (
        (returns == word).sum() for word in ("constant", "increasing", "decreasing")
    )
    finding = (
        f"At their most productive size: {best:,}. Too small for it (increasing returns): "
        f"{small:,}. Too large (decreasing returns): {large:,}."
    )
    return Addition(columns, [finding])


def _under(rts: str, model: Model) -> Model:
    return replace(
        model, technology=Dea(rts, model.technology.solver), leave_out=False, frontier="pooled"
    )
