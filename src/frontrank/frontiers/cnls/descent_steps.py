"""An active-set method for the program over cuts, in the caps alone.

Each unit has a leading cut, and under those the objective is a quadratic. A step aims at its
minimum, keeping the caps that are held at 0 and the cuts that are tied with their leaders. On the
way any number of cuts may take the lead. Where one ends the descent, it becomes a tie.

With w inputs, and w + 1 padded to p, `caps` and `charges` are (p,).
"""

from typing import NamedTuple, Self

import numpy as np

from frontrank.core.arrays import Flags, Floats, Ints
from frontrank.frontiers.cnls.vectors import add_row, add_square, kernel, padded, step
from frontrank.solvers.interior.compiling import index
from frontrank.solvers.simplex.basis import LINE, aligned
from frontrank.solvers.simplex.lanes import load, store

MOST_STEPS = 500
IMPATIENT, JAMMED = -1, -2
WRONG_SIGN = 1e-10
RIDGE = 1e-13


class Rivals(NamedTuple):
    """The cuts that may lead, and the state of the descent."""

    cuts: Ints  # (capacity,): their numbers among all cuts
    owners: Ints  # (capacity,)
    ties: Ints  # (capacity,): the cuts that are level with their leaders, and kept so
    queue: Ints  # (capacity,): a heap of the cuts that a step would bring to the lead
    times: Floats  # (capacity,): and at which share of the step
    values: Floats  # (capacity,)
    falls: Floats  # (capacity,): over the whole step
    prices: Floats  # (capacity,): of the ties
    rates: Floats  # (w, capacity)
    leaders: Ints  # (units,): −1 for a unit without rivals
    hessian: Floats  # (w, p)
    gradient: Floats  # (p,)
    direction: Floats  # (p,)
    ridge: Floats  # (p,)
    pair: Floats  # (2, p): scratch
    free: Ints  # (p,): the caps that are not held
    is_held: Flags  # (p,)
    system: Floats  # (2p, 2p): Newton's, in the free caps and the ties' prices

    @classmethod
    def of(cls, capacity: int, n_units: int, width: int) -> Self:
        size, capacity = padded(width + 1), capacity + LINE  # A last cut may start a line.
        return cls._make(
            [
                *np.empty((4, capacity), np.int64),
                *np.zeros((4, capacity)),
                np.zeros((width, capacity)),
                np.empty(n_units, np.int64),
                aligned(width, size),
                *aligned(3, size),
                aligned(2, size),
                np.empty(size, np.int64),
                np.empty(size, bool),
                aligned(2 * size, 2 * size),
            ]
        )


@kernel
def take_steps(rivals: Rivals, count: int, charges: Floats, caps: Floats, patience: float) -> int:
    """Move `caps` to the optimum over the first `count` rivals, and return the number of ties.

    Or give up: `IMPATIENT` once the steps have aimed past more than `patience` cuts, and `JAMMED`
    if they do not end.
    """
    width, n_ties, hessian = len(rivals.hessian), 0, rivals.hessian
    for column in range(width):
        rivals.is_held[column] = caps[column] <= 0
        rivals.ridge[column] = RIDGE * 1e-3 * charges[column]
    is_lowest = False  # on the present ties and held caps
    has_let_go = False
    for number in range(MOST_STEPS):
        for column in range(width):
            rivals.ridge[column] = max(rivals.ridge[column], RIDGE * hessian[column, column])
        _aim(rivals, n_ties)
        tie, column = _worst_price(rivals, n_ties, charges)
        is_priced = tie < 0 and column < 0
        if is_priced and is_lowest:
            return n_ties
        # Letting go before the lowest point is faster, but zigzags if done at every step.
        has_let_go = not is_priced and (is_lowest or (not has_let_go and number < 8 * width))
        if has_let_go:
            if tie < 0:
                rivals.is_held[column] = False
            else:
                if rivals.prices[tie] > 0:
                    take_lead(rivals, rivals.ties[tie])
                n_ties -= 1
                rivals.ties[tie] = rivals.ties[n_ties]
            _aim(rivals, n_ties)
        n_ties, is_lowest, patience = _advance(rivals, count, n_ties, caps, patience)
        if patience < 0:
            return IMPATIENT
    return JAMMED


@kernel
def _aim(rivals: Rivals, n_ties: int) -> None:
    """Find the step to the quadratic's minimum, and the ties' prices there."""
    system, free, n_free = rivals.system, rivals.free, 0
    for column in range(len(rivals.hessian)):
        free[n_free], rivals.direction[column] = column, 0.0
        n_free += not rivals.is_held[column]
    size = n_free + n_ties
    for row in range(n_free):
        for column in range(n_free):
            system[row, column] = rivals.hessian[free[row], free[column]]
        system[row, row] += rivals.ridge[free[row]]
        system[row, size] = -rivals.gradient[free[row]]
    for row in range(n_free, size):
        cut = rivals.ties[row - n_free]
        leader = rivals.leaders[rivals.owners[cut]]
        for column in range(n_free):
            apart = rivals.rates[free[column], leader] - rivals.rates[free[column], cut]
            system[row, column] = system[column, row] = apart
        for column in range(n_free, size + 1):
            system[row, column] = 0.0
    _eliminate(system, size)
    for row in range(n_free if n_free > n_ties else 0):
        rivals.direction[free[row]] = system[row, size]
    for tie in range(n_ties):
        rivals.prices[tie] = system[n_free + tie, size]


@step
def _eliminate(system: Floats, size: int) -> None:
    """Gauss's method with row exchanges. Column `size` turns into the solution."""
    for column in range(size):
        largest = column
        for row in range(column + 1, size):
            if abs(system[row, column]) > abs(system[largest, column]):
                largest = row
        if largest != column:
            for each in range(column, size + 1):
                kept = system[column, each]
                system[column, each], system[largest, each] = system[largest, each], kept
        pivot = system[column, column]
        reciprocal = 1.0 / pivot if pivot else 0.0
        # The line that holds the column comes last, as the others read it.
        for start in range(size & -LINE, column - LINE, -LINE):
            line = load(system[column], start) * reciprocal
            for row in range(index(column + 1), index(size)):
                store(
                    system[row], start, load(system[row], start) - line * system[row, index(column)]
                )
        system[column, column] = reciprocal
    for row in range(size - 1, -1, -1):
        solved = system[row, size] = system[row, size] * system[row, row]
        for earlier in range(row):
            system[earlier, size] -= system[earlier, row] * solved


@step
def _worst_price(rivals: Rivals, n_ties: int, charges: Floats) -> tuple[int, int]:
    """The tie or else the held cap to let go, if any. A tie whose price is positive should lead."""
    width, pulls = len(rivals.hessian), rivals.pair[0]
    worst, worst_tie, worst_column = WRONG_SIGN, -1, -1
    for column in range(len(pulls)):
        pulls[column] = rivals.gradient[column]
    for column in range(width):
        add_row(rivals.hessian, column, rivals.direction[column], pulls)
    for tie in range(n_ties):
        cut, price = rivals.ties[tie], rivals.prices[tie]
        leader = rivals.leaders[rivals.owners[cut]]
        whole = 2 * rivals.values[leader]
        for column in range(width):
            whole -= 2 * rivals.rates[column, leader] * rivals.direction[column]
            pulls[column] += price * (rivals.rates[column, leader] - rivals.rates[column, cut])
        left = whole
        for other in range(n_ties):
            left -= rivals.prices[other] * (rivals.owners[rivals.ties[other]] == rivals.owners[cut])
        wrong = (-left if price > 0 else -price) / (abs(whole) + 1e-300)
        if wrong > worst:
            worst, worst_tie = wrong, tie
    for column in range(width):
        if rivals.is_held[column] and -pulls[column] > worst * charges[column]:
            worst, worst_tie, worst_column = -pulls[column] / charges[column], -1, column
    return worst_tie, worst_column


@kernel
def take_lead(rivals: Rivals, cut: int) -> None:
    unit, pair = rivals.owners[cut], rivals.pair
    leader, rivals.leaders[unit] = rivals.leaders[unit], cut
    for column in range(len(rivals.hessian)):
        pair[0, column], pair[1, column] = rivals.rates[column, leader], rivals.rates[column, cut]
    for side in range(2):
        sign, value = 2.0 * side - 1.0, rivals.values[cut if side else leader]
        add_square(pair[side], value, sign, rivals.gradient, rivals.hessian)


@step
def _advance(
    rivals: Rivals, count: int, n_ties: int, caps: Floats, patience: float
) -> tuple[int, bool, float]:
    """Go to the lowest point of the step.

    Returns the number of ties, if nothing was met, and the patience that is left.
    """
    direction, values, falls = rivals.direction, rivals.values, rivals.falls
    queue, times, width = rivals.queue, rivals.times, len(rivals.hessian)
    end, blocking, slope, bend = 1.0, -1, 0.0, 0.0
    for cut in range(count):
        falls[cut] = 0.0
    for column in range(width):
        move, rates = direction[column], rivals.rates[column]
        if move:
            slope += move * rivals.gradient[column]
            for other in range(width):
                bend += move * rivals.hessian[column, other] * direction[other]
            for cut in range(count):
                falls[cut] += move * rates[cut]
            if caps[column] + end * move < 0:
                end, blocking = -caps[column] / move, column
    if not slope < 0:
        return n_ties, True, patience

    waiting = 0
    for cut in range(count):
        leader = index(rivals.leaders[index(rivals.owners[cut])])
        queue[index(waiting)] = cut
        waiting += values[leader] - values[cut] < end * (falls[leader] - falls[cut])
    patience -= waiting
    if patience < 0:
        return n_ties, False, patience
    for place in range(waiting):
        times[place] = _overtaking(rivals, queue[place])
    for place in range(waiting // 2 - 1, -1, -1):
        _sink(times, queue, place, waiting)

    # From here on the objective's derivative at a share t of the step is slope + t·bend.
    time, is_clear = 0.0, True
    while waiting and times[0] < end:
        cut, due = queue[0], _overtaking(rivals, queue[0])
        for tie in range(n_ties):
            due = np.inf if rivals.ties[tie] == cut else due
        if due <= times[0]:
            if slope + due * bend >= 0:
                break
            time, is_clear, leader = due, False, rivals.leaders[rivals.owners[cut]]
            slope += 2 * (values[leader] * falls[leader] - values[cut] * falls[cut])
            bend += 2 * (falls[cut] ** 2 - falls[leader] ** 2)
            if slope + time * bend >= 0 and n_ties < width:
                rivals.ties[n_ties], end, blocking, bend = cut, time, -1, 0.0
                n_ties += 1
                break
            take_lead(rivals, cut)
            for tie in range(n_ties - 1, -1, -1):
                if rivals.owners[rivals.ties[tie]] == rivals.owners[cut]:
                    n_ties -= 1
                    rivals.ties[tie] = rivals.ties[n_ties]
            due = np.inf
        times[0] = due
        _sink(times, queue, 0, waiting)
    if not is_clear and bend > 0 and slope + end * bend > 0:
        end, blocking = max(-slope / bend, time), -1

    for cut in range(count):
        values[cut] -= end * falls[cut]
    for column in range(width):
        caps[column] = max(caps[column] + end * direction[column], 0.0)
        add_row(rivals.hessian, column, end * direction[column], rivals.gradient)
    if blocking >= 0:
        caps[blocking], rivals.is_held[blocking] = 0.0, True
    return n_ties, is_clear and blocking < 0, patience


@step
def _overtaking(rivals: Rivals, cut: int) -> float:
    """The share of the step at which a cut reaches its leader."""
    leader, falls = rivals.leaders[rivals.owners[cut]], rivals.falls
    speed = falls[leader] - falls[cut]
    if speed > 1e-12 * abs(falls[leader]):
        return max(rivals.values[leader] - rivals.values[cut], 0.0) / speed
    return np.inf


@step
def _sink(times: Floats, queue: Ints, place: int, count: int) -> None:
    time, cut = times[place], queue[place]
    while 2 * place + 1 < count:
        child = 2 * place + 1
        child += times[min(child + 1, count - 1)] < times[child]
        if times[child] >= time:
            break
        times[place], queue[place], place = times[child], queue[child], child
    times[place], queue[place] = time, cut
