"""Project units on the free disposal hull, where the peer is one unit and no program is needed.

The reference units are grouped into blocks of neighbours, and those into blocks in turn. Nothing in
a block allows a longer step, or is worth more to a goal, than the block's best corner, so most
blocks are never opened.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.core.parallel import run_tasks
from frontrank.frontiers.hulls.neighbours import neighbours_together
from frontrank.frontiers.hulls.program import Goal, Hull, Rays
from frontrank.frontiers.hulls.projection import ON_FRONTIER, Projection
from frontrank.frontiers.hulls.scaling import variable_scales
from frontrank.solvers.simplex.basis import inner_kernel, kernel
from frontrank.solvers.simplex.pivoting import INFEASIBLE, OPTIMAL, UNDEFINED

BLOCK = 32
BATCH = 2000
TIE = 1e-12


class _Asked(NamedTuple):
    """Rays have no `divides`, and their directions stand in `gains`."""

    starts: Floats  # (units, variables)
    gains: Floats  # (units, variables)
    penalties: Floats  # (units, variables)
    divides: Flags  # (variables,)

    @classmethod
    def of(cls, asked: Rays | Goal) -> "_Asked":
        if isinstance(asked, Rays):
            directions = _plain(asked.directions)
            return cls(_plain(asked.starts), directions, directions, np.empty(0, bool))
        shape = asked.points.shape
        penalties = np.full(shape, np.inf) if asked.penalties is None else asked.penalties
        divides = np.zeros(shape[1], bool) if asked.divides is None else asked.divides
        return cls(_plain(asked.points), _plain(asked.gains), _plain(penalties), divides)


class _Tree(NamedTuple):
    """The first `leaves` blocks hold reference units, later ones hold blocks, and the last all."""

    corners: Floats  # (blocks, variables, BLOCK): those of its members
    members: Ints  # (blocks, BLOCK): -1 in an empty place
    leaves: int
    depth: int

    @classmethod
    def of(cls, points: Floats) -> "_Tree":
        numbers, corners, members = neighbours_together(points), [], list[Ints]()
        points = points[numbers]
        while not members or len(numbers) > 1:
            padding, made = (0, -len(numbers) % BLOCK), sum(map(len, members))
            members.append(np.pad(numbers, padding, constant_values=-1).reshape(-1, BLOCK))
            blocks = np.pad(points, (padding, (0, 0)), "edge").reshape(*members[-1].shape, -1)
            corners.append(blocks.transpose(0, 2, 1))
            points, numbers = blocks.min(axis=1), made + np.arange(len(blocks))
        stacked = _plain(np.concatenate(corners))
        return cls(stacked, np.concatenate(members), len(members[0]), len(members))


def _plain(table: Floats) -> Floats:
    """In the one layout for which the kernel is compiled."""
    return np.require(table, float, ["C", "W"])


def project_on_free_hull(
    asked: Rays | Goal,
    hull: Hull,
    left_out: Ints | None,
    n_jobs: int | None,
    label: str | None = None,
) -> Projection:
    """Of the peers that serve it best, each unit gets the one that leaves most slack."""
    count, reference = len(asked.points), hull.points
    barred = np.full(count, -1) if left_out is None else left_out
    scales = variable_scales(reference, asked.points)
    totals = reference @ ((1 if hull.fixed is None else ~hull.fixed) / scales)
    stated, tree = _Asked.of(asked), _Tree.of(reference)
    steps, peers = np.empty(count), np.empty(count, np.int64)

    def run(first: int) -> None:
        units = np.arange(first, min(first + BATCH, count))
        scratch = np.empty(tree.depth, np.int64), np.empty((tree.depth, 2, BLOCK))
        _best_peers(tree, totals, stated, units, barred, steps, peers, *scratch)

    run_tasks(run, range(0, count, BATCH), n_jobs, label if count > BATCH else None)
    status, starts = np.where(peers < 0, INFEASIBLE, OPTIMAL), stated.starts
    if isinstance(asked, Rays):
        status[~asked.directions.any(axis=1)] = UNDEFINED
    found, peers = (status == OPTIMAL)[:, None], np.maximum(peers, 0)
    if isinstance(asked, Rays):
        reached = starts - np.where(found, steps[:, None], np.nan) * asked.directions
        slacks = reached - reference[peers]
        slacks[slacks <= ON_FRONTIER * (np.abs(starts) + np.abs(reached))] = 0.0
    else:
        slacks = np.where(found, starts - reference[peers], np.nan)
    return Projection(status, steps, peers[:, None], found.astype(float), slacks, None)


@kernel
def _best_peers(
    tree: _Tree,
    totals: Floats,
    asked: _Asked,
    units: Ints,
    left_out: Ints,
    steps: Floats,
    peers: Ints,
    path: Ints,
    merits: Floats,
) -> None:
    """`path` (depth,) and `merits` (depth, 2, BLOCK) are scratch, for the blocks that are open."""
    for unit in units:
        longest, peer, floor = -np.inf, -1, -1e300
        level, block = -1, len(tree.members) - 1
        while True:
            level += 1
            path[level] = block
            _merits(tree.corners[block], asked, unit, merits[level])
            if block < tree.leaves:
                for place in range(BLOCK):
                    step, member = merits[level, 0, place], tree.members[block, place]
                    if step < floor or member < 0 or member == left_out[unit]:
                        continue
                    if step - TIE * abs(step) > longest or totals[member] < totals[peer]:
                        peer = member
                    longest = max(longest, step)
                    floor = longest - TIE * abs(longest)
                level -= 1
            while level >= 0:
                block = _take_best(tree.members[path[level]], merits[level, 0], floor)
                if block >= 0:
                    break
                level -= 1
            if level < 0:
                break
        steps[unit], peers[unit] = longest, peer


@inner_kernel
def _take_best(members: Ints, bounds: Floats, floor: float) -> int:
    """Strike off the most promising member and return it, or -1 if none reaches the `floor`."""
    best, highest = 0, bounds[0]
    for place in range(1, BLOCK):
        if bounds[place] > highest and members[place] >= 0:
            best, highest = place, bounds[place]
    bounds[best] = -np.inf
    return members[best] if highest >= floor else -1


@inner_kernel
def _merits(columns: Floats, asked: _Asked, unit: int, out: Floats) -> None:
    """Fill `out[0]` with what each column allows the unit."""
    if len(asked.divides):
        _worth(columns, asked, unit, out[0], out[1])
    else:
        steps_allowed(columns, asked.starts[unit], asked.gains[unit], out[0])


@inner_kernel
def _worth(columns: Floats, asked: _Asked, unit: int, out: Floats, divisors: Floats) -> None:
    """The goal's value at each column; -inf if it is out of reach."""
    for column in range(len(out)):
        out[column], divisors[column] = 0.0, 1.0
    for row in range(len(columns)):
        values, limit, divides = columns[row], asked.starts[unit, row], asked.divides[row]
        gain, penalty = asked.gains[unit, row], asked.penalties[unit, row]
        for column in range(len(out)):
            slack = limit - values[column]
            worth = slack * (penalty if slack < 0.0 else gain)
            out[column] += worth
            divisors[column] += worth if divides else 0.0
    for column in range(len(out)):
        out[column] = out[column] / divisors[column] if divisors[column] > TIE else -np.inf


@inner_kernel
def steps_allowed(columns: Floats, start: Floats, direction: Floats, out: Floats) -> None:
    """How far the ray goes while each column uses up no more than it; -inf if never."""
    for column in range(len(out)):
        out[column] = np.inf
    for row in range(len(start)):
        values, limit = columns[row], start[row]
        if direction[row] > 0.0:
            pace = 1.0 / direction[row]
            for column in range(len(out)):
                # Plain `min` compiles to masked stores, which are very slow on some processors.
                out[column] = np.fmin(out[column], (limit - values[column]) * pace)
        else:
            for column in range(len(out)):
                out[column] = np.fmin(out[column], -np.inf if values[column] > limit else np.inf)
