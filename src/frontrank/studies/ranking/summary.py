"""The ranking study's Tables 3 and 4 and its accuracy, beside the published figures."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from frontrank.studies.framework.charts import Shown, cells_figure, effects_figure
from frontrank.studies.framework.layout import effects, pairs_of_methods, shown_effects
from frontrank.studies.framework.measures import Measures, factors_of, with_factors
from frontrank.studies.framework.summary import Summary
from frontrank.studies.framework.task import DESIGN
from frontrank.studies.ranking import published as paper
from frontrank.studies.ranking.charts import accuracy_figure, position_figure, timing_figure
from frontrank.studies.ranking.layout import (
    shown_accuracy,
    shown_positions,
    shown_timing,
    tie_aware,
)
from frontrank.studies.ranking.shares import place_shares, standard_error

PLACE = ["case", "method", "input", "position"]
TRUTH = ["true_rank", "true_position"]
MEASURES = Measures(
    ["correct", "correct_with_ties", "method_seconds", "n"],
    worst={"correct": 0.0, "correct_with_ties": 0.0},
    compared=["correct_with_ties"],
)
ACCURACY = Shown("accuracy", "Inputs in their true position", is_share=True)


class Tables(NamedTuple):
    positions: pd.DataFrame
    accuracy: pd.DataFrame
    timing: pd.DataFrame
    comparisons: pd.DataFrame


def summarise(summary: Summary) -> None:
    positions, accuracy, timing, comparisons = tables(summary)
    summary.write_table("accuracy", accuracy, shown_accuracy(accuracy))
    summary.write_table("positions", positions, shown_positions(positions))
    summary.write_table("timing", timing, shown_timing(timing))
    pairs = pairs_of_methods(comparisons, "accuracy less that of the column, points", ".1f", 100)
    summary.write_table("comparisons", comparisons, pairs)

    factors = factors_of(summary)
    fair = tie_aware(accuracy)
    is_papers = all(paper.number_in_paper(t.case, t.settings["scenario"]) for t in summary.tasks)
    summary.write_figure(
        "accuracy",
        accuracy_figure(accuracy) if is_papers else effects_figure(fair, factors, ACCURACY),
    )
    summary.write_figure("positions", position_figure(_hits(positions, summary), factors[DESIGN]))
    summary.write_figure("timing", timing_figure(timing))
    if "cells" in summary.figures:
        table = effects(fair, factors, ["accuracy"])
        shown = shown_effects(table, "accuracy", "accuracy, %", ".1f", 100)
        summary.write_table("effects", table, shown)
        summary.write_figure("cells", cells_figure(fair, factors, ACCURACY))


def tables(summary: Summary) -> Tables:
    batches, counted = zip(
        *summary.reduce(_of_batch, [*PLACE, *TRUTH, *MEASURES.names]), strict=True
    )
    means, comparisons = MEASURES.tables(summary, batches)
    scenarios = {task.case: task.settings["scenario"] for task in summary.tasks}
    numbers = {case: paper.number_in_paper(case, each) for case, each in scenarios.items()}
    positions = _positions(pd.concat(counted), summary, numbers)

    tasks = [*zip(means["scenario"], means["method"], strict=True)]
    published = positions[positions["is_true"]].groupby(["scenario", "method"])["published"].mean()
    # The paper counts equally important inputs as right in one order only.
    is_papers = means["scenario"].map(numbers).notna()
    fair, fair_error = means["correct_with_ties"], means["correct_with_ties_standard_error"]
    accuracy = means[["scenario", "method"]].assign(
        accuracy=means["correct"].where(is_papers, fair),
        standard_error=means["correct_standard_error"].where(is_papers, fair_error),
        published=[published.get(task, np.nan) for task in tasks],
        tie_aware_accuracy=fair,
        tie_aware_standard_error=fair_error,
        replications=means["replications"],
        failures=means["failures"],
    )
    # A generator's tables tell their own size.
    units = means["scenario"].map({case: each.get("n", np.nan) for case, each in scenarios.items()})
    timing = means[["scenario", "method"]].assign(
        n=units.fillna(means.groupby("scenario")["n"].transform("max").round()).convert_dtypes(),
        mean_seconds=means["method_seconds"],
        published_seconds=[paper.SECONDS.get((numbers[c] or 0, m), np.nan) for c, m in tasks],
        standard_error=means["method_seconds_standard_error"],
        replications=means["replications"],
        failures=means["failures"],
    )
    timing = with_factors(timing, summary).drop(columns="n_level", errors="ignore")
    positions, accuracy = (with_factors(table, summary) for table in (positions, accuracy))
    return Tables(positions, accuracy, timing, comparisons.drop(columns="measure"))


def _of_batch(rows: pd.DataFrame) -> tuple[Any, pd.Series]:
    return MEASURES.of_batch(rows), rows.groupby([*PLACE, *TRUTH], sort=False).size()


def _positions(counts: pd.Series, summary: Summary, numbers: dict[str, int | None]) -> pd.DataFrame:
    shares = place_shares(counts.groupby(PLACE).sum(), summary.tasks)
    # A generator's truth may change between replications; then the most frequent one is marked.
    by_truth = counts.groupby(["case", "input", *TRUTH]).sum().sort_values(kind="stable")
    truth = {(case, name): (rank, stated) for case, name, rank, stated in by_truth.index}
    equals = Counter((case, rank) for (case, _), (rank, _) in truth.items())

    def is_true(case: str, name: str, position: int) -> bool:
        rank, stated = truth[case, name]
        return position == stated if numbers[case] else 0 <= position - rank < equals[case, rank]

    printed, places = paper.position_shares(), [*shares[PLACE].itertuples(index=False)]
    return shares.rename(columns={"case": "scenario"}).assign(
        published=np.array([printed.get((numbers[c] or 0, *rest), np.nan) for c, *rest in places]),
        is_true=np.array([is_true(case, name, at) for case, _, name, at in places], bool),
    )


def _hits(positions: pd.DataFrame, summary: Summary) -> pd.DataFrame:
    """How often each input takes a true position, from the most important input down."""
    groups = positions[positions["is_true"]].groupby(["scenario", "method", "input"], sort=False)
    hits = groups.agg({"share": "sum", "published": "first", "position": "min"}).reset_index()
    return hits.assign(
        position=hits.groupby(["scenario", "method"])["position"].rank(method="first"),
        standard_error=standard_error(hits["share"].clip(0, 1), summary.tasks[0].replications),
    )
