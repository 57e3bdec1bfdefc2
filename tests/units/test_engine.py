import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import frontrank as fr
from frontrank.frontiers.hulls import engine
from frontrank.frontiers.hulls.fdh import fdh_outputs
from frontrank.solvers.general import Solution
from frontrank.solvers.simplex import fallback
from frontrank.solvers.simplex.pivoting import FAILED
from tests.solvers.methods import only, thinning
from tests.units import oracle
from tests.units.choices import ORIENTATIONS, RETURNS_TO_SCALE, radial_scores
from tests.units.oracle import FAULTS, degenerate_table, uniform_table


@pytest.fixture
def no_fallback():
    with only("native"):
        yield


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("fault", FAULTS)
@given(
    shape=st.tuples(st.integers(4, 10), st.integers(1, 4), st.integers(1, 3)),
    seed=st.integers(0, 10**6),
    rts=st.sampled_from(RETURNS_TO_SCALE),
    orientation=st.sampled_from(ORIENTATIONS),
    leave_out=st.booleans(),
)
def test_degenerate_tables_agree_with_highs(fault, shape, seed, rts, orientation, leave_out):
    X, Y = degenerate_table(fault, *shape, seed)
    found = fr.efficiency(X, Y, "dea", rts, orientation, leave_out).table["score"]
    np.testing.assert_allclose(found, oracle.scores(X, Y, rts, orientation, leave_out), atol=1e-8)


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize(("rts", "orientation"), [("vrs", "output"), ("crs", "input")])
def test_tables_larger_than_the_pool(fault, rts, orientation):
    X, Y = degenerate_table(fault, 700, 5, 3, seed=1)
    units = np.arange(0, 700, 70)
    for leave_out in (False, True):
        found = fr.efficiency(X, Y, "dea", rts, orientation, leave_out).table["score"][units]
        expected = oracle.scores(X, Y, rts, orientation, leave_out, units)
        np.testing.assert_allclose(found, expected, atol=1e-8)


@pytest.mark.usefixtures("no_fallback")
def test_many_inputs_with_nearly_all_units_on_the_frontier():
    X, Y = uniform_table(400, 25, 1)
    found = radial_scores(X, Y, "vrs", "output")
    units = [*range(5), *np.argsort(-found)[:5]]
    np.testing.assert_allclose(found[units], oracle.scores(X, Y, "vrs", "output", units=units))


@pytest.mark.parametrize(
    "options", [{}, {"super_efficiency": True}, {"rts": "crs"}, {"own": False}]
)
@pytest.mark.usefixtures("no_fallback")
def test_finding_the_frontier_first_changes_nothing(options):
    X, Y = uniform_table(3000, 2, 1)
    if not options.get("own", True):
        options = {"reference": uniform_table(2500, 2, 1, seed=1)}
    direct = fr.efficiency(X, Y, **options)
    with thinning(above=200) as frontiers:
        thinned = fr.efficiency(X, Y, **options)
    assert 0 < len(frontiers[0]) < 200
    np.testing.assert_allclose(thinned.table["score"], direct.table["score"], atol=1e-9)
    peers = [result.details["peers"].sort_values(["unit", "peer"]) for result in (thinned, direct)]
    np.testing.assert_allclose(*peers, atol=1e-7)


@pytest.mark.usefixtures("no_fallback")
@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("rts", RETURNS_TO_SCALE)
def test_finding_the_frontier_first_changes_no_score_of_a_degenerate_table(fault, rts):
    X, Y = degenerate_table(fault, 600, 2, 2, seed=0)
    for orientation, leave_out in [("input", False), ("output", False), ("output", True)]:
        direct = radial_scores(X, Y, rts, orientation, super_efficiency=leave_out)
        with thinning(above=50):
            thinned = radial_scores(X, Y, rts, orientation, super_efficiency=leave_out)
        np.testing.assert_allclose(thinned, direct, atol=1e-9)


def test_threads_change_no_digit():
    X, Y = uniform_table(2500, 3, 2)
    one, three = (fr.efficiency(X, Y, n_jobs=jobs) for jobs in (1, 3))
    assert one.table.equals(three.table)
    assert all(one.details[name].equals(three.details[name]) for name in one.details)


@pytest.mark.usefixtures("no_fallback")
def test_units_of_very_different_sizes_keep_their_constant_returns_scores():
    X, Y = uniform_table(200, 3, 2)
    sizes = 10 ** np.random.default_rng(0).uniform(-5, 5, (200, 1))
    found = radial_scores(X * sizes, Y * sizes, "crs")
    np.testing.assert_allclose(found, radial_scores(X, Y, "crs"), rtol=1e-9)


def test_rounding_error_never_makes_a_unit_infeasible_against_a_set_that_holds_it():
    # Inputs that start at zero give units that only their own column can match, on steep planes.
    for seed in range(1500):
        X, Y = uniform_table(50, 9, 1, seed)
        scores = radial_scores(X - X.min(axis=0), Y, "vrs", "output")
        assert np.isfinite(scores).all()
        assert scores.min() == 1


@pytest.mark.parametrize("seed", range(5))
def test_values_that_vary_a_millionfold_give_reciprocal_scores_under_constant_returns(seed):
    X, Y = 10 ** np.random.default_rng(seed).uniform(0, 6, (2, 300, 3))
    product = radial_scores(X, Y, "crs", "input") * radial_scores(X, Y, "crs", "output")
    np.testing.assert_allclose(product, 1, rtol=1e-6)


@pytest.mark.usefixtures("no_fallback")
def test_tiny_scores_keep_their_digits():
    scores = radial_scores(np.array([[1.0], [3e8]]), np.array([[1.0], [1.0]]), "crs")
    np.testing.assert_allclose(scores, [1, 1 / 3e8], rtol=1e-7)


@pytest.mark.parametrize("gap", [1e-6, 1e-8, 1e-10])
def test_near_copies_of_units_are_all_scored(gap):
    X, Y = uniform_table(15, 3, 2)
    wobble = 1 + gap * np.random.default_rng(0).normal(size=(30, 5))
    copies = np.tile(X, (2, 1)) * wobble[:, :3], np.tile(Y, (2, 1)) * wobble[:, 3:]
    found = fr.efficiency(*copies, rts="crs").table["score"]
    np.testing.assert_allclose(found, np.tile(radial_scores(X, Y, "crs"), 2), atol=2e-5)


@pytest.mark.parametrize("solver", ["highs", "gurobi"])
@pytest.mark.parametrize("rts", RETURNS_TO_SCALE)
def test_general_solvers_agree_with_the_engine(solver, rts):
    X, Y = degenerate_table("zeros", 12, 3, 2, seed=3)
    native = fr.efficiency(X * 1e9, Y, "dea", rts, "output", True)
    with only(solver):
        general = fr.efficiency(X * 1e9, Y, "dea", rts, "output", True, solver=solver)
    np.testing.assert_allclose(general.table["score"], native.table["score"], atol=1e-8)
    assert list(general.table["status"]) == list(native.table["status"])


def test_units_that_fail_the_check_go_to_highs(monkeypatch):
    X, Y = uniform_table(12, 2, 2)
    expected, sweep = radial_scores(X, Y), engine.sweep

    def spoiled(*arguments):
        sweep(*arguments)
        answers = arguments[4]
        answers.status[::2], answers.objectives[::2] = FAILED, 0.123

    monkeypatch.setattr(engine, "sweep", spoiled)
    with only("highs", after_native=True):
        np.testing.assert_allclose(radial_scores(X, Y), expected, atol=1e-9)


def test_a_wrong_answer_from_a_general_solver_is_never_returned(monkeypatch):
    honest = fallback.SOLVERS["highs"]

    def boastful(program, tolerance):
        found = honest(program, tolerance)
        return Solution(found.status, found.x * 1.001, found.row_prices)

    monkeypatch.setitem(fallback.SOLVERS, "highs", boastful)
    X, Y = uniform_table(6, 2, 1)
    found = fr.efficiency(X, Y, solver="highs").table["score"]
    np.testing.assert_allclose(found, oracle.scores(X, Y, "vrs", "input"), atol=1e-9)


@pytest.mark.parametrize("fault", FAULTS)
@pytest.mark.parametrize("orientation", ["input", "output"])
@pytest.mark.parametrize("leave_out", [False, True])
def test_the_free_hull_agrees_with_enumeration(fault, orientation, leave_out):
    X, Y = degenerate_table(fault, 150, 3, 2, seed=2)
    Y[:, 0] += ~Y.any(axis=1)
    found = fr.efficiency(X, Y, "fdh", "vrs", orientation, leave_out).table["score"]
    np.testing.assert_allclose(found, oracle.free_hull_scores(X, Y, orientation, leave_out))


@pytest.mark.parametrize("units", [1, 32, 33, 1024, 1025, 2100])
@pytest.mark.parametrize("leave_out", [False, True])
def test_the_free_hull_is_searched_whole_at_any_depth_of_blocks(units, leave_out):
    rng = np.random.default_rng(units)
    X, Y = rng.lognormal(rng.normal(size=(units + leave_out, 1)), 0.5, (2, units + leave_out, 3))
    found = fr.efficiency(X, Y, "fdh", super_efficiency=leave_out).table["score"]
    np.testing.assert_allclose(found, oracle.free_hull_scores(X, Y, "input", leave_out))


def test_the_free_hull_predicts_the_best_affordable_output():
    X, Y = degenerate_table("integers", 30, 2, 2, seed=0)
    points = np.random.default_rng(1).integers(0, 5, (40, 2))
    expected = [Y[(point >= X).all(axis=1)].max(axis=0, initial=0) for point in points]
    np.testing.assert_array_equal(fdh_outputs(X, Y, points), expected)
