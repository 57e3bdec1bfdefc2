"""The error of a panel's fit, from how far it moves without each unit.

The Hessian takes a unit's noise to be new in each period, and all that lasts to be inefficiency of
the assumed law. Where neither holds, its errors are several times too small.
"""

from typing import NamedTuple

import numpy as np

from frontrank.core.arrays import Floats, Ints
from frontrank.core.parallel import jobs_for, run_tasks
from frontrank.core.ranks import competition_ranks
from frontrank.frontiers.stochastic.sfa.likelihood import DECAY
from frontrank.frontiers.stochastic.sfa.maximum import Search, covariance
from frontrank.frontiers.stochastic.sfa.newton import Summit, climb

MOST_GROUPS = 100
# Without a group that has more of the information on anything, one Newton step will not do.
SMALL_SHARE = 0.2
# Where the likelihood is flat in the rate of decay, no refit moves it, however little is known. So
# its error is at least this share of the Hessian's.
LEAST_ERROR = 0.2


class Doubt(NamedTuple):
    covariance: Floats  # (parameters, parameters)
    freedom: float  # of Student's law


def jackknife(search: Search, best: Summit, owners: Ints) -> Doubt:
    """`owners` has each row's unit, from 0."""
    likelihood, parameters = search.likelihood, best.state.parameters
    groups, inverse = _groups(likelihood.columns, owners), covariance(best)

    def move(group: int) -> Floats:
        own = likelihood.among(groups == group)
        state = own.at(parameters)
        assert state is not None
        gradient, information = own.curvature(state)
        shares = inverse @ information
        if np.abs(np.linalg.eigvals(shares)).max() < SMALL_SHARE:
            change = np.linalg.solve(shares - np.eye(len(shares)), inverse @ gradient)
        else:
            rest = climb(likelihood.among(groups != group), parameters, *search.bounds(), 1e-4)
            change = rest.state.parameters - parameters
        # What is reported divides by the sharpness. So shrunk, a change is right to first order.
        scales = np.full(len(change), 1 / (1 + change[first] / parameters[first]))
        scales[DECAY:first] = 1.0
        return change * scales

    first, count = likelihood.sharpness, int(groups.max()) + 1
    moves = run_tasks(move, range(count), jobs_for(search.rows / count, likelihood.n_jobs))
    spread = (count - 1) * np.cov(moves, rowvar=False, ddof=0)
    spread[DECAY, DECAY] = max(spread[DECAY, DECAY], LEAST_ERROR**2 * inverse[DECAY, DECAY])
    return Doubt(spread, count - 1)


def _groups(columns: Floats, owners: Ints) -> Ints:
    """Each row's. Units are dealt out by leverage, which the table's order cannot change.

    Late digits of the residuals settle ties: dealt by their size, groups would be too much alike.
    """
    leverages = np.bincount(owners, np.einsum("ij,ij->j", columns[1:], columns[1:]))
    digits = np.bincount(owners, columns[0]) * 1e4 % 1
    order = np.lexsort([digits, -competition_ranks(leverages / leverages.mean())])
    return (order.argsort() % MOST_GROUPS)[owners]
