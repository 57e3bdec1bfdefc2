import numpy as np
import pandas as pd
import pytest

import frontrank as fr
from tests.inference.support import farms, trials
from tests.units import oracle


@pytest.mark.parametrize("orientation", ["input", "output"])
def test_the_statistics_follow_from_the_four_kinds_of_score(orientation):
    X, Y = oracle.uniform_table(15, 2, 2)
    *strict, free = (
        np.abs(np.log(oracle.scores(X, Y, rts, orientation))).round(12)
        for rts in ("crs", "drs", "irs", "vrs")
    )
    table = fr.returns_test(X, Y, orientation=orientation, bootstrap=40).table
    expected = [np.sqrt(np.abs(1 - free[each > 0] / each[each > 0])).mean() for each in strict]
    np.testing.assert_allclose(table["statistic"], expected, atol=1e-5)


@pytest.mark.parametrize(
    "design", [{}, {"orientation": "input", "errors_in": "output"}, {"setup": {"periods": 3}}]
)
def test_constant_returns_are_seldom_rejected(design):
    found = trials("returns", 10, weights=[0.6, 0.4], **design)
    assert found["rejected"].sum() <= 2


def test_it_says_which_units_are_held_back():
    X, y, _ = farms(80, returns=0.7)
    falling = fr.returns_test(X, y, bootstrap=200)
    assert list(falling.table["p_value"] < 0.05) == [True, False, True]
    assert falling.findings[1].startswith("Large units")
    assert 'rts="drs"' in falling.findings[2]
    X, y, _ = farms(80, returns=1.0)
    rising = fr.returns_test(X + 8, y, bootstrap=200)
    assert list(rising.table["p_value"] < 0.05) == [True, True, False]
    assert 'rts="irs"' in rising.findings[2]
    assert (
        fr.returns_test(X, y, bootstrap=200).findings[0].startswith("The table does not rule out")
    )
    assert all(chart().axes for chart in rising.charts().values())


def test_mildly_rising_returns_refute_constant_ones():
    assert trials("returns", 6, n=100, weights=[0.65, 0.5], size_spread=0.5)["rejected"].sum() >= 5


def test_the_order_of_rows_and_the_threads_change_nothing():
    X, y, _ = farms(40)
    first = fr.returns_test(X, y, bootstrap=80, n_jobs=1)
    second = fr.returns_test(X[::-1], y[::-1], bootstrap=80, n_jobs=2)
    pd.testing.assert_frame_equal(first.table, second.table)


def test_negative_inputs_are_refused():
    X, y, _ = farms(20)
    with pytest.raises(fr.DataError, match="negative values"):
        fr.returns_test(X - 30, y, orientation="output")
