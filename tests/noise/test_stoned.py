"""StoNED against general solvers on the programs as published, and against R."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize

import frontrank as fr
from frontrank.frontiers.cnls import least_squares
from frontrank.solvers.general import Program, solve_with_piqp
from tests.noise.worlds import coverage, farm_panel, farms, mixed_farms, true_scores


def stoned(X, y, orientation="output", **options):
    return fr.efficiency(X, y, "stoned", orientation=orientation, **options)


def fitted(result):
    return result.details["residuals"]["fitted"].to_numpy()


def published_cnls(X, y, weights, rts, sign):
    """Minimise Σ weights·(y − f)², over f, intercepts and slopes; concave for sign 1."""
    n, k = X.shape
    values = np.array([np.kron(np.eye(n), np.append(1, x)) for x in X])  # [point, plane]
    own = values[range(n), range(n)]
    afriat = sign * (values - own[:, None])[~np.eye(n, dtype=bool)]
    rows = np.block([[np.eye(n), -own], [np.zeros((len(afriat), n)), afriat]])
    low, high = {"vrs": (-np.inf, np.inf), "crs": (0, 0)}.get(rts) or (
        (0, np.inf) if (rts == "drs") == (sign == 1) else (-np.inf, 0)
    )
    program = Program(
        np.append(-2 * weights * y, np.zeros(n * (k + 1))),
        rows,
        np.zeros(len(rows)),
        np.where(np.arange(len(rows)) < n, 0, np.inf),
        np.append(np.full(n, -np.inf), np.tile([low, *[0] * k], n)),
        np.append(np.full(n, np.inf), np.tile([high, *[np.inf] * k], n)),
        np.append(2 * weights, np.zeros(n * (k + 1))),
    )
    return solve_with_piqp(program, 1e-11).x[:n]


@pytest.mark.parametrize("rts", ["vrs", "crs", "drs", "irs"])
@pytest.mark.parametrize("noise", ["additive", "relative"])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_fit_is_that_of_the_published_program(sign, noise, rts):
    X, y, _ = farms(30, seed=3, noise=0.2)
    X = (X / 2).round().clip(lower=[1, 0])  # with twins, ties and zeros
    y /= y.mean()
    sides = (X, y, "output") if sign == 1 else (y, X, "input")
    weights = np.ones(30) if noise == "additive" else y.to_numpy() ** -2
    expected = published_cnls(X.to_numpy(), y.to_numpy(), weights, rts, sign)
    np.testing.assert_allclose(fitted(stoned(*sides, rts=rts, noise=noise)), expected, atol=2e-5)


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_a_general_optimiser_finds_the_same_distance_function(orientation):
    n = 14
    X, Y, _ = mixed_farms(orientation, n, seed=1, noise=0.3, size=0.2)
    X, Y = (X, Y[["grain"]]) if orientation == "input" else (X[["land"]], Y)
    usage = np.hstack([X / X.mean(), -Y / Y.mean()])
    scaled = (usage[0] > 0) == (orientation == "input")

    def margins(point):
        moved, prices = usage * np.exp(point[:n, None] * scaled), point[n:].reshape(n, 3)
        values = prices @ moved.T
        return (values - values.diagonal()[:, None])[~np.eye(n, dtype=bool)]

    def worths(point):
        return (point[n:].reshape(n, 3) * np.abs(usage) * scaled).sum(axis=1) - 1

    found = minimize(
        lambda point: point[:n] @ point[:n],
        np.append(np.zeros(n), np.full(3 * n, 0.5)),
        method="SLSQP",
        bounds=[(None, None)] * n + [(0, None)] * 3 * n,
        constraints=[{"type": "ineq", "fun": margins}, {"type": "eq", "fun": worths}],
        options={"ftol": 1e-13, "maxiter": 500},
    )
    surface = least_squares.fit_cnls(usage, scaled, "vrs", "multiplicative", np.empty((0, n)))
    assert found.fun > 0.1
    np.testing.assert_allclose(np.log(surface.factors), found.x[:n], atol=1e-4)


def test_leverage_is_how_far_the_fit_follows_a_unit():
    X, y, _ = farms(40)
    context = pd.Series(np.cos(np.arange(40)))
    fit = stoned(X, y, context=context).scores.spans[0].frontier.fit
    surface, rows = fit.surface, fit.rows
    for unit in (3, 17, 30):
        usage = rows.usage.copy()
        usage[unit, -1] *= np.exp(1e-4)
        moved = type(fit)(rows._replace(usage=usage), "vrs", "multiplicative", "half-normal")
        followed = 1 - (moved.residuals[unit] - fit.residuals[unit]) / 1e-4
        assert surface.leverages[unit] == pytest.approx(followed, abs=0.06)


def test_a_fit_that_fails_its_check_is_never_returned(monkeypatch):
    monkeypatch.setattr(least_squares, "MOST_STEPS", 3)
    with pytest.raises(fr.SolverError):
        stoned(*farms(40)[:2])


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_units_of_very_different_sizes(orientation):
    X, Y, u = mixed_farms(orientation, 200, size=2.0)
    result = stoned(X, Y, orientation)
    truth = true_scores(u, orientation)
    for half in (X["land"] < X["land"].median(), X["land"] > X["land"].median()):
        assert np.corrcoef(result.table["score"][half], truth[half])[0, 1] > 0.85
    assert coverage(result.table, truth) > 0.85
    other = stoned(X[["labour", "land"]] * [1e6, 1e-3], Y[["milk", "grain"]], orientation)
    pd.testing.assert_frame_equal(result.table, other.table, atol=1e-5)


def test_context_and_a_trend_shift_the_frontier():
    X, y, _ = farm_panel(50, decay=0.0)
    slope = pd.Series(np.random.default_rng(2).normal(size=len(X)), X.index, name="slope")
    options = {"period": "year", "frontier": "shifting", "context": slope}
    plain, moved = (stoned(X, each, **options) for each in (y, y * np.exp(-0.2 * slope)))
    before, after = (each.details["coefficients"].set_index("term") for each in (plain, moved))
    np.testing.assert_allclose((after - before)["estimate"], [-0.2, 0, 0, 0], atol=1e-5)
    assert abs(before["estimate"]["trend"] - 0.03) < 3 * before["standard_error"]["trend"] < 0.04


@pytest.mark.parametrize("model", ["sfa", "stoned"])
def test_a_cost_frontier_from_quantities_or_from_a_cost(model):
    rng = np.random.default_rng(0)
    prices = pd.DataFrame(rng.lognormal(0, 0.4, (150, 2)), columns=["land", "labour"])
    y, u = pd.Series(rng.lognormal(0, 1, 150), name="crop"), np.abs(rng.normal(0, 0.3, 150))
    cost = y**1.1 * prices["land"] ** 0.7 * prices["labour"] ** 0.3
    cost = (cost * np.exp(u + rng.normal(0, 0.05, 150))).rename("cost")
    X = (pd.Series({"land": 0.7, "labour": 0.3}) / prices).mul(cost, axis=0)
    by_quantities, by_cost = (fr.efficiency(each, y, model, prices=prices) for each in (X, cost))
    pd.testing.assert_frame_equal(by_quantities.table, by_cost.table, atol=1e-6)
    assert np.abs(by_cost.table["score"] - np.exp(-u)).mean() < 0.05
    found = by_cost.details["coefficients"].set_index("term")["estimate"]
    np.testing.assert_allclose(found[["price of land", "price of labour"]], [0.7, 0.3], atol=0.06)
    np.testing.assert_allclose(by_cost.details["targets"]["cost"], by_cost.table["best_cost"])
    assert "targets" not in by_quantities.details
    same = fr.efficiency(X, y, model, prices={"land": 2, "labour": 5}).table["score"]
    np.testing.assert_allclose(same, fr.efficiency(X @ [2, 5], y, model).table["score"], atol=1e-6)


def test_other_units_are_scored_against_the_reference():
    X, y, _ = farms(80)
    own = stoned(X, y).table["score"]
    tiny = X.iloc[[0]] / 1000
    table = stoned(pd.concat([X, tiny]).values, [*y, 1.0], reference=(X, y)).table
    reached = table["status"] != "infeasible"
    np.testing.assert_allclose(table["score"][:80], own, rtol=1e-5)
    assert reached.tolist() == [True] * 80 + [False]
    assert table.iloc[-1][["lower", "rank_best"]].isna().all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"inefficiency": "truncated-normal"}, "two moments"),
        ({"noise": "additive", "orientation": "input"}, "a single input"),
        ({"noise": "additive", "context": np.arange(30)}, 'noise="multiplicative"'),
        ({"form": "translog"}, 'only to model="sfa"'),
        ({"group": np.arange(30) % 2}, "as context"),
        ({"bad": np.arange(30)}, "no place for bad outputs"),
        ({"measure": "sbm"}, 'no measure="sbm"'),
    ],
)
def test_refusals(options, message):
    with pytest.raises(fr.DataError, match=message):
        stoned(*farms(30)[:2], **options)


@pytest.mark.parametrize("seed", range(2))
def test_few_units_with_many_columns_get_an_answer(seed):
    X, y, u = farms(20, seed, noise=0.05, weights=(0.1, 0.1, 0.1, 0.1))
    angles = np.random.default_rng(seed).dirichlet(np.ones(6), 20) ** 0.5
    result = stoned(X, angles * y.to_numpy()[:, None])
    assert result.scores.spans[0].frontier.fit.freedom > 17
    assert any("too many" in each for each in result.warnings)
    assert coverage(result.table, np.exp(u)) >= 0.85


def test_tables_that_leave_nothing_to_split():
    X, y, _ = farms(30, noise=0.0, scale=0.0)
    with pytest.raises(fr.DataError, match="passes through nearly every unit"):
        stoned(X, y)
    with pytest.raises(fr.DataError, match="is 0 for 4"):
        stoned(X, y.mask(y.index == 4, 0.0))
    with pytest.raises(fr.DataError, match="up to 5,000"):
        stoned(*farms(5001)[:2])


@pytest.mark.parametrize("name", ["front41Data", "Electric_plants", "milkProd"])
def test_benchmarking_agrees(reference_data, published, name):
    folder = reference_data / "reference-models"
    if name == "front41Data":
        table = pd.read_csv(folder / "data" / "front41Data.csv")
        X, y = table[["capital", "labour"]], table["output"]
    else:
        X, y = (each[:50] for each in published(name))
    cases = pd.read_csv(folder / "stoned.csv").query(f"data == {name!r} and scaling == 'mean'")
    assert len(cases) == 3 * len(X)
    for (rts, is_relative), theirs in cases.groupby(["rts", "mult"]):
        result = stoned(X, y, rts=rts, noise="relative" if is_relative else "additive")
        ours, sigma_u = result.details["residuals"], result.details["coefficients"]["estimate"][0]
        np.testing.assert_allclose(ours["fitted"], theirs["scipy"], rtol=1e-6)
        assert sigma_u == pytest.approx(theirs["sigma_u"].fillna(0).iloc[0], rel=1e-5)
        if sigma_u:
            np.testing.assert_allclose(ours["frontier"], theirs["front"], rtol=1e-5)
        if sigma_u and is_relative:
            jlms = np.exp(-ours["inefficiency"])
            np.testing.assert_allclose(jlms, theirs["scipy_eff_jlms"], atol=1e-5)
        if is_relative:
            np.testing.assert_allclose(
                fitted(stoned(X, y, rts=rts)), theirs["scipy_log_cnls"], 1e-6
            )
