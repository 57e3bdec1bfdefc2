"""Penalised sign-constrained CNLS as published, and what its solvers have in common.

Unit h has a hyperplane with slopes β_h ≥ 0, which passes e_h ≥ 0 above its output y_h and on or
above every other unit's fitted value (the Afriat inequalities):

    minimise    Σ e_h² + λ Σ_j w_j P_j
    subject to  y_h + e_h + β_h·(x_k − x_h) ≥ y_k + e_k   for all h and k

P_j is Σ_h β_hj under the l1 penalty and max_h β_hj under the group penalty.

Throughout, `inputs` is (units, inputs) and `output` (units,). The `factors` w and the `charges` λ·w
are (inputs,), and x = (e, β) is (units + units·inputs,).
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.errors import SolverError
from frontrank.solvers.general import Program, solve_with_piqp

FEASIBILITY = 1e-8
RELATIVE_GAP = 5e-8
ABSOLUTE_GAP = 1e-10
# PIQP's time grows about as units³ × inputs, and under the group penalty (True) as inputs². Each of
# these limits stands for some 20 seconds.
MOST_GENERAL_WORK = {False: 1e9, True: 5e8}


@dataclass(frozen=True, eq=False)
class Fit:
    """Each unit's height on the frontier, and the slopes of its hyperplane."""

    fitted: Floats  # (units,)
    slopes: Floats  # (units, inputs)
    objective: float

    @property
    def weights(self) -> Floats:
        """Each input's mean slope; exactly 0 for an input that is dropped."""
        return self.slopes.mean(axis=0)


class PathSolver(Protocol):
    """Solves one data set for any λ, fastest when each λ is near the last."""

    def ceiling(self) -> float:
        """A λ at which, and above which, every slope is 0."""

    def solve(self, strength: float) -> Fit: ...


def afriat_factors(inputs: Floats, output: Floats, x: Floats) -> tuple[Floats, Floats]:
    """The planes at x = (e, β), and the points on them. Their product is `afriat_margins`."""
    fitted, ones = output + x[: len(output)], np.ones(len(output))
    slopes = x[len(output) :].reshape(inputs.shape)
    planes = np.column_stack([slopes, -ones, fitted - np.einsum("ij,ij->i", slopes, inputs)])
    return planes, np.vstack([inputs.T, fitted, ones])


def afriat_margins(inputs: Floats, output: Floats, x: Floats) -> Floats:
    """By how much x = (e, β) meets the inequality of each unit (row) at each unit (column)."""
    return np.matmul(*afriat_factors(inputs, output, x))


def certified_fit(
    inputs: Floats, output: Floats, charges: Floats, group: bool, x: Floats, prices: Floats
) -> Fit | None:
    """The fit at x = (e, β), if it meets all n² inequalities and their prices prove it optimal.

    `prices` (units, units) are at least 0, and laid out as `afriat_margins`.
    """
    x = np.maximum(x, 0.0)
    shortfalls, slopes = x[: len(output)], x[len(output) :].reshape(inputs.shape)
    # What the inequalities would pay for more of each shortfall and slope.
    paid = prices.sum(axis=1)
    shortfall_values = paid - prices.sum(axis=0)
    slope_values = np.maximum(prices @ inputs - paid[:, None] * inputs, 0.0)
    charged = slopes
    if group:
        charged, slope_values = slopes.max(axis=0)[None], slope_values.sum(axis=0)[None]
    vanishing = rests_on_bound(charged, charges - slope_values, charges).all(axis=0)
    slopes[:, vanishing] = charged[:, vanishing] = 0.0
    objective = shortfalls @ shortfalls + charged.sum(axis=0) @ charges

    # The dual objective, less what its slight infeasibility could be worth.
    dual = -shortfall_values @ output - np.square(np.maximum(shortfall_values, 0.0)).sum() / 4
    bound = dual - (np.maximum(slope_values - charges, 0.0) * (1.0 + charged)).sum()
    if gap_is_closed(objective, bound) and afriat_margins(inputs, output, x).min() >= -FEASIBILITY:
        return Fit(output + shortfalls, slopes, objective)
    return None


def gap_is_closed(objective: float, lower_bound: float, gap: float = RELATIVE_GAP) -> bool:
    return abs(objective - lower_bound) <= gap * objective + ABSOLUTE_GAP


def rests_on_bound(slopes: Floats, prices: Floats, charges: Floats) -> Flags:
    """Which slopes are 0 at the optimum, which an interior point only approaches.

    Either a slope or the price of its bound vanishes there, and the price is at most the charge.
    """
    return (slopes * charges < 1e-3 * prices) & (charges > 0)


def falling_output(inputs: Floats, output: Floats) -> Ints:
    """An order of the units that their values set: of equal outputs, the leanest comes first."""
    return np.lexsort((inputs.sum(axis=1), -output))


def flat_pull(inputs: Floats, output: Floats) -> Floats:
    """(units, inputs): how fast a squared shortfall falls as a slope of a flat frontier rises."""
    best = falling_output(inputs, output)[0]
    return 2 * (output[best] - output)[:, None] * np.maximum(inputs[best] - inputs, 0.0)


def full_program(inputs: Floats, output: Floats, charges: Floats, group: bool) -> Program:
    """The model with all its constraints, over (e, β, and the largest slopes if `group`)."""
    from scipy import sparse

    n_units, n_inputs = inputs.shape
    own, other = np.nonzero(~np.eye(n_units, dtype=bool))
    pairs, slopes = len(own), n_units * n_inputs
    columns = np.column_stack([own, other, n_units + own[:, None] * n_inputs + np.arange(n_inputs)])
    values = np.column_stack([np.ones(pairs), -np.ones(pairs), inputs[other] - inputs[own]])
    starts = np.arange(pairs + 1) * (n_inputs + 2)
    rows = sparse.csr_matrix((values.ravel(), columns.ravel(), starts), (pairs, n_units + slopes))
    rhs = output[other] - output[own]
    cost = np.concatenate([np.zeros(n_units), np.tile(charges, n_units)])
    if group:
        below_cap = -sparse.eye(slopes, n_units + slopes, k=n_units)
        caps = sparse.vstack([sparse.eye(n_inputs)] * n_units)
        rows = sparse.bmat([[rows, None], [below_cap, caps]])
        rhs = np.concatenate([rhs, np.zeros(slopes)])
        cost = np.concatenate([np.zeros(n_units + slopes), charges])
    return Program(
        cost=cost,
        rows=rows,
        row_lower=rhs,
        row_upper=np.full(len(rhs), np.inf),
        lower=np.zeros(len(cost)),
        upper=np.full(len(cost), np.inf),
        curvature=np.where(np.arange(len(cost)) < n_units, 2.0, 0.0),
    )


def solve_full_program(inputs: Floats, output: Floats, charges: Floats, group: bool) -> Fit:
    """The slow way, for a solve that fails its check. Its answer must pass the same check."""
    n_units, n_inputs = inputs.shape
    if n_units**3 * n_inputs ** (1 + group) <= MOST_GENERAL_WORK[group]:
        solution = solve_with_piqp(full_program(inputs, output, charges, group), tolerance=1e-10)
        prices = np.zeros((n_units, n_units))
        prices[~np.eye(n_units, dtype=bool)] = solution.row_prices[: n_units * (n_units - 1)]
        x = solution.x[: n_units + inputs.size]
        if fit := certified_fit(inputs, output, charges, group, x, np.maximum(prices, 0.0)):
            return fit
    raise SolverError(
        "The penalised frontier could not be solved to full accuracy. Look for values that are "
        "many orders of magnitude away from the rest of their column."
    )
