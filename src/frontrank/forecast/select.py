"""`select_forecast_features`: prepare the series, rank them, and test the choice."""

from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.errors import SetupError, require_count
from frontrank.core.messages import listing
from frontrank.core.parallel import thread_count
from frontrank.core.seeds import generator
from frontrank.core.signatures import with_any_options
from frontrank.forecast import result as wording
from frontrank.forecast.options import COMPARATORS, ForecastOptions
from frontrank.forecast.ranking import leading, rank_features
from frontrank.forecast.result import ForecastSelection, mape, rmse
from frontrank.forecast.series import Series, as_series
from frontrank.forecast.windows import Prepared, prepare, usual_window
from frontrank.output.document import Table

EXTRA = ("xgboost", "dtaidistance", "huggingface_hub", "safetensors")


@with_any_options(ForecastOptions)
def select_forecast_features(frame: Any, *, options: ForecastOptions) -> ForecastSelection:
    """Rank the columns of a table by how much their past helps to forecast one of them.

    Parameters
    ----------
    frame : DataFrame
        One row a period.

    Returns
    -------
    ForecastSelection
        `table` has feature, rank and selected; `accuracy` has the errors in the test period.

    Examples
    --------
    >>> weather = fr.load_example("seattle_weather_weekly")
    >>> chosen = fr.select_forecast_features(weather, "temp_max", keep=2, repetitions=3, epochs=5)
    >>> len(chosen.selected)
    2
    """
    _require_extra()
    wanted = options.comparators or (COMPARATORS if options.compare is True else options.compare)
    comparators = [name for name in COMPARATORS if name in (wanted or ())]
    window, horizon, train_share = options.window, options.horizon, options.train_share
    rng, n_jobs = generator(options.random_state), thread_count(options.n_jobs)

    columns = options.target, options.time, options.features
    series = as_series(frame, *columns, options.date_order, options.frequency)
    if window is None:
        window = usual_window(series, horizon, train_share)
    prepared = prepare(series, window, horizon, train_share, options.difference)
    half = max(len(prepared.names) // 2, 1)
    keep = require_count("keep", options.keep or half, most=series.values.shape[1])

    # numba and XGBoost take a second to load, which a mistake in the table should not wait for.
    from frontrank.forecast.models import Models

    rivals = {}
    if comparators:
        from frontrank.forecast.comparators import comparator_ranks

        rivals = comparator_ranks(prepared.training, comparators, options.resnet, n_jobs)
    models = Models(prepared.training, options.epochs, rng, n_jobs)
    importances = models.importances(options.repetitions)
    ranked = rank_features(importances, keep)
    subsets = {"selected": ranked["selected"].to_numpy(), "all": np.ones(len(ranked), bool)}
    subsets |= {name: leading(ranks, keep) for name, ranks in rivals.items()}
    holdout = prepared.holdout
    forecasts = {name: models.forecast(used, holdout) for name, used in subsets.items()}
    forecasts["naive"] = holdout.naive

    table = _with_unmodelled(ranked, series, prepared)
    accuracy = pd.DataFrame(
        {
            "method": name,
            "features": int(subsets[name].sum()) if name in subsets else 1,
            "rmse": rmse(holdout.actual, forecast),
            "mape": mape(holdout.actual, forecast),
        }
        for name, forecast in forecasts.items()
    )
    times = series.times[holdout.periods].reset_index(drop=True)
    preparation = wording.preparation_table(series, prepared)
    periods = pd.DataFrame({"time": times, "actual": holdout.actual, **forecasts})
    tables = [
        Table("Accuracy", accuracy, "Each forecast's errors in the test period."),
        Table("Forecast", periods, "The test period, with each method's forecast."),
        Table("Preparation", preparation, "How each series entered the models."),
    ]
    if rivals:
        side_by_side = pd.DataFrame({"feature": prepared.names, "rank": ranked["rank"], **rivals})
        side_by_side = side_by_side.sort_values("rank", ignore_index=True)
        tables.append(Table("Ranks by comparator", side_by_side))
    tested = f"{len(times):,} {series.unit}s"
    return ForecastSelection(
        title=f"Features for forecasting {series.target}",
        table=table,
        findings=[
            *wording.selection_findings(table, series.target),
            *wording.accuracy_findings(accuracy, tested),
            *series.findings,
            *wording.preparation_findings(preparation, prepared, series.unit),
        ],
        tables=tables,
        settings={
            "target": series.target,
            "frequency": series.unit,
            "window": window,
            "horizon": horizon,
            "train_share": train_share,
            "difference": options.difference,
            "keep": keep,
            "repetitions": options.repetitions,
            "epochs": options.epochs,
            "seed": options.random_state,
        },
        citations=[wording.CITATION],
        target=series.target,
        series=series,
        repetitions=pd.DataFrame(importances.trees, columns=prepared.names),
    )


def _require_extra() -> None:
    if missing := [name for name in EXTRA if find_spec(name) is None]:
        raise SetupError(
            f"Selecting features for a forecast needs {listing(missing)}. In a clone of frontrank, "
            'run: pip install ".[forecast]"'
        )


def _with_unmodelled(ranked: pd.DataFrame, series: Series, prepared: Prepared) -> pd.DataFrame:
    """Copies take their original's row and constant series come last; neither is selected."""
    names = series.values.columns
    last = len(ranked) + 1
    parts = ranked.columns[ranked.columns.get_loc("rank_sum") + 1 :]
    idle = dict.fromkeys(ranked.columns, last) | {"rank_sum": len(parts) * last, "importance": 0.0}
    rows = dict(zip(prepared.names, ranked.to_dict("records"), strict=True))
    table = pd.DataFrame([rows.get(prepared.copies.get(name, name), idle) for name in names])
    modelled = names.isin(prepared.names)
    table["selected"] = table["selected"].astype(bool) & modelled
    table["stability"] = table["stability"].where(modelled, 0.0)
    table.insert(0, "feature", names)
    return table.sort_values(
        ["rank", "selected", "feature"], ascending=[True, False, True], ignore_index=True
    )
