"""The families study's tables: misplaced inputs, and how the verdicts and intervals hold."""

import pandas as pd

from frontrank.studies.families import SET
from frontrank.studies.framework.charts import Shown, effects_figure
from frontrank.studies.framework.layout import over_scenarios, pairs_of_methods
from frontrank.studies.framework.measures import Measures, factors_of
from frontrank.studies.framework.summary import Summary

# Each measure, with what a failed replication counts as.
WORST = {"misplaced": 1.0, "false_positives": 1.0, "proxy_false_positives": 1.0, "power": 0.0}
WORST |= {"coverage": 0.0, "elasticity_coverage": 0.0, "returns_coverage": 0.0}
WORST |= {"weighty_dropped": 1.0, "idle_dropped": 0.0}
MEASURES = [*WORST]
OVERALL, SHARED = "all families", "all that every method ran on"
MISPLACED = Shown("misplaced", "Inputs out of their true position", is_share=True)


def summarise(summary: Summary) -> None:
    means, comparisons = Measures(MEASURES, WORST, ["misplaced"]).tables(summary)
    # A set has a row of its own for each level of what its families vary.
    of_sets = (
        "all "
        + means[SET].astype("string")
        + means["scenario"].str.replace(r"^[^+]*", "", regex=True)
    )
    # Methods can be compared only on the families that all of them ran on.
    is_shared = means.groupby("scenario")["method"].transform("size") == means["method"].nunique()
    shared = is_shared.map({True: OVERALL if is_shared.all() else SHARED})
    overall = [
        over_scenarios(means.assign(scenario=names), ["scenario", "method"], MEASURES)
        for names in (of_sets, shared)
    ]
    table = pd.concat([means, *overall], ignore_index=True).rename(columns={"scenario": "family"})

    verdicts = [name for each in MEASURES[1:] for name in (each, f"{each}_standard_error")]
    summary.write_table(
        "misplaced", table.drop(columns=verdicts), _percentages(table, MEASURES[:1])
    )
    tested = table[table["power"].notna()].drop(columns=["misplaced", "misplaced_standard_error"])
    summary.write_table("verdicts", tested, _percentages(tested, MEASURES[1:]))
    pairs = pairs_of_methods(comparisons, "misplaced less that of the column, points", ".1f", 100)
    summary.write_table("comparisons", comparisons.drop(columns="measure"), pairs)
    summary.write_figure("misplaced", effects_figure(means, factors_of(summary), MISPLACED))


def _percentages(table: pd.DataFrame, measures: list[str]) -> pd.DataFrame:
    """One row a family, and one column for each method and measure that it gives."""
    columns = {}
    for method, rows in table.set_index("family").groupby("method", sort=False):
        for measure in measures:
            if rows[measure].notna().any():
                heading = f"{method}: {measure.replace('_', ' ')}" if measures[1:] else method
                columns[heading] = rows[measure].map("{:.1%}".format, na_action="ignore")
    return pd.DataFrame(columns).reset_index()
