"""One mistyped output must not decide the LASSO's path."""

import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from frontrank.core.messages import Caution
from frontrank.data.dataset import Dataset
from frontrank.variables.lasso.strays import is_stray


def mistyped(milk, factor, units=("farm 7",)):
    return milk.where(~milk.index.isin(units), factor * milk)


def cautions(result):
    return " ".join(each for each in result.findings if isinstance(each, Caution))


def sized(seed, n):
    rng = np.random.default_rng(seed)
    x = np.exp(rng.normal(0, 1, (n, 1)) + rng.normal(0, 0.4, (n, 6)))
    errors = rng.normal(0, 0.1, n) - np.abs(rng.normal(0, 0.2, n))
    return x, (x[:, :3] ** [0.3, 0.25, 0.2]).prod(axis=1) * np.exp(errors)


def strays(x, y):
    return np.flatnonzero(is_stray(Dataset.of_arrays(x, y[:, None]))).tolist()


@pytest.mark.parametrize(("factor", "units"), [(3, ["farm 7"]), (10, ["farm 7", "farm 30"])])
def test_the_result_is_that_of_the_table_without_the_slips(farms, factor, units):
    X, milk = farms[0], mistyped(farms[1], factor, units)
    result = fr.lasso_path(X, milk, n_lambdas=8)
    without = fr.lasso_path(X.drop(units), milk.drop(units), n_lambdas=8)
    assert result.selected == ["land", "labour", "feed"]
    assert " and ".join(units) in cautions(result)
    assert not cautions(without)
    pd.testing.assert_frame_equal(result.table, without.table)
    for name in ("efficiency", "hyperplanes"):
        ours, theirs = (each.details[name].set_index("unit") for each in (result, without))
        assert ours.index.tolist() == X.index.tolist()
        pd.testing.assert_frame_equal(ours.drop(units)[theirs.columns], theirs)

    scores = result.efficiency.set_index("unit")
    assert scores.index[scores["set_aside"]].tolist() == units
    among_all = fr.efficiency(X, milk, rts="vrs", orientation="output").table.set_index("unit")
    assert scores["score_with_all_inputs"][units].tolist() == pytest.approx(
        among_all["score"][units].tolist()
    )
    planes = result.details["hyperplanes"].set_index("unit")
    for unit in units:
        heights = planes["intercept"] + planes["slope of " + X.columns] @ X.loc[unit].to_numpy()
        assert heights[unit] == pytest.approx(heights.min())
        assert heights[unit] == pytest.approx(farms[1][unit], rel=0.25)


def test_the_ranker_sets_a_slip_aside_and_the_published_model_does_not(farms):
    X, milk = farms[0], mistyped(farms[1], 10)
    ranking = fr.rank_inputs(X, milk, "lasso")
    assert ranking.table["input"][:3].tolist() == ["land", "labour", "feed"]
    assert "farm 7" in cautions(ranking)
    published = fr.lasso_path(X, milk, adaptive=False, k=3, n_lambdas=4)
    assert "farm 7" not in cautions(published)
    assert published.efficiency["score"].median() > 2


@pytest.mark.parametrize("n", [20, 200])
def test_only_a_slip_is_a_stray(n):
    for seed in range(20):
        x, y = sized(seed, n)
        assert strays(x, y) == []
        assert strays(x, y * np.where(np.arange(n) == 3, 10, 1)) == [3]
        growth = np.where(np.arange(n) == y.argmax(), 100, 1)
        assert strays(x * growth[:, None], y * growth) == []


def test_the_only_output_that_differs_stays():
    assert strays(sized(0, 30)[0], np.append(50.0, np.ones(29))) == []
