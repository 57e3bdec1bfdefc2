import sys
from io import BytesIO

import numpy as np
import pandas as pd
import pytest

from frontrank import DataError, SetupError, load_example, select_forecast_features
from frontrank.forecast import resnet
from frontrank.forecast.series import as_series
from frontrank.studies.forecast import replication as study
from frontrank.studies.forecast import summary as forecast_summary
from frontrank.studies.forecast.series import DRIVERS, planted_series

SHAPE = {"periods": 213, "features": 8}
SPLIT = 149
QUICK = {"epochs": 15, "repetitions": 5}


def planted():
    return planted_series(rng=np.random.default_rng(1), **SHAPE)


def quickly(frame, **options):
    return select_forecast_features(frame, "target", **{"n_jobs": 1} | QUICK | options)


@pytest.fixture(scope="module")
def result():
    return select_forecast_features(planted(), "target", n_jobs=1)


@pytest.fixture(scope="module")
def quick():
    return quickly(planted())


def test_planted_drivers_lead_and_the_forecast_nears_the_noise(result):
    assert list(result.table.columns[:3]) == ["feature", "rank", "selected"]
    assert len(result.selected) == 4
    assert set(DRIVERS) < set(result.selected)
    table = result.table.set_index("feature")
    assert (table["stability"][list(DRIVERS)] > 0.9).all()
    assert table["importance"].filter(like="noise").sum() < 0.25
    errors = result.accuracy.set_index("method")["rmse"]
    assert errors["selected"] < 1.1 < errors["naive"]  # the noise alone gives 0.8
    assert result.repetitions.shape == (100, 8)


def test_errors_follow_from_the_forecasts(result):
    target = planted()["target"]
    forecast = result.forecast.set_index("time")
    np.testing.assert_array_equal(forecast["actual"], target[SPLIT:])
    np.testing.assert_array_equal(forecast["naive"], target.shift()[forecast.index])
    for row in result.accuracy.itertuples():
        misses = forecast[row.method] - forecast["actual"]
        assert row.rmse == pytest.approx(np.sqrt((misses**2).mean()))
        assert row.mape == pytest.approx(100 * (misses / forecast["actual"]).abs().mean())


def test_the_test_period_cannot_change_the_selection(quick):
    frame = planted()
    frame.iloc[SPLIT:] = np.random.default_rng(0).normal(0, 100, frame[SPLIT:].shape)
    frame.iloc[SPLIT + 5 :: 7, 1:] = np.nan
    frame.iloc[-1] = 0
    changed = quickly(frame)
    pd.testing.assert_frame_equal(changed.table, quick.table, check_exact=True)
    assert changed.accuracy["mape"].isna().all()
    assert "MAPE undefined" in str(changed)


def test_a_feature_that_is_left_out_cannot_change_the_forecast(quick):
    frame = planted()
    frame.loc[frame.index[SPLIT:], quick.table["feature"].iloc[-1]] += 50
    forecast = quickly(frame).forecast
    np.testing.assert_array_equal(forecast["selected"], quick.forecast["selected"])
    assert not np.allclose(forecast["all"], quick.forecast["all"])


def test_order_and_threads_change_nothing_but_the_seed_does(quick):
    reordered = quickly(planted().iloc[::-1, ::-1], n_jobs=2)
    pd.testing.assert_frame_equal(reordered.table, quick.table, check_exact=True)
    pd.testing.assert_frame_equal(reordered.forecast, quick.forecast, check_exact=True)
    assert not quickly(planted(), random_state=1).table.equals(quick.table)


def test_copies_share_a_rank_and_constants_come_last(quick):
    frame = planted().assign(same=1.0, empty=np.nan, echo=lambda each: 1.8 * each["driver1"] + 32)
    padded = quickly(frame)
    table = padded.table.set_index("feature")
    assert table["rank"]["echo"] == table["rank"]["driver1"]
    assert list(table.index[-2:]) == ["empty", "same"]
    assert padded.selected == quick.selected
    assert "echo is driver1 in other units" in str(padded)


def test_only_img2vec_needs_a_download(monkeypatch):
    monkeypatch.setattr(resnet, "_download", lambda: pytest.fail("nothing may be downloaded"))
    compared = quickly(planted(), compare=["dtw", "image-mse", "pearson"], keep=3)
    sizes = compared.accuracy.set_index("method")["features"].to_dict()
    assert sizes == {"selected": 3, "all": 8, "pearson": 3, "image-mse": 3, "dtw": 3, "naive": 1}


def test_charts_draw_awkward_names_as_text():
    awkward = quickly(planted().rename(columns={"driver1": r"$\broken{$"}))
    figures = [draw() for draw in awkward.charts().values()]
    for figure in figures:
        figure.savefig(BytesIO())
    assert [len(figure.axes[0].get_yticklabels()) for figure in figures[:2]] == [8, 8]
    np.testing.assert_array_equal(
        figures[2].axes[0].lines[0].get_ydata(), awkward.forecast["actual"]
    )


def test_without_the_extra_the_message_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    with pytest.raises(SetupError, match=r'xgboost.*pip install "\.\[forecast\]"'):
        quickly(planted())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": ["drivr1"]}, "no column 'drivr1'. Did you mean 'driver1'"),
        ({"features": ["target"]}, "from 2 to 500 series"),
        ({"time": "target"}, "both the target and the time"),
        ({"window": 0}, "window must be a whole number"),
        ({"window": 140}, "at least 16 are needed"),
        ({"horizon": 70}, "no values in the test period"),
        ({"train_share": 70}, "between 0 and 1"),
        ({"keep": 9}, "from 1 to 8"),
        ({"repetitions": 10**9}, "from 1 to 2,000"),
        ({"difference": True}, "Choose from: auto"),
        ({"frequency": "monthly"}, "Did you mean 'month'"),
        ({"date_order": "us"}, "Choose from: dmy"),
        ({"compare": "person"}, "Did you mean 'pearson'"),
        ({"random_state": -1}, "seed"),
    ],
)
def test_bad_settings_are_refused(options, message):
    with pytest.raises(DataError, match=message):
        quickly(planted(), **options)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda frame: frame[:20], "too short"),
        (lambda frame: frame.assign(target=3.0), "constant"),
        (lambda frame: frame.assign(target=np.nan), "has no values"),
        (lambda frame: frame.assign(city="Busan"), "'city' holds text"),
        (lambda frame: frame.assign(noise1=["n/a", *range(212)]), "'noise1'.*'n/a' in row 1990"),
        (lambda frame: frame.assign(noise1=[np.inf, *range(212)]), "'noise1'.*infinite"),
        (lambda frame: pd.concat([frame, frame]), "same week"),
        (lambda frame: pd.concat([frame] * 500), "limit is 100,000"),
    ],
)
def test_bad_tables_are_refused(spoil, message):
    with pytest.raises(DataError, match=message):
        quickly(spoil(planted()))


@pytest.mark.parametrize(
    ("name", "target", "unit", "shape"),
    [
        ("us_macro_quarterly", "unemp", "quarter", (203, 12)),
        ("us_employment_monthly", "nonfarm", "month", (120, 23)),
        ("seattle_weather_weekly", "temp_max", "week", (208, 4)),
    ],
)
def test_the_bundled_series_are_regular(name, target, unit, shape):
    series = as_series(load_example(name), target)
    assert (series.unit, series.values.dropna().shape) == (unit, shape)


def test_the_study_compares_each_seed_with_its_own_baseline():
    settings = {"series": SHAPE, "options": QUICK | {"compare": ["pearson"]}}
    runs = pd.DataFrame(
        {"case": "small", "replication": seed, **row}
        for seed in (1, 2)
        for row in study.replicate(settings, seed)
    )
    errors = forecast_summary.error_table(runs).set_index("selection")
    by_seed = runs.pivot_table("rmse", "replication", "selection")
    expected = by_seed.div(by_seed["all"], axis=0).mean()
    pd.testing.assert_series_equal(errors["relative_rmse"], expected, check_names=False)
    found = forecast_summary.driver_table(runs).set_index("selection")["drivers_kept"]
    assert list(found.index) == ["pearson", "selected"]
    assert found["selected"] > found["pearson"]
