"""One replication of the forecast study: a selection, its rivals and their test errors."""

from typing import Any

import numpy as np

from frontrank.data.bundled import load_example
from frontrank.forecast.select import select_forecast_features
from frontrank.studies.forecast.series import DRIVERS, TARGET, planted_series


def warm_up(settings: dict[str, Any]) -> None:
    frame = planted_series(40, 5, np.random.default_rng(0))
    select_forecast_features(frame, TARGET, repetitions=1, epochs=1, n_jobs=1)


def replicate(settings: dict[str, Any], seed: int) -> list[dict[str, Any]]:
    """One row a forecast. A simulated series is new under each seed; a public one is not."""
    rng = np.random.default_rng(seed)
    series = settings["series"]
    simulated = "example" not in series
    frame = planted_series(rng=rng, **series) if simulated else load_example(series["example"])
    result = select_forecast_features(
        frame, series.get("target", TARGET), random_state=rng, n_jobs=1, **settings["options"]
    )
    own_ranks = result.table[["feature", "rank"]]
    rankings = result.details.get("Ranks by comparator", own_ranks).set_index("feature")
    rankings = rankings.rename(columns={"rank": "selected"})
    rows = []
    for errors in result.accuracy.to_dict("records"):
        row = {"selection": errors.pop("method"), **errors}
        row["drivers_lead"] = row["drivers_kept"] = np.nan
        if simulated and row["selection"] in rankings:
            ranks = rankings[row["selection"]].drop(TARGET)
            is_driver = ranks.index.isin(DRIVERS)
            row["drivers_lead"] = float(ranks[is_driver].max() < ranks[~is_driver].min())
            row["drivers_kept"] = float((ranks[is_driver] <= result.settings["keep"]).mean())
        rows.append(row)
    return rows
