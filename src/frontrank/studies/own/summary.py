"""The summary of a user's study that has none of its own: every number that its rows hold."""

import pyarrow as pa

from frontrank.core.errors import DataError
from frontrank.studies.framework.charts import Shown, effects_figure
from frontrank.studies.framework.frames import COMMON, schema_of
from frontrank.studies.framework.layout import beside_errors
from frontrank.studies.framework.measures import Measures, factors_of
from frontrank.studies.framework.summary import Summary

MOST_DRAWN = 4
NUMERIC = (pa.types.is_boolean, pa.types.is_integer, pa.types.is_floating)


def summarise(summary: Summary) -> None:
    fields = (field for field in schema_of(summary.parts) if field.name not in COMMON)
    names = [field.name for field in fields if any(is_so(field.type) for is_so in NUMERIC)]
    if not names:
        raise DataError("No replication returned a number.")
    worst = {n: v for n, v in summary.settings.get("on_failure", {}).items() if n in names}
    means, comparisons = Measures(names, worst, names).tables(summary)

    # Where nothing says what a failure counts as, a mean of the rest could flatter the method.
    has_failed = means.set_index(["scenario", "method"])["failures"] > 0
    for name in (name for name in names if name not in worst):
        means.loc[has_failed.to_numpy(), [name, f"{name}_standard_error"]] = None
    for side in ("method", "against"):
        is_unfair = comparisons.join(has_failed, on=["scenario", side])["failures"].astype(bool)
        is_unfair &= ~comparisons["measure"].isin([*worst])
        comparisons.loc[is_unfair, ["difference", "standard_error"]] = None

    cells = {name: beside_errors(means, name) for name in names}
    shown = means[["scenario", "method"]].assign(**cells, failures=means["failures"])
    summary.write_table("means", means, shown)
    summary.write_table("comparisons", comparisons)
    drawn = (Shown(name, name.replace("$", r"\$")) for name in names[:MOST_DRAWN])
    summary.write_figure("means", effects_figure(means, factors_of(summary), *drawn))
