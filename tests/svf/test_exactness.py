import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.model_selection import KFold

import frontrank as fr
from frontrank.frontiers.svf import held_out, primal, solving
from frontrank.frontiers.svf.frontier import fit_svf
from frontrank.frontiers.svf.held_out import Fold
from frontrank.frontiers.svf.model import merge
from frontrank.frontiers.svf.pricing import FEW_NODES
from frontrank.frontiers.svf.primal import solve_primal
from frontrank.frontiers.svf.tuning import PAPER_C, PAPER_EPSILON
from tests.svf.published_model import features, published_weights

KINDS = ["uniform", "ties", "duplicates", "zeros"]
PAPER = np.array(PAPER_C), np.array(PAPER_EPSILON)


def table(n, m, kind="uniform", seed=0):
    rng = np.random.default_rng([n, m, seed])
    X = rng.uniform(1, 10, (n, m))
    if kind == "ties":
        X = X.round()
    if kind == "zeros":
        X[rng.random((n, m)) < 0.15] = 0
    y = X[:, 0] ** 0.6 * X[:, -1] ** 0.3 * np.exp(-np.abs(rng.normal(0, 0.4, n)))
    if kind == "ties":
        y = y.round()
    if kind == "duplicates":
        rows = rng.integers(n // 2, size=n)
        X, y = X[rows], y[rows]
    return X, y, np.vstack([X, rng.uniform(-0.5, 11, (60, m))])


def assert_published(predicted, X, y, points, C, epsilon, d):
    expected = features(X, d, points) @ published_weights(features(X, d, X), y, C, epsilon)
    np.testing.assert_allclose(predicted, expected, rtol=0, atol=1e-4 * y.max())


@pytest.fixture(autouse=True)
def native_only(monkeypatch):
    """Or a broken kernel would pass by handing everything to PIQP."""
    monkeypatch.setattr(primal, "solve_primal", lambda *_: pytest.fail("fell back to PIQP"))


@pytest.fixture
def general_allowed(monkeypatch, native_only):
    monkeypatch.setattr(primal, "solve_primal", solve_primal)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("n", "m", "d"), [(12, 1, 9), (40, 2, 12), (30, 3, 6), (25, 4, 3)])
def test_the_whole_grid_of_settings_matches_the_published_model(n, m, d, kind):
    X, y, points = table(n, m, kind)
    predictions = Fold.of(X, y[:, None], points).predictions([d], *PAPER).reshape(42, -1)
    settings = itertools.product(PAPER_C, PAPER_EPSILON)
    for predicted, (C, epsilon) in zip(predictions, settings, strict=True):
        assert_published(predicted, X, y, points, C, epsilon, d)


@pytest.mark.parametrize(("n", "m", "d", "kind"), [(420, 6, 5, "uniform"), (350, 5, 9, "ties")])
def test_solving_on_a_subtree_closes_the_duality_gap_over_all_sets(n, m, d, kind):
    X, y, points = table(n, m, kind)
    one_a_cell = np.unique(merge(X, X, d).cell_of_unit, return_index=True)[1]
    span, X, y = X, X[one_a_cell], y[one_a_cell]
    model = merge(X, span, d)
    assert len(model.tree.parent) * len(PAPER_EPSILON) > FEW_NODES
    holds = primal._membership(model.tree, len(y))[model.cell_of_unit].toarray()
    path = Fold.of(X, y[:, None], points, span).predictions([d], *PAPER)[0, 0]
    for row, column in [(0, 0), (1, 6), (2, 3), (3, 2), (5, 5)]:
        C, epsilon = PAPER_C[row], PAPER_EPSILON[column]
        frontier = fit_svf(X, y[:, None], C, epsilon, d, span=span)
        np.testing.assert_allclose(path[row, column], frontier.predict(points)[:, 0], atol=1e-6)
        sums, weights = frontier.set_sums[0], frontier.weights[0]
        duals = np.linalg.solve(holds @ holds.T, holds @ sums)
        np.testing.assert_allclose(duals @ holds, sums, atol=1e-9 * C)
        fitted = holds @ (model.diagram.multiplicity * weights)
        assert (fitted >= y - 1e-8).all()
        assert (duals >= -C * (1 + 1e-9)).all()
        objective = model.diagram.multiplicity @ weights**2 / 2
        paid = C * np.maximum(fitted - y - epsilon, 0).sum()
        bound = y @ duals + epsilon * np.minimum(duals, 0).sum() - objective
        assert objective + paid == pytest.approx(bound, rel=1e-8)


@pytest.mark.parametrize("n", [63, 64, 65, 127, 128, 129])
@pytest.mark.parametrize(("m", "d"), [(1, 400), (2, 24), (3, 8), (4, 4)])
def test_sizes_around_the_word_boundaries(n, m, d):
    X, y, points = table(n, m, KINDS[(n + m) % 4])
    for C, epsilon in [(0.01, 0.5), (1000.0, 0.0)]:
        predicted = fr.SVF(C=C, epsilon=epsilon, d=d).fit(X, y).predict(points)
        assert_published(predicted, X, y, points, C, epsilon, d)


@pytest.mark.parametrize("n_occupied", [63, 64, 65, 128, 129])
def test_exactly_so_many_occupied_cells(n_occupied):
    rng = np.random.default_rng(n_occupied)
    cells = np.r_[0, 195, 1 + rng.permutation(194)[: n_occupied - 2]]
    X = np.column_stack(np.divmod(cells, 14)).astype(float)
    y = np.sqrt(1 + X.sum(axis=1)) * rng.uniform(0.6, 1, n_occupied)
    assert len(merge(X, X, 13).occupied) == n_occupied
    assert_published(fr.SVF(1.0, 1.0, 13).fit(X, y).predict(X + 1), X, y, X + 1, 1.0, 1.0, 13)


@pytest.mark.usefixtures("general_allowed")
@pytest.mark.parametrize("solver", ["piqp", "gurobi"])
@pytest.mark.parametrize(("C", "epsilon"), [(0.001, 0.0), (1.0, 0.2), (1000.0, 0.0), (100.0, 1.0)])
def test_general_solvers_match_the_published_model(monkeypatch, solver, C, epsilon):
    monkeypatch.delattr(solving, "solve_path")
    monkeypatch.delattr(primal, "solve_with_gurobi" if solver == "piqp" else "solve_with_piqp")
    X, y, points = table(20, 3, "ties")
    predicted = fr.SVF(C=C, epsilon=epsilon, d=5, solver=solver).fit(X, y).predict(points)
    assert_published(predicted, X, y, points, C, epsilon, 5)


@pytest.mark.parametrize("fault", ["no set has weight", "not a number"])
def test_the_kernel_reports_a_solve_that_it_cannot_finish(fault):
    X, y, _ = table(20, 2)
    model = merge(X, X, 5)
    problem = model.occupied, model.cell_of_unit, y, y.argsort(), np.array([0.1]), np.array([0.0])
    assert solving.solve_path(model.tree, *problem)[2] == 0
    model.tree.multiplicity[:] = 0.0 if fault == "no set has weight" else np.nan
    assert solving.solve_path(model.tree, *problem)[2] == -1


@pytest.mark.usefixtures("general_allowed")
def test_a_solve_that_fails_its_check_is_solved_again(monkeypatch):
    solve_path, predict = solving.solve_path, held_out._predict

    def fail(*problem):
        places, values, solution_of, negative = solve_path(*problem)
        return places, values + 123.0, solution_of - 1, negative

    def fail_some(*problem):
        predict(*problem)
        problem[-1][0, 0, [0, 1], [1, 0]] = np.nan
        return False

    monkeypatch.setattr(solving, "solve_path", fail)
    monkeypatch.setattr(held_out, "_predict", fail_some)
    X, y, points = table(20, 2)
    assert_published(fr.SVF().fit(X, y).predict(points), X, y, points, 1.0, 0.0, 10)
    penalties, margins = np.array([0.001, 0.01]), np.array([0.0, 1.0])
    found = Fold.of(X, y[:, None], points).predictions([10], penalties, margins)[0, 0]
    for row, column in np.ndindex(2, 2):
        assert_published(found[row, column], X, y, points, penalties[row], margins[column], 10)


@pytest.mark.parametrize("kind", [*KINDS, "skewed"])
@pytest.mark.parametrize(("n", "m", "cv"), [(15, 1, 2), (50, 3, 2), (90, 4, 3)])
def test_tuning_chooses_as_if_every_setting_were_solved_alone(n, m, cv, kind):
    X, y, points = table(n, m, kind)
    if kind == "skewed":
        X, y, points = np.exp(X / 2), y**2 / 10, np.exp(points / 2)
    splits, steps = list(KFold(cv).split(X)), [2, 7, 20]
    tuned = fr.SVFCV(d=steps, cv=splits).fit(X, y)

    def error(d, C, epsilon, train, test):
        frontier = fit_svf(X[train], y[train, None], C, epsilon, d, span=X)
        return np.square(frontier.predict(X[test])[:, 0] - y[test]).mean()

    settings = list(itertools.product(steps, PAPER_C, PAPER_EPSILON))
    errors = np.array([np.mean([error(*each, *split) for split in splits]) for each in settings])
    np.testing.assert_allclose(-tuned.cv_results_["mean_test_score"], errors, rtol=1e-7)
    d, C, epsilon = settings[np.argmax(errors**0.5 <= errors.min() ** 0.5 + 1e-7 * y.max())]
    assert tuned.best_params_ == {"C": C, "epsilon": epsilon, "d": d}
    assert (tuned.predict(points) == fr.SVF(C, epsilon, d).fit(X, y).predict(points)).all()


def test_a_frontier_that_holds_for_the_largest_c_is_not_solved_again():
    X, y, _ = table(40, 1)
    model, settings = merge(X, X, 20), (np.array([1e-4, 1e-3, 100, 1e3, 1e4]), np.array([0, 0.5]))
    units = model.occupied, model.cell_of_unit, y, y.argsort()
    solution_of = solving.solve_path(model.tree, *units, *settings)[2]
    assert solution_of.tolist() == [[0, 1], [2, 3], [4, 5], [4, 5], [4, 5]]


@pytest.mark.usefixtures("general_allowed")
@pytest.mark.parametrize("factor", [0.9, 1.1])
def test_a_wrong_answer_of_the_general_solver_is_never_returned(monkeypatch, factor):
    solve = primal.solve_with_piqp

    def spoil(*arguments):
        solution = solve(*arguments)
        solution.x[:] *= factor
        return solution

    monkeypatch.setattr(primal, "solve_with_piqp", spoil)
    with pytest.raises(fr.SolverError, match="optimality check"):
        fr.SVF(solver="piqp").fit(*table(20, 2)[:2])


@pytest.mark.parametrize("factor", [1e-6, 1e9])
def test_scaling_the_output_with_c_and_epsilon_scales_the_frontier(factor):
    X, y, points = table(60, 3)
    plain = fr.SVF(C=1.0, epsilon=0.1, d=40).fit(X, y).predict(points)
    scaled = fr.SVF(C=factor, epsilon=0.1 * factor, d=40).fit(X, y * factor).predict(points)
    np.testing.assert_allclose(scaled / factor, plain, atol=1e-7)


def test_a_huge_c_on_a_grid_of_billions_of_cells_is_still_solved():
    X, y, points = table(20, 5)
    large, huge = (fr.SVF(C=C, d=100).fit(X, y).predict(points) for C in (1e4, 1e8))
    np.testing.assert_allclose(huge, large, atol=1e-6)


@given(
    seed=st.integers(0, 10_000),
    shape=st.tuples(st.integers(2, 40), st.integers(1, 3), st.integers(1, 7)),
    kind=st.sampled_from(KINDS),
    C=st.sampled_from(PAPER_C),
    epsilon=st.sampled_from(PAPER_EPSILON),
)
def test_the_frontier_envelops_and_rises(seed, shape, kind, C, epsilon):
    n, m, d = shape
    X, y, points = table(n, m, kind, seed)
    outputs = np.column_stack([y, y[::-1]])
    frontier = fit_svf(X, outputs, C, epsilon, d)
    predicted = frontier.predict(points)
    assert (predicted[:n] >= outputs - 1e-8).all()
    assert (frontier.predict(points + 0.7) >= predicted - 1e-12).all()


@given(seed=st.integers(0, 10_000), m=st.integers(1, 4), kind=st.sampled_from(KINDS))
def test_merged_cells_are_the_distinct_columns_of_the_full_grid(seed, m, kind):
    X, _, _ = table(15, m, kind, seed)
    columns, counts = np.unique(features(X, 4, X), axis=1, return_counts=True)
    multiplicity = merge(X, X, 4).diagram.multiplicity
    assert sorted(multiplicity[1:]) == sorted(counts[columns.any(axis=0)])


@pytest.mark.parametrize("column", [[-1e308, 0.0, 1e308], [0.0, 5e-324, 1e-323]])
def test_a_range_that_overflows_or_underflows_still_has_cells(column):
    X, y = np.array(column)[:, None], np.array([1.0, 2.0, 3.0])
    fitted = fr.SVF(d=5).fit(X, y).predict(X)
    assert (fitted >= y - 1e-9).all()
    assert fitted[-1] == pytest.approx(3.0)
