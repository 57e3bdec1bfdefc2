"""The program over cuts by Mehrotra's interior-point method, for when the descent jams.

With many inputs, thousands of cuts can meet at the same caps. From inside, they are not in the way.
"""

import numpy as np
from scipy import sparse

from frontrank.core.arrays import Floats, Ints
from frontrank.frontiers.cnls.model import rests_on_bound

MOST_STEPS, TO_THE_EDGE, RIDGE = 80, 0.995, 1e-14
GAP = 1e-9  # Much below it, rounding spoils the prices.


def optimum_from_inside(
    owners: Ints, levels: Floats, rates: Floats, charges: Floats
) -> tuple[Floats, Floats]:
    """The caps (w,) and the cuts' prices, for e[owners] ≥ levels − rates·caps."""
    count, owners = len(levels), np.unique(owners, return_inverse=True)[1]
    by_owner = sparse.csr_array((np.ones(count), (owners, np.arange(count))))
    shortfalls = np.full(owners.max() + 1, levels.max() + 1.0)
    # The cuts' slacks, then the caps; and the prices of both.
    rooms = np.concatenate([shortfalls[owners] - levels, np.ones(len(charges))])
    prices = np.concatenate([np.ones(count), charges + 1.0])
    for _ in range(MOST_STEPS):
        caps, paid = rooms[count:], prices[:count]
        misses = shortfalls[owners] + rates @ caps - levels - rooms[:count]
        unpaid, uncharged = (
            2 * shortfalls - by_owner @ paid,
            charges - paid @ rates - prices[count:],
        )
        gap = rooms @ prices + np.abs(uncharged) @ caps
        if not gap > GAP * (shortfalls @ shortfalls + charges @ caps):
            break
        # Each unit's shortfall is eliminated. Its cuts are centred, or their terms would cancel.
        stiffness = prices / rooms
        totals = by_owner @ stiffness[:count]
        means = by_owner @ (stiffness[:count, None] * rates) / totals[:, None]
        shares = totals / (2 + totals)
        spread = np.sqrt(stiffness[:count, None]) * (rates - means[owners])
        system = spread.T @ spread + (2 * shares * means.T) @ means + np.diag(stiffness[count:])
        system += np.diag(RIDGE * system.diagonal())
        aims = np.zeros(len(rooms))
        for is_last in (False, True):
            pushes = aims / rooms - prices
            pushes[:count] -= stiffness[:count] * misses
            own = by_owner @ pushes[:count] - unpaid
            right = pushes[:count] @ rates + pushes[count:] - uncharged - (shares * own) @ means
            moves = np.linalg.solve(system, right)
            rises = own / (2 + totals) - shares * (means @ moves)
            widening = np.concatenate([rises[owners] + rates @ moves + misses, moves])
            repricing = aims / rooms - prices - stiffness * widening
            fastest = max(-(widening / rooms).min(), -(repricing / prices).min())
            length = TO_THE_EDGE / max(fastest, TO_THE_EDGE)
            reached = rooms + length * widening, prices + length * repricing
            if not is_last:
                centring = (reached[0] @ reached[1] / (rooms @ prices)) ** 3
                aims = centring * (rooms @ prices) / len(rooms) - length * widening * repricing
        (rooms, prices), shortfalls = reached, shortfalls + length * rises
    caps = rooms[count:]
    return np.where(rests_on_bound(caps, prices[count:], charges), 0.0, caps), prices[:count]
