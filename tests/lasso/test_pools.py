"""Pooling units changes how fast the group penalty is solved, and nothing else."""

import numpy as np
import pytest

from frontrank.data.shapes import standardised
from frontrank.frontiers.cnls import descent, group
from tests.lasso.test_cnls import SHAPES, draw, published_optimum, sized_units


@pytest.fixture
def pooled_cuts(monkeypatch):
    """The number of cuts in each descent that follows a first, impatient one."""
    counts, take_steps = [], descent.take_steps

    def counted(rivals, count, charges, caps, patience):
        counts.extend([count] * (patience == np.inf))
        return take_steps(rivals, count, charges, caps, patience)

    monkeypatch.setattr(descent, "take_steps", counted)
    monkeypatch.setattr(group, "solve_full_program", lambda *_, **__: pytest.fail("unsolved"))
    return counts


@pytest.mark.parametrize("most_poolings", [1, descent.MOST_POOLINGS])
@pytest.mark.parametrize("shape", SHAPES)
def test_pools_reach_the_published_optimum(shape, most_poolings, pooled_cuts, monkeypatch):
    monkeypatch.setattr(descent, "PATIENCE", 0.0)
    monkeypatch.setattr(descent, "MOST_POOLINGS", most_poolings)
    x, y = draw(shape, 36, 4, seed=9)
    solver = group.GroupSolver(x, y, np.ones(4))
    for strength in solver.ceiling() * np.array([0.3, 0.03, 1e-3]):
        expected = published_optimum(x, y, np.full(4, strength), "group")
        assert solver.solve(strength).objective == pytest.approx(expected, rel=1e-6)
    assert pooled_cuts


def test_skewed_units_make_few_pools_and_the_same_frontier(pooled_cuts, monkeypatch):
    x, y = sized_units(2000, 6)
    x, y = standardised(x)[0], standardised(y[:, None])[0][:, 0].copy()

    def frontiers():
        solver = group.GroupSolver(x, y, np.ones(6))
        return np.array([solver.solve(solver.ceiling() / 3**step).fitted for step in range(1, 7)])

    pooled = frontiers()
    assert 0 < max(pooled_cuts) < len(x)
    monkeypatch.setattr(descent, "PATIENCE", np.inf)
    assert pooled == pytest.approx(frontiers(), abs=1e-4)
