"""The solvers against the models as published, written out here with intercepts and residuals."""

import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import brentq, linprog

import frontrank as fr
from frontrank.data.shapes import standardised
from frontrank.frontiers.cnls import cuts, envelope, group, l1, model
from frontrank.solvers.general import Program, solve_with_highs, solve_with_piqp
from frontrank.variables.lasso import design
from frontrank.variables.lasso.giants import standardised_inputs
from frontrank.variables.lasso.unpenalised import dea_frontier, lowered_to_dea
from tests.units.choices import radial_scores

SOLVERS = {"group": group.GroupSolver, "l1": l1.L1Solver}
SHAPES = ["smooth", "whole numbers", "twins", "collinear", "skewed", "exact"]


@pytest.fixture(autouse=True)
def no_fallback(monkeypatch):
    """Or a broken solver would pass by handing everything to the general one."""

    def refuse(*_, **__):
        raise AssertionError("the general solver was needed")

    monkeypatch.setattr(group, "solve_full_program", refuse)
    monkeypatch.setattr(l1, "solve_full_program", refuse)
    monkeypatch.setattr(envelope, "solve_with_highs", refuse)


@pytest.fixture
def highs_allowed(monkeypatch, no_fallback):
    """For tables on which the envelope's simplex may hand a few units to HiGHS."""
    monkeypatch.setattr(envelope, "solve_with_highs", solve_with_highs)


def draw(shape, n, m, seed):
    rng = np.random.default_rng(seed)
    x = rng.uniform(1, 10, (n, m))
    if shape == "whole numbers":
        x = np.floor(x / 3)
    elif shape == "twins":
        x[n // 2 :] = x[: n - n // 2]
    elif shape == "collinear":
        x[:, -1] = x.sum(axis=1)
    elif shape == "skewed":
        x *= np.exp(rng.normal(0, 1.5, (n, 1)))
    y = np.sqrt(x[:, :2]).sum(axis=1)
    if shape != "exact":
        y *= rng.uniform(0.5, 1, n)
    if shape == "whole numbers":
        y = np.round(y)
    return standardised(x)[0], standardised(y[:, None])[0][:, 0].copy()


def published_optimum(x, y, charges, penalty):
    """Variables: residuals, intercepts, slopes, and each input's largest slope."""
    n, m = x.shape
    size = 2 * n + n * m + m
    one = np.eye(size)
    slopes, largest = one[2 * n : -m].reshape(n, m, size), one[-m:]
    plane = one[n : 2 * n, None] + x @ slopes  # plane[h, k]: plane h at unit k
    regression = [plane[k, k] + one[k] for k in range(n)]
    at_least_zero = [plane[h, k] - plane[k, k] for h in range(n) for k in range(n) if h != k]
    if penalty == "group":
        at_least_zero += list((largest - slopes).reshape(-1, size))
    cost = charges @ (largest if penalty == "group" else slopes.sum(axis=0))
    lower, upper = np.zeros(size), np.full(size, np.inf)
    lower[: 2 * n], upper[:n] = -np.inf, 0.0
    if penalty == "l1":
        upper[-m:] = 1.0
    solution = solve_with_piqp(
        Program(
            cost=cost,
            rows=np.array(regression + at_least_zero),
            row_lower=np.append(y, np.zeros(len(at_least_zero))),
            row_upper=np.append(y, np.full(len(at_least_zero), np.inf)),
            lower=lower,
            upper=upper,
            curvature=2.0 * (np.arange(size) < n),
        ),
        tolerance=1e-9,
    )
    assert solution.status == "optimal"
    return solution.x[:n] @ solution.x[:n] + cost @ solution.x


def assert_feasible_at_its_objective(fit, x, y, charges, penalty):
    intercepts = fit.fitted - (fit.slopes * x).sum(axis=1)
    assert (intercepts[:, None] + fit.slopes @ x.T >= fit.fitted - 1e-7).all()
    assert (fit.fitted >= y - 1e-9).all()
    assert (fit.slopes >= 0).all()
    charged = fit.slopes.max(axis=0) if penalty == "group" else fit.slopes.sum(axis=0)
    objective = ((fit.fitted - y) ** 2).sum() + charges @ charged
    assert fit.objective == pytest.approx(objective, rel=1e-7, abs=1e-9)


@pytest.mark.parametrize("penalty", SOLVERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_path_reaches_the_optimum_of_the_published_model(shape, penalty):
    x, y = draw(shape, 36, 3, seed=1)
    factors = np.array([1.0, 2.5, 7.0])
    solver = SOLVERS[penalty](x, y, factors)
    for strength in solver.ceiling() * np.array([1.5, 0.4, 0.1, 0.01, 1e-4, 0.05]):
        fit = solver.solve(strength)
        assert_feasible_at_its_objective(fit, x, y, strength * factors, penalty)
        expected = published_optimum(x, y, strength * factors, penalty)
        assert fit.objective == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_where_the_descent_jams_the_same_optimum_is_found_from_inside(shape, monkeypatch):
    x, y = draw(shape, 30, 9, seed=2)
    strengths = group.GroupSolver(x, y, np.ones(9)).ceiling() * np.array([1.5, 0.4, 0.05, 1e-3])
    descended = [*map(group.GroupSolver(x, y, np.ones(9)).solve, strengths)]
    monkeypatch.setattr(cuts, "descend", lambda *_: cuts.JAMMED)
    solver = group.GroupSolver(x, y, np.ones(9))
    for strength, expected in zip(strengths, descended, strict=True):
        fit = solver.solve(strength)
        assert_feasible_at_its_objective(fit, x, y, np.full(9, strength), "group")
        assert fit.objective == pytest.approx(expected.objective, rel=1e-6)
        np.testing.assert_array_equal(fit.weights > 0, expected.weights > 0)


@pytest.mark.parametrize("shape", SHAPES)
def test_l1_with_a_few_rows_a_unit_reaches_the_optimum_over_all_rows(shape):
    x, y = draw(shape, 64, 4, seed=8)
    solver = l1.L1Solver(x, y, np.ones(4))
    for strength in solver.ceiling() * np.array([0.3, 0.03, 1e-3]):
        fit, charges = solver.solve(strength), np.full(4, strength)
        assert_feasible_at_its_objective(fit, x, y, charges, "l1")
        assert fit.objective == pytest.approx(published_optimum(x, y, charges, "l1"), rel=1e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_group_fit_lowered_at_its_capped_units_is_dea(shape):
    x, y = draw(shape, 80, 3, seed=3)
    solver = group.GroupSolver(x, y, np.ones(3))
    for strength in solver.ceiling() * np.geomspace(0.5, 1e-5, 6):
        lowered = lowered_to_dea(solver.solve(strength), x, y)
        assert lowered == pytest.approx(dea_frontier(x, y), abs=1e-6)


IN_THE_OTHER_STRIPS = """
import numpy as np
from frontrank.solvers.simplex import strips
strips.STRIP = 3 * strips.LINE - strips.STRIP
from frontrank.frontiers.cnls import l1
l1.solve_full_program = None
print(l1.L1Solver(np.load("x.npy"), np.load("y.npy"), np.ones(3)).solve(0.5).objective)
"""


def test_l1_is_solved_in_the_strips_of_the_other_kind_of_processor(tmp_path):
    x, y = draw("smooth", 150, 3, seed=4)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    own_cache = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    command = [sys.executable, "-c", IN_THE_OTHER_STRIPS]
    objective = float(subprocess.check_output(command, cwd=tmp_path, env=own_cache))
    assert objective == pytest.approx(l1.L1Solver(x, y, np.ones(3)).solve(0.5).objective, rel=1e-7)


def test_l1_is_solved_where_hundreds_of_rows_are_tied():
    x, y = draw("whole numbers", 800, 4, seed=5)
    solver = l1.L1Solver(x, y, np.ones(4))
    for strength in solver.ceiling() * np.geomspace(0.4, 1e-4, 10)[:4]:
        assert_feasible_at_its_objective(solver.solve(strength), x, y, np.full(4, strength), "l1")


def sized_units(n, m):
    rng = np.random.default_rng(2)
    x = np.exp(rng.normal(0, 1, (n, 1)) + rng.normal(0, 0.3, (n, m)))
    return x, x[:, :2].prod(axis=1) ** 0.45 * np.exp(-np.abs(rng.normal(0, 0.3, n)))


def group_objectives(x, y, strengths):
    x, y = standardised(x)[0], standardised(y[:, None])[0][:, 0].copy()
    solver = group.GroupSolver(x, y, np.ones(x.shape[1]))
    fits = [solver.solve(strength) for strength in strengths]
    for fit, strength in zip(fits, strengths, strict=True):
        assert_feasible_at_its_objective(fit, x, y, np.full(x.shape[1], strength), "group")
    return [fit.objective for fit in fits]


@pytest.mark.usefixtures("highs_allowed")
@pytest.mark.parametrize("decimals", [6, 7])
def test_a_rounded_total_beside_its_parts_is_solved_like_an_exact_one(decimals):
    x, y = sized_units(300, 4)
    x[:, 3] = x[:, :3].sum(axis=1)
    strengths = np.geomspace(100, 0.01, 12)
    exact = group_objectives(x, y, strengths)
    x[:, 3] = x[:, 3].round(decimals)
    assert group_objectives(x, y, strengths) == pytest.approx(exact, rel=1e-4)


def plain_units(n):
    """Only x1 and x2 matter."""
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 10, (n, 4))
    return x, x[:, 0] ** 0.5 * x[:, 1] ** 0.3 * np.exp(-np.abs(rng.normal(0, 0.2, n)))


# What the first unit's four inputs and its output are multiplied by.
GIANTS = {
    "relevant input": [1e6, 1, 1, 1, 1],
    "idle input": [1, 1, 1, 1e6, 1],
    "all inputs": [1e6, 1e6, 1e6, 1e6, 1],
    "output": [1, 1, 1, 1, 1e6],
    "whole unit": [1e6] * 5,
    "whole unit, falling returns": [1e6, 1e6, 1e6, 1e6, 1e3],
    "whole unit, rising returns": [1e3, 1e3, 1e3, 1e3, 1e6],
    "negative input": [-1e6, 1, 1, 1, 1],
}


def with_giant(place, skewed=False):
    x, y = sized_units(40, 4) if skewed else plain_units(40)
    x[0], y[0] = x[0] * GIANTS[place][:4], y[0] * GIANTS[place][4]
    return x, y


@pytest.mark.usefixtures("highs_allowed")
@pytest.mark.parametrize("penalty", SOLVERS)
@pytest.mark.parametrize("skewed", [False, True])
@pytest.mark.parametrize("place", GIANTS)
def test_a_value_a_million_times_the_rest_is_solved(place, skewed, penalty, monkeypatch):
    # The solver has to meet the giant, so nothing is set aside.
    monkeypatch.setattr(design, "is_stray", lambda data: np.zeros(len(data), dtype=bool))
    x, y = with_giant(place, skewed)
    result = fr.lasso_path(x, y, penalty, n_lambdas=6, cv=3)
    planes = result.details["hyperplanes"]
    slopes = planes[[f"slope of x{number}" for number in (1, 2, 3, 4)]].to_numpy()
    heights = planes[["intercept"]].to_numpy() + slopes @ x.T
    assert (heights >= y - 1e-7 * y.std()).all()
    assert (np.diff(result.details["path"]["objective"]) < 1e-6).all()


@pytest.mark.usefixtures("highs_allowed")
@pytest.mark.parametrize("penalty", SOLVERS)
@pytest.mark.parametrize("place", ["relevant input", "idle input", "all inputs"])
def test_a_giant_input_does_not_upset_the_ranks(place, penalty):
    table = fr.rank_inputs(*with_giant(place), "lasso", penalty=penalty).table
    assert table["input"][:2].tolist() == ["x1", "x2"]
    assert table["score"].max() < 2


@pytest.mark.parametrize("penalty", SOLVERS)
def test_a_far_unit_is_fitted_as_the_published_model_fits_it(penalty):
    x, y = plain_units(20)
    x, y = standardised(x)[0], standardised(y[:, None])[0][:, 0].copy()
    x[0, 0] = 1e4  # as far as the general solver follows
    fit = SOLVERS[penalty](x, y, np.ones(4)).solve(0.1)
    assert fit.objective == pytest.approx(published_optimum(x, y, np.full(4, 0.1), penalty))


def test_only_giants_are_left_out_of_a_columns_scale():
    x, y = sized_units(200, 3)
    x[10:, 2] = 0.0
    for ours, plain in zip(standardised_inputs(x, y), standardised(x), strict=True):
        np.testing.assert_array_equal(ours, plain)
    x[0] = 1e6
    assert standardised_inputs(x, y)[1] == pytest.approx(x[1:].std(axis=0), rel=0.01)


@given(
    st.sampled_from(SHAPES),
    st.sampled_from(list(SOLVERS)),
    st.integers(5, 28),
    st.integers(1, 7),
    st.floats(-3, 2),
    st.integers(0, 10_000),
)
def test_any_small_problem_is_solved(shape, penalty, n, m, log_strength, seed):
    x, y = draw(shape, n, m, seed)
    charges = np.full(m, 10.0**log_strength)
    fit = SOLVERS[penalty](x, y, np.ones(m)).solve(charges[0])
    assert_feasible_at_its_objective(fit, x, y, charges, penalty)
    expected = published_optimum(x, y, charges, penalty)
    assert fit.objective == pytest.approx(expected, rel=1e-6, abs=1e-8)


@pytest.mark.parametrize("shape", SHAPES)
def test_sign_constrained_cnls_is_output_oriented_dea_under_variable_returns(shape):
    x, y = draw(shape, 70, 4, seed=2)
    y = y - y.min() + 1
    fit = l1.L1Solver(x, y, np.ones(4)).solve(0.0)
    scores = radial_scores(x - x.min(axis=0), y[:, None], "vrs", "output")
    assert fit.fitted / y == pytest.approx(scores, rel=1e-5)


@pytest.mark.parametrize("name", ["milkProd", "charnes1981", "Airlines"])
def test_sign_constrained_cnls_is_dea_on_published_data(published, name):
    X, outputs = published(name)
    x, y = X.to_numpy(float), outputs.to_numpy(float)[:, :1]
    scaled = y[:, 0] / y.std()
    fit = l1.L1Solver(standardised(x)[0], scaled, np.ones(x.shape[1])).solve(0.0)
    assert fit.fitted == pytest.approx(scaled * radial_scores(x, y, "vrs", "output"), abs=1e-5)


@pytest.mark.parametrize("penalty", SOLVERS)
def test_nothing_is_kept_above_the_ceiling(penalty):
    x, y = draw("smooth", 40, 4, seed=3)
    solver = SOLVERS[penalty](x, y, np.ones(4))
    fit = solver.solve(1.01 * solver.ceiling())
    assert not fit.slopes.any()
    assert fit.fitted == pytest.approx(y.max())


def test_the_group_ceiling_is_where_the_first_input_enters():
    x, y = draw("smooth", 40, 4, seed=3)
    solver = group.GroupSolver(x, y, np.ones(4))
    assert np.count_nonzero(solver.solve(0.99 * solver.ceiling()).weights) == 1


@pytest.mark.parametrize("shape", ["smooth", "whole numbers"])
def test_envelope_solves_step_8_at_new_points_as_heights_and_caps_change(shape):
    x, y = draw(shape, 25, 3, seed=4)
    rng = np.random.default_rng(0)
    points = np.vstack([x[:3], rng.normal(0, 2, (4, 3))])
    capped = envelope.CappedEnvelope(x, points)
    rows = -np.column_stack([np.ones(25), x])
    for caps in ([1.0, 0.2, 0.0], [0.0, 0.0, 0.0], [50.0, 50.0, 50.0]):
        heights = y + rng.uniform(0, 0.5, 25)
        bounds = [(None, None), *((0, cap) for cap in caps)]
        expected = [linprog([1, *point], rows, -heights, bounds=bounds).fun for point in points]
        assert capped.solve(heights, np.array(caps)).heights == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("penalty", SOLVERS)
def test_an_unfinished_solve_goes_to_the_general_solver_or_fails(monkeypatch, penalty):
    x, y = draw("smooth", 20, 3, seed=5)
    monkeypatch.setattr(l1, "MOST_STEPS", 1)
    monkeypatch.setattr(cuts, "descend", lambda *_: 0)
    monkeypatch.setattr(group, "solve_full_program", model.solve_full_program)
    monkeypatch.setattr(l1, "solve_full_program", model.solve_full_program)
    fit = SOLVERS[penalty](x, y, np.ones(3)).solve(0.5)
    assert fit.objective == pytest.approx(published_optimum(x, y, np.full(3, 0.5), penalty))

    monkeypatch.setattr(model, "MOST_GENERAL_WORK", {True: 10, False: 10})
    with pytest.raises(fr.SolverError, match="full accuracy"):
        SOLVERS[penalty](x, y, np.ones(3)).solve(0.5)


def test_a_general_solve_that_would_take_minutes_is_not_begun(monkeypatch):
    monkeypatch.setattr(model, "full_program", lambda *_: pytest.fail("it was begun"))
    with pytest.raises(fr.SolverError, match="full accuracy"):
        model.solve_full_program(*draw("smooth", 400, 10, seed=5), np.ones(10), group=True)


def lower_frontier(solution, n):
    solution.x[:n] *= 0.999


def higher_frontier(solution, n):
    solution.x[:n] += 1e-4


def swapped_slopes(solution, n):
    """The objective stays as it is, so only the inequalities can tell."""
    slopes = solution.x[n : 4 * n].reshape(n, 3)
    slopes[:] = slopes[::-1].copy()


def lost_prices(solution, n):
    solution.row_prices[:] = 0.0


def no_numbers(solution, n):
    solution.x[:] = np.nan


@pytest.mark.parametrize("grouped", [True, False])
@pytest.mark.parametrize(
    "spoil", [lower_frontier, higher_frontier, swapped_slopes, lost_prices, no_numbers]
)
def test_a_spoiled_answer_of_the_general_solver_is_refused(monkeypatch, spoil, grouped):
    x, y = draw("smooth", 20, 3, seed=5)

    def spoiled(*arguments, **options):
        solution = solve_with_piqp(*arguments, **options)
        spoil(solution, 20)
        return solution

    monkeypatch.setattr(model, "solve_with_piqp", spoiled)
    with pytest.raises(fr.SolverError, match="full accuracy"):
        model.solve_full_program(x, y, np.full(3, 0.5), grouped)


@pytest.mark.parametrize("grouped", [True, False])
def test_prices_that_close_the_gap_but_break_the_duals_constraints_are_refused(
    monkeypatch, grouped
):
    x, y = draw("smooth", 20, 3, seed=5)
    charges = np.full(3, 0.5)
    program = model.full_program(x, y, charges, grouped)
    optimum = solve_with_piqp(program)
    worse = solve_with_piqp(model.full_program(x, y, 1.5 * charges, grouped))

    def mixed(share):
        return (1 - share) * optimum.row_prices + share * worse.row_prices

    def gap(share):
        pulls = np.maximum(program.rows.T @ mixed(share), 0.0)[:20]
        dual = mixed(share) @ program.row_lower - pulls @ pulls / 4
        return worse.x[:20] @ worse.x[:20] + program.cost @ worse.x - dual

    worse.row_prices[:] = mixed(brentq(gap, 0, 1))
    monkeypatch.setattr(model, "solve_with_piqp", lambda *_, **__: worse)
    with pytest.raises(fr.SolverError, match="full accuracy"):
        model.solve_full_program(x, y, charges, grouped)


@pytest.mark.parametrize("penalty", SOLVERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_general_solvers_own_answers_pass_the_check(shape, penalty):
    x, y = draw(shape, 25, 3, seed=6)
    solver = SOLVERS[penalty](x, y, np.ones(3))
    for strength in solver.ceiling() * np.array([1.5, 0.3, 1e-3]):
        charges = np.full(3, strength)
        fit, ours = (
            model.solve_full_program(x, y, charges, penalty == "group"),
            solver.solve(strength),
        )
        assert_feasible_at_its_objective(fit, x, y, charges, penalty)
        assert fit.objective == pytest.approx(ours.objective, rel=1e-7, abs=1e-9)
        assert ((fit.weights > 0) == (ours.weights > 0)).all() or shape == "collinear"


def test_cuts_that_stall_are_accepted_to_a_millionth_and_no_further(monkeypatch):
    x, y = draw("smooth", 20, 3, seed=5)
    optimum = group.CutProgram.optimum

    def solve_with_a_bound_short_by(share):
        def weakened(*arguments):
            caps, bound = optimum(*arguments)
            return caps, bound * (1 - share)

        monkeypatch.setattr(group.CutProgram, "optimum", weakened)
        return group.GroupSolver(x, y, np.ones(3)).solve(0.5)

    expected = published_optimum(x, y, np.full(3, 0.5), "group")
    assert solve_with_a_bound_short_by(5e-7).objective == pytest.approx(expected)
    with pytest.raises(AssertionError, match="general solver was needed"):
        solve_with_a_bound_short_by(2e-6)


@pytest.mark.parametrize("shape", SHAPES)
def test_a_dropped_input_leaves_no_trace_of_a_slope(shape):
    for seed in range(8):
        x, y = draw(shape, 90, 6, seed)
        solver = group.GroupSolver(x, y, np.ones(6))
        for strength in solver.ceiling() * np.geomspace(0.9, 1e-3, 10):
            caps = solver.solve(strength).slopes.max(axis=0)
            assert ((caps == 0) | (caps > 1e-7)).all()


@pytest.mark.parametrize("shape", SHAPES)
def test_planes_kept_through_small_moves_of_the_caps_are_those_of_a_fresh_start(shape):
    x, y = draw(shape, 300, 9, seed=7)
    rng = np.random.default_rng(0)
    kept, caps = envelope.CappedEnvelope(x, x), np.full(9, 0.3)
    for move in np.repeat([0.3, 0.03, 0.003], 4):
        caps = caps * np.exp(rng.normal(0, move, 9))
        fresh = envelope.CappedEnvelope(x, x).solve(y, caps).heights
        points = kept.solve(y, caps, fresh - y)
        assert points.heights == pytest.approx(fresh, abs=1e-8)
        assert (points.planes[:, :9] @ x.T + points.planes[:, [9]] >= y - 1e-9).all()
