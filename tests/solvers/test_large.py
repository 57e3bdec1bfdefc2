"""The shortcuts for wide and long tables change no answer, and need no fallback."""

import numpy as np
import pytest

from frontrank.frontiers.hulls import engine, exposed
from frontrank.frontiers.hulls.engine import project, solve
from frontrank.frontiers.hulls.program import Goal, Hull, radial_rays
from frontrank.solvers.simplex import screen
from tests.solvers.methods import only
from tests.units.choices import RETURNS_TO_SCALE
from tests.units.oracle import FAULTS, degenerate_table, scores, uniform_table


def assert_same(first, second):
    np.testing.assert_array_equal(first.status, second.status)
    np.testing.assert_allclose(first.steps, second.steps, atol=1e-8)
    np.testing.assert_array_equal(*((each.slacks > 1e-7).any(axis=1) for each in (first, second)))


@pytest.mark.parametrize("rts", RETURNS_TO_SCALE)
@pytest.mark.parametrize("orientation", ["input", "output", "additive"])
def test_a_plane_that_is_guessed_supports_the_hull_and_leaves_no_slack(
    rts, orientation, monkeypatch
):
    X, Y = uniform_table(500, 12, 6)
    # Twins, units that are worse only by a little slack, and zeros.
    X[:20], Y[:20] = X[20:40], Y[20:40]
    X[:10, 0] += 1e-4
    Y[40:60, 0] = X[50:70, 1] = 0.0
    asked = radial_rays(X, Y, orientation)
    if orientation == "additive":
        asked = Goal(asked.points, np.ones_like(asked.points))
    extras = np.identity(18)[[0]] - 0.1 * np.identity(18)[[1]] if rts == "drs" else None
    hull, swept = Hull(asked.points, extras=extras), []
    sweep_all = engine._sweep_all
    monkeypatch.setattr(engine, "_sweep_all", lambda *a: (swept.extend(a[1]), sweep_all(*a))[1])
    found = project(solve(asked, hull, rts, second_phase=True))
    assert 10 <= len(swept) < 300
    monkeypatch.setattr(exposed, "LEAST_UNITS", np.inf)
    assert_same(found, project(solve(asked, hull, rts, second_phase=True)))
    mixtures = np.einsum("up,upv->uv", found.weights, hull.points[found.peers])
    guessed = np.delete(np.arange(500), swept[:-500])
    np.testing.assert_allclose(mixtures[guessed], hull.points[guessed])
    if orientation != "additive":
        prices = found.prices[guessed]
        heights = prices[:, :-1] @ hull.points.T + prices[:, -1:]
        assert heights.min() > -1e-12
        np.testing.assert_allclose(heights[range(len(guessed)), guessed], 0, atol=1e-12)
        np.testing.assert_allclose((prices[:, :-1] * asked.directions[guessed]).sum(axis=1), 1)


def test_the_simplex_method_does_not_stall_where_nearly_all_are_efficient(monkeypatch):
    monkeypatch.setattr(exposed, "LEAST_UNITS", np.inf)
    X, Y = uniform_table(2500, 50, 1)
    rays = radial_rays(X, Y, "input")
    with only("native"):
        found = solve(rays, rays, "vrs").steps
    units = np.argsort(found)[-2:]
    np.testing.assert_allclose(-found[units], scores(X, Y, "vrs", "input", units=units))


@pytest.mark.parametrize("fault", [*FAULTS, "near ties"])
@pytest.mark.parametrize("leave_out", [False, True])
def test_the_screen_misses_no_column(fault, leave_out, monkeypatch):
    X, Y = degenerate_table(fault, 700, 3, 2, seed=0)
    if fault == "near ties":  # The rounded entries cannot tell these from their twins.
        X[350:], Y[350:] = X[:350] * (1 - 5e-8), Y[:350]
    rays, found = radial_rays(X, Y, "input"), []
    for least in (0, np.inf):
        monkeypatch.setattr(screen, "LEAST_ENTRIES", least)
        left_out = np.arange(700) if leave_out else None
        found.append(project(solve(rays, rays, "vrs", left_out=left_out, second_phase=True)))
    assert_same(*found)
