"""Follow rays to many versions of one hull, as resampling does."""

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.hulls.engine import FEW_UNITS, Solved, fall_back, solve
from frontrank.frontiers.hulls.neighbours import neighbours_together
from frontrank.frontiers.hulls.program import Hull, Rays
from frontrank.frontiers.hulls.scaling import Scaled, scale
from frontrank.solvers.simplex.pivoting import FAILED, INFEASIBLE, OPTIMAL
from frontrank.solvers.simplex.sprint import sprint, track_for
from frontrank.solvers.simplex.sweep import blank_answers, sweep, workspace

SPRINT_WIDTH = 2048  # columns: with more, it pays to price only a pool of them


def replicate_steps(
    rays: Rays,
    hull: Hull,
    rts: str,
    versions: Floats,
    left_out: Ints | None = None,
    solver: str = "native",
) -> Floats:
    """The longest steps (replicates, units): -inf where infeasible, and NaN where there is none.

    Parameters
    ----------
    rays : Rays
        Of the shape (units, variables) if all replicates share them, and otherwise
        (replicates, units, variables).
    hull : Hull
        Sets the scale, the equalities and the extras.
    versions : (replicates, references, variables)
        The points that take the place of the hull's.
    left_out : (units, several), optional
        The points that each shared ray may not use.
    """
    *_, count, variables = rays.points.shape
    stride = count * (rays.points.ndim == 3)  # from one replicate's rays to the next one's
    starts, directions = rays.points.reshape(-1, variables), rays.directions.reshape(-1, variables)
    steps = np.empty((len(versions), count))
    if solver != "native" or min(count, len(hull.points)) > FEW_UNITS:
        for replicate, points in enumerate(versions):
            own = slice(replicate * stride, replicate * stride + count)
            asked = Rays(starts[own], directions[own], rays.own_step)
            version = hull._replace(points=points)
            solved = solve(asked, version, rts, left_out=left_out, solver=solver)
            steps[replicate] = _steps(solved.answers.status, solved.steps)
        return steps

    scaled = scale(Rays(starts, directions, rays.own_step), hull, rts, left_out)
    programs, first = scaled.programs, scaled.points.start
    order = neighbours_together(programs.right_sides[:count] + programs.directions[:count])
    divisors = scaled.row_scales[:variables, None] * scaled.column_sizes[first : scaled.points.stop]
    moved, statuses = np.divide(versions.mT, divisors, order="C"), np.full(steps.shape, FAILED)
    if len(scaled.barred) <= SPRINT_WIDTH:
        question = scaled.columns, scaled.barred, programs, order
        sprint(*question, moved, first, stride, statuses, steps, track_for(*scaled.columns.shape))
    if (statuses == FAILED).any():
        _solve_the_rest(scaled, order, versions, moved, stride, statuses, steps)
    return _steps(statuses, steps / scaled.objective_sizes.reshape(-1, count))


def _solve_the_rest(
    scaled: Scaled,
    order: Ints,
    versions: Floats,
    moved: Floats,
    stride: int,
    statuses: Ints,
    steps: Floats,
) -> None:
    """Replace what is FAILED. `moved` has the `versions` as scaled columns."""
    programs, place = (
        scaled.programs,
        np.s_[: moved.shape[1], scaled.points.start : scaled.points.stop],
    )
    answers, memory = blank_answers(programs), workspace(scaled.columns, scaled.barred, programs)
    columns, pool = scaled.columns, memory.pool
    answers.status[:] = OPTIMAL  # so that only those already swept can be FAILED
    for replicate in np.flatnonzero((statuses == FAILED).any(axis=1)):
        units = order[statuses[replicate, order] == FAILED]
        own, columns[place] = units + replicate * stride, moved[replicate]
        columns.take(pool.origins, axis=1, out=pool.columns, mode="clip")
        sweep(columns, scaled.barred, programs, own, answers, *memory)
        if FAILED in answers.status[own]:
            scaled.unscaled[place] = versions[replicate].T
            fall_back(Solved(scaled, answers), "native")
        steps[replicate, units] = answers.objectives[own]
        statuses[replicate, units] = answers.status[own]


def _steps(statuses: Ints, steps: Floats) -> Floats:
    return np.where(statuses == OPTIMAL, steps, np.where(statuses == INFEASIBLE, -np.inf, np.nan))
