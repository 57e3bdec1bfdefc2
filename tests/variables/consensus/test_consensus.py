import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from frontrank import DataError, efficiency, load_example, rank_inputs
from frontrank.frontiers.stochastic.averaged.walks import Walks
from frontrank.studies.simulation.simulate import Scenario, simulate, true_importance
from frontrank.variables.consensus.shares import spread_correction


def draw(seed=0, **changes):
    config = {"n": 80, "weights": [0.6, 0.3], "irrelevant": 1, "inefficiency_scale": 0.2}
    drawn = simulate(Scenario.from_config(config | changes), seed)
    return drawn.inputs, drawn.outputs


def by_input(X, y, **options):
    return rank_inputs(X, y, **options).table.set_index("input")


@pytest.fixture(scope="module")
def states():
    frame = load_example()
    X, y = frame.drop(columns="gross_product"), frame["gross_product"]
    return X, y, rank_inputs(X, y)


def test_labour_and_private_capital_drive_the_states(states):
    result = states[2]
    assert result.table["input"][:2].tolist() == ["employment", "private_capital"]
    assert result.table["verdict"][:2].tolist() == ["matters", "matters"]
    assert "utilities" not in result.recommended


def test_the_parts_of_a_result_agree(states):
    X, y, result = states
    table = result.table
    assert table["share"].sum() == pytest.approx(1)
    assert table["share"].between(table["share_low"], table["share_high"]).all()
    often = result.details["Rank frequencies"].set_index("input").filter(regex=r"^rank \d")
    assert often.index.tolist() == table["input"].tolist()
    assert often.sum(axis=1).to_numpy() == pytest.approx(1)
    assert result.details["Forms of frontier"]["weight"].sum() == pytest.approx(1)
    path = result.details["Efficiency path"].set_index("inputs_kept")
    scores = efficiency(X[table["input"][:2]], y, orientation="output").table["score"]
    assert path.loc[2, "mean_efficiency"] == pytest.approx((1 / scores).mean())
    assert path["dropped"].tolist()[1:] == result.elimination_order


@pytest.mark.parametrize(
    ("name", "leaders"),
    [("milkProd", ["cows"]), ("pigdata", ["x2", "x6"]), ("Electric_plants", ["Fuel"])],
)
def test_published_tables(published, name, leaders):
    top = rank_inputs(*published(name)).table.head(len(leaders))
    assert sorted(top["input"]) == leaders
    assert (top["verdict"] == "matters").all()


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"technology": "ces", "shape": -2},
        {"technology": "additive"},
        {"technology": "steps"},
        {"technology": "saturation"},
        {"technology": "leontief"},
        {"noise": 0.1, "outliers": 0.08},
        {"outputs": 3},
        {"weights": [[0.8, 0.0], [0.1, 0.5]]},
        {"size_spread": 1.5},
    ],
    ids=str,
)
def test_shares_come_near_the_truth(changes):
    config = {"n": 400, "weights": [0.6, 0.3], "irrelevant": 1, "inefficiency_scale": 0.2}
    scenario = Scenario.from_config(config | changes)
    drawn = simulate(scenario, 0)
    shares = by_input(drawn.inputs, drawn.outputs)["share"].sort_index()
    assert shares.to_numpy() == pytest.approx(true_importance(scenario), abs=0.07)


def test_many_idle_inputs_do_not_add_up():
    tables = (draw(seed, n=100, irrelevant=20, noise=0.1) for seed in range(6))
    results = [rank_inputs(X, y) for X, y in tables]
    shares = [each.table.set_index("input")["share"][["x1", "x2"]].sum() for each in results]
    returns = [each.details["Returns to scale"]["estimate"][0] for each in results]
    assert np.mean(shares) > 0.88
    assert np.mean(returns) == pytest.approx(0.9, abs=0.1)


def test_many_small_inputs_do_add_up():
    tables = (draw(seed, n=100, weights=[0.3] + [0.05] * 12, noise=0.1) for seed in range(4))
    returns = [rank_inputs(X, y).details["Returns to scale"]["estimate"][0] for X, y in tables]
    assert np.mean(returns) == pytest.approx(0.9, abs=0.12)


def test_score_and_curve_are_in_the_users_units():
    X, y = draw(n=300)
    result = rank_inputs(X, 1000 * y)
    gaps = np.abs(np.subtract.outer(*[np.log(X["x1"].to_numpy())] * 2))
    assert result.table["score"][0] == pytest.approx(0.6 * gaps.mean(), rel=0.06)
    curve = result.details["Frontier along each input"].query("input == 'x1'")
    expected = 1000 * curve["amount"] ** 0.6 * X["x2"].median() ** 0.3
    assert curve["frontier"].to_numpy() == pytest.approx(expected, rel=0.05)


def test_units_column_order_and_cores_never_matter():
    X, y = draw(n=250, irrelevant=3, outputs=2, noise=0.1)
    X["x5"] = (X["x5"] // 4).astype(int)
    plain = by_input(X, y, n_jobs=1)
    pd.testing.assert_frame_equal(by_input(X, y, n_jobs=3), plain, check_exact=True)
    converted = (X * [1e-9, 3, 1e12, 0.7, 11]).iloc[:, ::-1]
    other = by_input(converted, (y * [1e6, 0.01]).iloc[:, ::-1], n_jobs=1)
    pd.testing.assert_frame_equal(other, plain, atol=1e-6)


def test_the_seed_moves_no_share_of_a_small_table(states):
    X, y, result = states
    assert rank_inputs(X, y, random_state=5).table["share"].equals(result.table["share"])


def test_a_long_table_is_ranked_on_all_its_units():
    table = by_input(*draw(n=12_000, noise=0.1))
    assert table["share"].to_numpy() == pytest.approx([2 / 3, 1 / 3, 0], abs=0.01)
    assert table["verdict"].tolist()[:2] == ["matters", "matters"]
    assert table["recommended"].tolist() == [True, True, False]


def test_more_inputs_than_units():
    result = rank_inputs(*draw(n=30, irrelevant=38))
    assert result.table["input"][:2].tolist() == ["x1", "x2"]
    assert any("30 units are few for 40 inputs" in finding for finding in result.findings)


def test_zeros_negatives_discrete_and_constant_columns():
    X, y = draw(n=150)
    rng = np.random.default_rng(1)
    X["irrigated"] = rng.integers(0, 2, 150)
    X["balance"] = rng.normal(size=150)
    X["rare"] = np.eye(150)[7]
    X["fixed"], X["none"] = 4.0, 0.0
    y = y["y1"] * 1.3 ** X["irrigated"]
    y[:2] = 0
    table = by_input(X, y)
    assert set(table.index[table["verdict"] == "matters"]) == {"x1", "x2", "irrigated"}
    assert table.loc[["fixed", "none"], ["rank", "share"]].to_numpy().tolist() == [[7, 0], [7, 0]]


def test_a_mistyped_amount_changes_little():
    X, y = draw()
    clean = by_input(X, y)
    X.loc[3, "x1"] *= 1000
    y.loc[9] *= 1000
    table = by_input(X, y)
    assert table["verdict"][:2].tolist() == ["matters", "matters"]
    assert table["share"].to_numpy() == pytest.approx(clean["share"], abs=0.07)


@pytest.mark.parametrize("blur", [0, 0.002])
def test_either_of_two_copies_may_be_the_true_input(blur):
    X, y = draw()
    X["twin"] = 12 * X["x1"] * np.exp(np.random.default_rng(1).normal(0, blur, len(X)))
    result = rank_inputs(X, y)
    assert result.table.set_index("input")["verdict"][["x1", "twin"]].tolist() == ["unclear"] * 2
    assert {"x1", "twin"} <= set(result.recommended)
    assert any("too correlated" in finding for finding in result.findings)


def test_an_input_that_lowers_output_is_named():
    X, y = draw()
    result = rank_inputs(X, y["y1"] / X["x3"] ** 0.4)
    assert result.table["input"].iloc[-1] == "x3"
    assert any(finding.startswith("x3 moves against") for finding in result.findings)
    assert not any("against" in finding for finding in rank_inputs(X, y).findings)


def test_output_without_any_error():
    table = by_input(*draw(inefficiency_scale=0))
    assert table.index[table["verdict"] == "matters"].tolist() == ["x1", "x2"]
    assert table.loc["x3", "share"] < 0.005


def test_a_single_input():
    X, y = draw()
    assert by_input(X[["x1"]], y).loc["x1", ["share", "verdict"]].tolist() == [
        pytest.approx(1),
        "matters",
    ]


@settings(max_examples=60)
@given(
    st.tuples(st.integers(5, 40), st.integers(2, 6)).flatmap(
        lambda shape: arrays(float, shape, elements=st.sampled_from([-3, 0, 1e-6, 1, 2, 7, 1e9]))
    )
)
@pytest.mark.filterwarnings("error")
def test_odd_tables_give_finite_shares(table):
    X, y = table[:, 1:], table[:, 0]
    assume(np.ptp(X, axis=0).any() and np.ptp(y))
    numbers = rank_inputs(X, y, draws=100).table.select_dtypes("number")
    assert np.isfinite(numbers).all(axis=None)
    assert numbers["share"].sum() == pytest.approx(1)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        (np.ones((9, 2)), {}, "Choose inputs that vary"),
        (np.eye(9, 101), {}, "at most 100 inputs"),
        (np.eye(9), {"draws": 5}, "draws must be"),
        (np.eye(9), {"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_refusals(X, options, message):
    with pytest.raises(DataError, match=message):
        rank_inputs(X, np.arange(9), **options)


def test_no_heavy_library_is_imported():
    script = (
        "import sys, frontrank as fr; t = fr.load_example();"
        "fr.rank_inputs(t.iloc[:, :-1], t.iloc[:, -1]);"
        "print(*{'sklearn', 'scipy.stats', 'scipy.optimize', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script]).strip() == b""


def test_only_chance_differences_in_spread_are_corrected():
    logs = np.log(draw(n=200)[0].to_numpy())
    logs = (logs - logs.mean(axis=0)) / Walks(logs).mean_gaps
    slight = spread_correction(Walks(logs * [1.02, 1, 1]), 200)
    assert slight[1] - slight[0] == pytest.approx(np.log(1.02))
    assert np.abs(spread_correction(Walks(logs * [5, 1, 1]), 200)).max() < 0.01
