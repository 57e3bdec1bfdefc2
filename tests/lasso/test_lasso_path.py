import io

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import frontrank as fr
from frontrank.variables.lasso import path

RELEVANT = ["land", "labour", "feed"]


@pytest.fixture(scope="module")
def default(farms):
    return fr.lasso_path(*farms)


def test_cross_validation_selects_the_relevant_inputs(default):
    assert default.selected == RELEVANT
    at_choice = default.table[default.table["lambda"] == default.chosen_lambda]
    assert at_choice["input"][at_choice["selected"]].tolist() == RELEVANT
    assert "keeps land, labour and feed" in repr(default)


@pytest.mark.parametrize("penalty", ["group", "l1"])
def test_the_path_runs_from_no_input_to_nearly_dea(farms, penalty):
    X, y = farms
    result = fr.lasso_path(X, y, penalty, k=5)
    assert list(result.table) == ["lambda", "input", "weight", "selected"]
    steps = result.details["path"]
    assert steps["inputs"].iloc[0] == 0
    assert steps["inputs"].iloc[2] > 0
    assert (np.diff(steps["squared_shortfalls"]) <= 1e-6).all()
    scores = fr.efficiency(X, y, orientation="output").table["score"].to_numpy()
    dea = (((scores - 1) * y / y.std(ddof=0)) ** 2).sum()
    assert dea - 1e-6 <= steps["squared_shortfalls"].iloc[-1] <= dea + 0.05


@pytest.mark.parametrize("k", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("options", [{}, {"adaptive": False}, {"penalty": "l1"}])
def test_k_inputs_are_kept(farms, options, k):
    result = fr.lasso_path(*farms, k=k, n_lambdas=4, **options)
    assert len(result.selected) == k
    at_choice = result.table[result.table["lambda"] == result.chosen_lambda]
    on_path = set(at_choice["input"][at_choice["selected"]])
    assert on_path == set(result.selected) or "their ranks decided" in result.findings[1]


def test_a_count_between_two_points_of_the_grid_is_searched_for(farms):
    result = fr.lasso_path(*farms, k=2, n_lambdas=2)
    kept = result.table.groupby("lambda")["selected"].sum()
    assert len(kept) == 3
    assert kept[result.chosen_lambda] == 2


def test_scores_are_those_of_dea_on_the_selected_inputs(farms, default):
    X, y = farms
    for column, inputs in [("score", X[RELEVANT]), ("score_with_all_inputs", X)]:
        expected = fr.efficiency(inputs, y, orientation="output").table
        assert default.efficiency[column].to_numpy() == pytest.approx(expected["score"].to_numpy())
    assert default.efficiency["unit"].tolist() == X.index.tolist()


@pytest.mark.parametrize("penalty", ["group", "l1"])
def test_hyperplanes_are_in_the_datas_units_and_lie_over_every_unit(farms, penalty):
    X, y = farms
    result = fr.lasso_path(X * [1, 10, 100, 1e3, 1e4], 1e3 * y, penalty, lambdas=0.3)
    planes = result.details["hyperplanes"]
    slopes = planes[[f"slope of {name}" for name in X]].to_numpy() * [1, 10, 100, 1e3, 1e4]
    heights = (planes[["intercept"]].to_numpy() + slopes @ X.to_numpy().T) / 1e3
    assert (slopes >= 0).all()
    assert (heights >= y.to_numpy() - 1e-6).all()
    squares = (((heights.diagonal() - y) / y.std(ddof=0)) ** 2).sum()
    assert squares == pytest.approx(result.details["path"]["squared_shortfalls"].item(), rel=1e-5)


@pytest.mark.parametrize("options", [{}, {"penalty": "l1", "adaptive": True, "k": 3}])
def test_units_origin_and_order_of_columns_do_not_matter(farms, options):
    X, y = farms
    one = fr.lasso_path(X, y, n_lambdas=8, **options)
    changed = (X * [1e-9, 3, 1e200, 7, 1] + [0, -50, 0, 1e3, 0]).iloc[:, ::-1]
    other = fr.lasso_path(changed, y * 1e6, n_lambdas=8, **options)
    assert other.selected == one.selected
    assert_frame_equal(other.table, one.table, atol=1e-5)
    assert_frame_equal(other.details["inputs"], one.details["inputs"], atol=1e-5)


@pytest.mark.parametrize("options", [{}, {"k": 2}, {"k": 2, "penalty": "l1"}])
def test_threads_and_a_path_in_halves_do_not_change_the_result(farms, options, monkeypatch):
    def steps(n_jobs):
        return fr.lasso_path(*farms, n_lambdas=8, n_jobs=n_jobs, **options).details["path"]

    whole = steps(1)
    monkeypatch.setattr(path, "CELLS_FOR_THREADS", 0)
    assert_frame_equal(steps(1), steps(2), check_exact=True)
    assert_frame_equal(steps(2), whole, rtol=1e-4)


def test_copies_share_their_fate_and_constants_are_dropped(farms):
    X, y = farms
    result = fr.lasso_path(X.assign(acres=X["land"] * 2.47, year=2020), y, k=2, n_lambdas=8)
    inputs = result.details["inputs"].set_index("input")
    assert result.selected == ["acres", "land", "labour"]
    assert inputs.loc["acres"].equals(inputs.loc["land"])
    assert inputs.loc["year", "rank"] == 7
    assert any("acres and land are the same" in finding for finding in result.findings)


def test_a_flat_frontier_keeps_every_input_and_says_why():
    x = np.arange(20.0)
    result = fr.lasso_path(np.column_stack([x, x**2]), 30 - x)
    assert result.selected == ["x1", "x2"]
    assert result.efficiency["frontier_output"].to_numpy() == pytest.approx(30)
    assert "frontier is flat" in result.findings[1]
    for draw in result.charts().values():
        draw().savefig(io.BytesIO(), dpi=30)


@pytest.mark.parametrize("penalty", ["group", "l1"])
def test_an_input_is_kept_even_where_a_flat_frontier_predicts_best(penalty):
    table = fr.load_example("eu15")
    result = fr.lasso_path(
        table[["inflation", "unemployment"]], table["gnp_per_head"], penalty, n_lambdas=8
    )
    steps = result.details["path"]
    assert steps["inputs"][steps["cv_error"].idxmin()] == 0
    assert sorted(result.selected) == ["inflation", "unemployment"]
    assert "too weak to drop any input" in " ".join(result.findings)


def test_the_path_goes_on_until_an_input_enters():
    X = np.column_stack([np.arange(20.0), np.cos(np.arange(20))])
    X[:2, 1] = -1
    y = np.append([0.99, 1.0], np.linspace(0.1, 0.9, 18))
    result = fr.lasso_path(X, y, n_lambdas=5)
    assert set(result.table["input"][result.table["selected"]]) == {"x1"}


def test_the_order_of_the_rows_does_not_matter(farms, default):
    X, y = farms
    result = fr.lasso_path(X[::-1], y[::-1])
    assert_frame_equal(result.details["path"], default.details["path"], rtol=1e-3)


def test_an_output_that_is_not_positive_has_a_frontier_but_no_score(farms, default):
    X, y = farms
    result = fr.lasso_path(X, y - 3, k=3, n_lambdas=8)
    assert (result.efficiency["score"].isna().to_numpy() == (y <= 3)).all()
    shifted = default.efficiency["frontier_output"].to_numpy() - 3
    assert result.efficiency["frontier_output"].to_numpy() == pytest.approx(shifted)


def test_five_units_and_more_inputs_than_units():
    rng = np.random.default_rng(0)
    X = rng.uniform(1, 10, (5, 12))
    assert len(fr.lasso_path(X, X[:, 0], n_lambdas=5).table) == 60


def test_the_ranker_agrees_with_the_path(farms, default):
    table = fr.rank_inputs(*farms, "lasso").table
    assert_frame_equal(table, default.details["inputs"][list(table)], atol=1e-6)


def test_three_relevant_inputs_of_eight_lead():
    found = []
    for seed in range(10):
        rng = np.random.default_rng(seed)
        X = rng.uniform(10, 20, (80, 8))
        y = X[:, 2:5].prod(axis=1) ** 0.25 * np.exp(-np.abs(rng.normal(0, 0.1, 80)))
        found += fr.rank_inputs(X, y, "lasso").table["input"][:3].isin(["x3", "x4", "x5"]).tolist()
    assert np.mean(found) >= 0.85


@pytest.mark.parametrize("call", [fr.lasso_path, lambda X, y: fr.rank_inputs(X, y, "lasso")])
def test_several_outputs_point_to_a_method_that_takes_them(farms, call):
    X, y = farms
    with pytest.raises(fr.DataError, match=r'one output.*method="consensus"'):
        call(X, pd.DataFrame({"milk": y, "meat": y**2}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"penalty": "grup"}, "Did you mean 'group'"),
        ({"k": 0}, "at least 1"),
        ({"k": 6}, "from 1 to 5"),
        ({"cv": 1}, "cv must"),
        ({"n_lambdas": 1}, "n_lambdas"),
        ({"adaptive": "no"}, "True or False"),
        ({"lambdas": [1, 0]}, "from 1e-08"),
        ({"lambdas": [1e6, 1e7]}, "drops every input"),
        ({"lambdas": []}, "lambdas"),
        ({"lambdas": ["many"]}, "lambdas"),
        ({"lambdas": [np.nan]}, "lambdas"),
        ({"n_jobs": 0}, "jobs"),
    ],
)
def test_bad_options_are_named(farms, options, message):
    with pytest.raises(fr.DataError, match=message):
        fr.lasso_path(*farms, **options)


@pytest.mark.parametrize(
    ("shape", "penalty"), [((1001, 2), "l1"), ((20_001, 2), "group"), ((10, 101), "group")]
)
def test_tables_past_the_limit_are_refused(shape, penalty):
    with pytest.raises(fr.DataError, match="takes up to"):
        fr.lasso_path(np.ones(shape), np.arange(shape[0]), penalty)


def test_data_without_variation_is_refused(farms):
    X, y = farms
    with pytest.raises(fr.DataError, match="same milk"):
        fr.lasso_path(X, y * 0 + 0.1)
    with pytest.raises(fr.DataError, match="input that varies"):
        fr.lasso_path(X * 0, y)


def test_charts_draw_and_names_stay_text(farms, default):
    assert list(default.charts()) == ["Path", "Cross-validation", "Efficiency"]
    for draw in default.charts().values():
        draw().savefig(io.BytesIO(), dpi=30)
    X, y = farms
    odd = fr.lasso_path(X.rename(columns={"land": r"$\oops$", "feed": "_feed"}), y, lambdas=1.0)
    figure = odd.plot()
    figure.savefig(io.BytesIO(), dpi=30)
    assert len(figure.legends[0].get_texts()) == 5


def test_cross_validation_keeps_the_relevant_inputs_where_sizes_differ():
    kept = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        X = pd.DataFrame(
            rng.lognormal(rng.normal(0, 1.5, (30, 1)), 0.25, (30, 4)), columns=[*"abcd"]
        )
        y = (X[[*"abc"]] ** [0.45, 0.3, 0.2]).prod(axis=1) * np.exp(-abs(rng.normal(0, 0.3, 30)))
        kept.append(len({*fr.lasso_path(X, y, n_lambdas=12).selected} & {*"abc"}))
    assert min(kept) >= 2
    assert sum(kept) >= 16
