"""The lowest hyperplane over all units at a point, with each slope between 0 and a cap.

    minimise α + β·q   subject to   α + β·x_i ≥ y_i,  0 ≤ β ≤ caps

This is step (8) of Cai and Lee. Its dual is variable-returns DEA in which the peers may use more
of an input than the point q does, at a cost of that input's cap:

    maximise yᵀμ − capsᵀ·over   subject to   Xᵀμ − over + under = q,  Σμ = 1,  all ≥ 0

Heights y and caps occur only in that objective. So each point keeps its simplex basis from one
call to the next, and needs few pivots, often none. For any caps at all, the height at a point is at
least peer_heights − overuse·caps.
"""

import numpy as np

from frontrank.core.arrays import Floats
from frontrank.core.errors import SolverError
from frontrank.frontiers.cnls.envelope_steps import Points, Slots, Variables, solve_points
from frontrank.frontiers.cnls.screen import rounding_share
from frontrank.frontiers.cnls.vectors import padded
from frontrank.solvers.general import Program, solve_with_highs
from frontrank.solvers.simplex.basis import aligned

# Units on the frontier are fully degenerate vertices; moving the points up a little prevents
# cycling, and picks the flattest of several equally low planes.
NUDGE = 5e-11
ACCEPTED_GAP = 1e-8
# In accepted gaps. Known depths may be out by one, and a unit that is left out is never checked.
DEEP = 100.0
ANY_INTERCEPT = 1e100
UNSOLVED = "The lowest hyperplane at a unit could not be found to full accuracy."


class CappedEnvelope:
    def __init__(self, inputs: Floats, points: Floats) -> None:
        (n_units, width), count = inputs.shape, len(points)
        size, n_variables = padded(width + 1), n_units + 2 * width + 1
        columns = _with_one(np.vstack([inputs, -np.eye(width), np.eye(width), inputs.min(axis=0)]))
        columns[n_units:-1, width] = 0.0
        bounds = aligned(2, size)
        bounds[:, width] = -ANY_INTERCEPT, ANY_INTERCEPT
        self._variables = Variables(
            columns,
            np.append(np.full(n_units, np.nan), np.zeros(2 * width + 1)),
            np.zeros(n_variables, dtype=bool),
            bounds,
            (columns - columns[-1])[:n_units, : width + 1].astype(np.float32),
            np.empty(n_units, np.int64),
            np.full(n_variables, -1),
            points is inputs,
        )
        self._points = Points(
            inputs=_with_one(points),
            bases=np.empty((count, width + 1), np.int64),
            amounts=aligned(count, size),
            inverses=aligned(count, width + 1, size),
            planes=aligned(count, size),
            heights=np.empty(count),
            peer_heights=np.empty(count),
            overuse=aligned(count, size),
            floors=np.empty(count),
        )
        self._slots, self._stale = Slots.of(count, width, size), np.ones(count, dtype=bool)

    def solve(self, heights: Floats, caps: Floats, depths: Floats | None = None) -> Points:
        """The next call overwrites the answer.

        `depths` (units,) say how far at least each unit is known to lie below the envelope.
        """
        variables, points, width = self._variables, self._points, len(caps)
        if not np.array_equal(heights, variables.costs[: len(heights)]):
            variables.costs[: len(heights)], points.peer_heights[:] = heights, np.nan
            lowest = variables.costs[-1] = heights.min()
            variables.table[:, width] = (heights - lowest) * (1 + rounding_share(width))
        if depths is None:
            depths = np.zeros(len(heights))
        overs = slice(len(heights), len(heights) + width)
        variables.is_moved[overs] = variables.costs[overs] != -caps
        variables.costs[overs], variables.bounds[1, :width] = -caps, caps
        accepted = ACCEPTED_GAP * (1.0 + caps.sum())
        deep = DEEP * accepted
        # Rounding error builds up in a kept basis, so one that fails gets a fresh start.
        for _ in range(2):
            if self._stale.any():
                self._restart(int(heights.argmax()))
            solve_points(variables, points, self._slots, depths, deep, np.flatnonzero(caps))
            self._stale = ~(np.abs(points.heights - points.floors) <= accepted)
            if not self._stale.any():
                return points
        # Nearly dependent columns, such as a rounded total beside its parts, can wreck any basis.
        candidates = np.flatnonzero(depths <= deep)
        inputs, tops = variables.columns[candidates, :width], heights[candidates]
        for point in np.flatnonzero(self._stale):
            height, slopes, peer_height, overuse = _solve_generally(
                inputs - points.inputs[point, :width], tops, caps
            )
            points.heights[point], points.planes[point, :width] = height, slopes
            points.peer_heights[point], points.overuse[point, :width] = peer_height, overuse
            points.floors[point] = peer_height - overuse @ caps
        if not (points.heights - points.floors <= accepted).all():
            raise SolverError(UNSOLVED)
        return points

    def _restart(self, peer: int) -> None:
        """A basis of one peer and, for each input, the amount over or under."""
        points, stale = self._points, np.flatnonzero(self._stale)
        n_units, width = len(self._variables.table), points.bases.shape[1] - 1
        own, diagonal = self._variables.columns[peer, :width], np.arange(width)
        spare = points.inputs[stale, :width] - own + NUDGE * (1 + np.cos(diagonal**1.5) / 10)
        over = spare < 0
        signs = np.where(over, -1.0, 1.0)
        points.inverses[stale], points.peer_heights[stale] = 0.0, np.nan
        points.inverses[stale[:, None], diagonal, diagonal] = signs
        points.inverses[stale, :width, width] = -signs * own
        points.inverses[stale, width, width] = points.amounts[stale, width] = 1.0
        points.amounts[stale, :width] = np.abs(spare)
        points.bases[stale, :width] = n_units + diagonal + np.where(over, 0, width)
        points.bases[stale, width] = peer


def _with_one(inputs: Floats) -> Floats:
    count, width = inputs.shape
    rows = aligned(count, padded(width + 1))
    rows[:, :width], rows[:, width] = inputs, 1.0
    return rows


def _solve_generally(offsets: Floats, heights: Floats, caps: Floats) -> tuple[Floats, ...]:
    """Height, slopes, peer height and overuse, by HiGHS. `offsets` are inputs less the point's."""
    units, width = offsets.shape
    program = Program(
        cost=np.concatenate([-heights, caps]),
        rows=np.block([[offsets.T, -np.eye(width)], [np.ones(units), np.zeros(width)]]),
        row_lower=np.append(np.full(width, -np.inf), 1.0),
        row_upper=np.append(np.zeros(width), 1.0),
        lower=np.zeros(units + width),
        upper=np.full(units + width, np.inf),
    )
    solution = solve_with_highs(program)
    if solution.status != "optimal":
        raise SolverError(UNSOLVED)
    slopes = np.clip(-solution.row_prices[:width], 0.0, caps)
    shares = np.maximum(solution.x[:units], 0.0)
    shares /= shares.sum()
    height = (heights - offsets @ slopes).max()
    return height, slopes, shares @ heights, np.maximum(shares @ offsets, 0.0)
