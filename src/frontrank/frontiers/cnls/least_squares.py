"""Convex nonparametric least squares (CNLS) for any inputs and outputs, with a certificate."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.errors import SolverError
from frontrank.core.parallel import report_progress
from frontrank.data.shapes import canonical_order, canonical_rows
from frontrank.frontiers.cnls.margins import margins_in_parts
from frontrank.frontiers.cnls.radial import Cloud, Planes, RadialProgram
from frontrank.solvers.interior.mehrotra import Point
from frontrank.solvers.interior.program import LEAST_GAP, MOST_STEPS
from frontrank.solvers.interior.sparse_cholesky import solve

FEASIBILITY = 1e-7
# Relative to the sum of squares: what is aimed at, and what must be met by linear and other rows.
TIGHT_GAP, LINEAR_GAP, TANGENT_GAP = 1e-10, 1e-7, 1e-5
ABSOLUTE_GAP = 1e-12  # for each unit
MOST_SLOTS, POLISHING_STEPS = 300, 8
START_MARGIN = 0.1
LABEL, USUAL_STEPS = "Fitting the convex frontier", 60  # a longer solve shows its progress anew
# A plane at the edge of the data can be as steep as it likes. A drag on slopes, which vanishes
# with the gap, keeps it from running off.
DRAG = 0.01
# Where tangents swing to and fro, each further attempt drags more.
LEAST_DRAGS = (0.0, 0.0, 1e-6, 0.0, 1e-3, 0.0, 0.1)
BOLD_GAP = 1e-3  # Below it, bold steps upset the tangents more than they gain.
WEAK_COUPLING = 0.005  # as a share of the least curvature
SETTLED = 1e7  # the scaling from which a row counts as an equation


class Surface(NamedTuple):
    """The first two are (units,)."""

    factors: Floats  # by which the scaled columns move to the fitted surface, controls apart
    leverages: Floats  # how far the fit follows the unit itself, from 0 to 1
    effects: Floats  # (controls,): their coefficients
    unsure: Floats  # (controls, controls): the effects' covariance, for residuals of variance 1


@dataclass(frozen=True, eq=False)
class Squares:
    """The sum of squared residuals. Twins, which the constraints cannot tell apart, share a level.

    A unit's residual is `observed − weights · level`, or `observed − log(level)` without weights,
    less what the `controls` explain.
    """

    twins: Ints  # (units,): the number of each unit's level
    observed: Floats  # (units,)
    weights: Floats | None  # (units,)
    controls: Floats  # (controls, units): orthonormal, with means of 0

    def residuals(self, levels: Floats) -> Floats:
        levels = levels[self.twins]
        gaps = self.observed - (np.log(levels) if self.weights is None else self.weights * levels)
        return gaps - self.controls @ gaps @ self.controls

    def slopes(self, levels: Floats) -> Floats:
        """(units,): how fast each residual falls with its level."""
        return 1 / levels[self.twins] if self.weights is None else self.weights

    def write(self, program: RadialProgram, levels: Floats) -> float:
        """Give the program a convex quadratic model about these levels, and return their sum."""
        residuals, slopes, count = self.residuals(levels), self.slopes(levels), len(levels)
        bends = np.ones(len(slopes))
        if self.weights is None:
            bends = np.maximum(1 + residuals, 1.0 if len(self.controls) else 0.3)
        curvature = program.curvature[:count] = 2 * self._summed(slopes**2 * bends)
        program.cost[:count] = -2 * self._summed(slopes * residuals) - curvature * levels
        for joint, control in zip(program.joint, self.controls, strict=True):
            joint[:] = np.sqrt(2) * (1 - 1e-6) * self._summed(slopes * control)
        return float(residuals @ residuals)

    def _summed(self, values: Floats) -> Floats:
        return np.asarray(np.bincount(self.twins, values), float)


def fit_cnls(usage: Floats, is_scaled: Flags, rts: str, noise: str, controls: Floats) -> Surface:
    """`usage` is (units, columns), with outputs negated, and no unit's scaled columns are all 0.

    Residuals are those of logarithms where `noise` is multiplicative, shares of the observed size
    where it is relative, and amounts where it is additive.
    """
    rows = canonical_rows(usage, controls.T)
    columns = canonical_order(usage[rows])
    usage, is_scaled = usage[rows][:, columns], is_scaled[columns]
    typical = np.array([np.median(each[each > 0]) if each.any() else 1.0 for each in abs(usage.T)])
    cloud, squares, start, unit = _problem(
        usage / typical, is_scaled, rts, noise, controls[:, rows]
    )
    levels, leverages, unsure = _solve(cloud, squares, start)
    if noise == "multiplicative":
        factors = levels[squares.twins] * np.exp(-squares.observed)
    else:
        sizes = np.abs(usage / typical)[:, is_scaled].sum(axis=1)
        factors = 1 - squares.residuals(levels) * (unit / sizes if noise == "additive" else 1.0)
    back = np.argsort(rows)
    effects = -squares.controls @ np.log(factors) if len(controls) else np.empty(0)
    return Surface(factors[back], leverages[back], effects, unsure)


def _problem(
    usage: Floats, is_scaled: Flags, rts: str, noise: str, controls: Floats
) -> tuple[Cloud, Squares, Floats, float]:
    """Also the levels to start from, and the unit of additive residuals."""
    rays, origins = usage * is_scaled, usage * ~is_scaled
    sizes = np.abs(rays).sum(axis=1)
    rays = rays / sizes[:, None]
    reach = np.abs(origins).sum(axis=1) if rts == "crs" else np.ones(len(usage))
    keys = np.hstack([rays, origins / reach[:, None]])
    mantissas, powers = np.frexp(keys)
    _, firsts, twins = np.unique(
        np.ldexp(mantissas.round(11), powers), axis=0, return_index=True, return_inverse=True
    )
    twins = twins.ravel()
    # At the level 1, twins stand at their geometric mean.
    logs = np.log(sizes / reach)
    ratios = np.exp(logs - (np.bincount(twins, logs) / np.bincount(twins))[twins])
    own_sizes = (sizes / ratios)[firsts, None]
    origins = np.column_stack([origins[firsts], np.ones(len(firsts))]) / own_sizes
    rays, start = np.pad(rays[firsts], [(0, 0), (0, 1)]), np.ones(len(firsts))
    unit = float(np.sqrt(np.mean(sizes**2)))
    if noise == "multiplicative":
        squares = Squares(twins, np.log(ratios), None, controls)
    elif noise == "relative":
        squares = Squares(twins, np.ones(len(twins)), 1 / ratios, controls)
    else:
        # Levels are bounded by 0, and an additive fit is not: so they start from far below.
        floor = 3 * sizes.max() / unit * (rts != "crs")
        weights = reach / reach[firsts][twins] if rts == "crs" else np.ones(len(twins))
        scale = own_sizes / unit if rts != "crs" else np.ones_like(own_sizes)
        weights = weights * (own_sizes / scale)[twins, 0] / unit
        origins, start = origins * scale - floor * rays, scale[:, 0] + floor
        squares = Squares(twins, sizes / unit + floor, weights, controls)
    return Cloud(origins, rays, rts), squares, start, unit


def _solve(cloud: Cloud, squares: Squares, start: Floats) -> tuple[Floats, Floats, Floats]:
    """The levels, and what `_sensitivity` finds. A working set that proves too small is doubled."""
    n_units, width = cloud.origins.shape
    planes = Planes.of(cloud, _typical_prices(cloud, start))
    x = np.concatenate([start, np.ones(planes.basis[:, :, 0].size)])
    n_slots = 2 * width + 10
    for attempt, drag in enumerate(LEAST_DRAGS):
        n_slots = min(n_slots, n_units - 1, MOST_SLOTS)
        nearest = np.empty((n_units, n_slots), np.int64)
        for part, margins in margins_in_parts(planes.at(x), cloud.at(x[:n_units]).T):
            np.fill_diagonal(margins[:, part], np.inf)
            nearest[part] = np.argpartition(margins, n_slots, axis=1)[:, :n_slots]
        program = RadialProgram(cloud, planes, nearest, len(squares.controls))
        best, x = _follow(
            program, squares, x.clip(1e-3, None), drag * (not cloud.is_linear), attempt == 0
        )
        if best is not None:
            return best.x[:n_units], *_sensitivity(program, squares, best)
        n_slots *= 2
    raise SolverError(
        "The frontier could not be solved to full accuracy. Look for values that are many orders "
        "of magnitude away from the rest of their column."
    )


def _typical_prices(cloud: Cloud, start: Floats) -> Floats:
    """Those under which the other columns have equal shares, and returns to scale fall a little."""
    amounts, is_scaled = np.abs(cloud.at(start)), np.abs(cloud.rays).sum(axis=0) > 0
    others, ones = amounts[:, :-1] * ~is_scaled[:-1], amounts[:, -1:]
    prices = 1 / (others + 0.1 * others.mean(axis=1, keepdims=True) + 1e-3 * ones)
    worth = np.maximum((prices * others).sum(axis=1, keepdims=True), 0.5)
    prices *= (amounts @ is_scaled)[:, None] * 0.85**cloud.sign / worth
    intercepts = -0.1 / ones.max() * np.ones_like(ones) if cloud.rts == "irs" else 0.1 / ones
    return np.where(is_scaled, 1.0, np.hstack([prices, intercepts]))


def _follow(
    program: RadialProgram, squares: Squares, x: Floats, drag: float, is_bold: bool
) -> tuple[Point | None, Floats]:
    """The best point that passes the check, if any; and the last x."""
    n_units, best, patience, left = program.n_units, None, POLISHING_STEPS, 1.0
    program.write_rows(x)
    slacks = np.maximum(program.rows(x) - program.rhs, 0.0) + START_MARGIN
    slacks[: len(x)] = x
    point = Point(x, slacks, 0.3 * START_MARGIN**2 / np.maximum(slacks, START_MARGIN))
    squares.write(program, x[:n_units])
    least = LINEAR_GAP if program.cloud.is_linear else TANGENT_GAP
    for step in range(MOST_STEPS):
        report_progress(LABEL, step % USUAL_STEPS, USUAL_STEPS)
        size = squares.write(program, x[:n_units]) + n_units * ABSOLUTE_GAP / LINEAR_GAP
        complementarity = float(slacks @ point.prices) / size
        if not np.isfinite(complementarity):
            break
        program.curvature[n_units:] = DRAG * complementarity * size / len(slacks) + drag
        program.cost[n_units:] = -program.curvature[n_units:] * x[n_units:]
        if complementarity < least:
            program.write_rows(x)
            gap = _gap(program, point) / size
            if gap < least and program.violation(x) < FEASIBILITY:
                best, least = (Point(*map(np.copy, point)), program.neighbours.copy()), gap
            elif best is None and complementarity < 1e-4 * gap:  # The tangents need more steps.
                is_binding = slacks < point.prices
                slacks[is_binding] *= 100
                point.prices[~is_binding] *= 100
        patience -= best is not None
        if least < TIGHT_GAP or not patience or not left > LEAST_GAP:
            break
        program.exchange(point)
        program.weakest = WEAK_COUPLING * program.curvature[:n_units].min()
        left = program.take_step(point, is_bold and complementarity > BOLD_GAP)
    report_progress(LABEL, USUAL_STEPS, USUAL_STEPS)
    if best is None:
        return None, x
    program.neighbours[:] = best[1]
    return best[0], x


def _gap(program: RadialProgram, point: Point) -> float:
    """By how much the sum of squares could still fall, over the tangents of all rows.

    The prices give a lower bound on the quadratic model's minimum. To that we add what their slight
    infeasibility could be worth.
    """
    x, n_units = point.x, program.n_units
    prices = point.prices.copy()
    prices[: len(x)] = 0.0
    paid = prices @ np.abs(program.rows(x) - program.rhs)
    values = program.transposed(prices)
    excess = (program.curvature * x + program.cost - values)[:n_units]
    slopes = np.abs(values[n_units:]) @ x[n_units:] + values[n_units:].clip(0).sum()
    moves = np.minimum(excess / program.curvature[:n_units], x[:n_units])
    levels = moves @ (excess - 0.5 * program.curvature[:n_units] * moves)
    return float(paid + levels + slopes)


def _sensitivity(program: RadialProgram, squares: Squares, point: Point) -> tuple[Floats, Floats]:
    """`leverages` and `unsure`. Near the optimum the fit is a projection on the binding rows."""
    levels, controls = point.x[: program.n_units], squares.controls
    program.write_rows(point.x)
    squares.write(program, levels)
    slopes = squares.slopes(levels)
    program.curvature[: len(levels)] = 2 * np.bincount(squares.twins, slopes**2)
    program.curvature[len(levels) :] = program.weakest = 0.0
    scaling = np.clip(point.prices / point.slacks, 1 / SETTLED, SETTLED)
    program.take_step(Point(point.x.copy(), np.ones(len(scaling)), scaling), False)  # for `schur`
    followed, pulls = program.joint.copy(), np.sqrt(2) * slopes
    for each in followed:
        solve(program.schur, each)
    unsure = np.eye(len(controls)) + followed @ program.joint.T
    leverages = pulls**2 * program.schur.inverse_diagonal()[squares.twins]
    leverages += (controls * (unsure @ controls - 2 * pulls * followed[:, squares.twins])).sum(
        axis=0
    )
    return leverages.clip(0.0, 1.0), unsure
