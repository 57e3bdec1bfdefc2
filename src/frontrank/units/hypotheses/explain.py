"""`explain`: do the units' circumstances, or their groups, go with their efficiency?"""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.core.messages import Caution, listing, phrase
from frontrank.core.seeds import generator
from frontrank.core.signatures import with_options
from frontrank.data.checking import dataset_for
from frontrank.output.document import Chart, Table
from frontrank.units.addition import Addition
from frontrank.units.findings import group_name
from frontrank.units.groups import CITATION as METAFRONTIER
from frontrank.units.groups import against_all_groups
from frontrank.units.hypotheses import second_stage
from frontrank.units.hypotheses.methodology import explain_method
from frontrank.units.hypotheses.options import ExplainOptions
from frontrank.units.hypotheses.terms import ALL_GROUPS, INTERCEPT, SIGMA, Terms
from frontrank.units.hypotheses.tested import Start, Tested, stated
from frontrank.units.inference.calibration import WORLDS
from frontrank.units.inference.rescoring import Batch, in_batches, require_inside
from frontrank.units.inference.simulation import Frontiers, Simulation
from frontrank.units.model import check_groups
from frontrank.units.options import ScoringOptions
from frontrank.units.scoring import score

ASSUMPTIONS = (
    "This shows association, not cause. It assumes that the data has no noise, that all units "
    "share one frontier whatever their circumstances, and that size and mix do not themselves "
    "affect inefficiency."
)
UNBOUNDED = Caution(
    "Inefficiency tails off more slowly than a truncated normal law can, so the table does not "
    "settle the size of the estimates. Read their signs, the p-values and the column effect."
)
AS_PUBLISHED = Caution(
    phrase(
        "As published, the procedure leaves DEA's own errors out of its intervals, and can find "
        "effects where there are none. {interval='calibrated'} allows for them."
    )
)


@with_options(ExplainOptions)
def explain(X: Any, y: Any = None, *, options: ExplainOptions) -> Tested:
    """Regress inefficiency on context columns or groups, in Simar and Wilson's truncated model.

    What is explained is the distance from the frontier, φ or 1/θ, which is at least 1. So in both
    orientations a positive estimate means less efficient.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row a unit; or a `Dataset` alone.

    Returns
    -------
    Tested
        `table` has term, estimate, lower, upper, p_value and effect, the mean change in the
        distance for 1 more of the term. `details` has "scores", "plain_regression" and "groups".

    Examples
    --------
    >>> states = fr.load_example()
    >>> X, y = states[["employment", "private_capital"]], states["gross_product"]
    >>> roads = (states["highways"] / states["employment"]).rename("roads")
    >>> fr.explain(X, y, context=roads, bootstrap=200).table["term"].tolist()
    ['roads', '(intercept)', '(sigma)']
    """
    given = dataset_for(options, X, y)
    start = Start.of(given, options)
    data, frontiers, rng = start.data, start.frontiers, generator(options.random_state)
    terms, observed = Terms.of(data, options.bootstrap), frontiers.observed()
    if data.groups is not None:
        check_groups(data, None)
    require_inside(observed)
    terms.require_distinct(np.isfinite(observed), "the units with a score")
    problem = second_stage.Problem(
        frontiers, terms.design, observed, options.bootstrap, rng, options.n_jobs
    )
    is_published, inside = options.interval == "simar-wilson", problem.usable & (observed > 0)
    simulation = None
    if not is_published or data.groups is not None:
        simulation = Simulation(frontiers, terms.design, rng, options.n_jobs)
    if is_published or simulation is None:
        terms.require_distinct(inside, "the units inside the frontier")
        found = second_stage.as_published(problem)
    else:
        found = second_stage.calibrated(problem, simulation)

    table = terms.table(found, options.confidence)
    power = 1 if options.orientation == "output" else -1
    scores = start.scored.table.assign(
        corrected=np.exp(power * start.in_users_order(found.corrected))
    )
    tables = [Table("scores", scores, "Each unit's score, also without the sample's flattery.")]
    if not terms.first_redundant(inside):
        tables.append(_plain_regression(problem, terms))
    gaps = Addition() if simulation is None else _gaps(start, simulation, options, rng)
    if (marks := len(terms.groups) - 1) > 1:
        joint = second_stage.joint_p_value(found.pivots[:, :marks])
        first = {"term": [ALL_GROUPS], "p_value": joint}
        table = pd.concat([pd.DataFrame(first), table], ignore_index=True)[table.columns]
    distance = float(np.exp(found.corrected[problem.usable]).mean())
    findings = [*start.notes, *_findings(table, terms, distance, options), *gaps.findings]
    if (is_unusable := frontiers.is_scored & ~problem.usable).any():
        findings.append(
            Caution(f"Left out, with no usable score: {data.describe_rows(is_unusable)}.")
        )
    findings += [ASSUMPTIONS, *[UNBOUNDED] * found.is_bounded, *[AS_PUBLISHED] * is_published]
    return Tested(
        title=f"What goes with inefficiency, by {start.scored.scores.model.describe(data)}",
        table=table,
        findings=findings,
        tables=[*gaps.tables, *tables],
        settings=start.settings(options) | {"interval": options.interval},
        citations=[*start.scored.citations, second_stage.CITATION, *gaps.citations],
        data=given,
        model=start.scored.scores.model,
        account=explain_method,
        draw=partial(_charts, start, terms, found, distance, options.confidence),
    ).noting(given.notes)


def _plain_regression(problem: second_stage.Problem, terms: Terms) -> Table:
    model, fit, _ = second_stage.plain_fit(problem)
    estimates = terms.in_own_units(model.coefficients(fit)[0])
    rows = pd.DataFrame({"term": [*terms.names, INTERCEPT, SIGMA], "estimate": estimates})
    caption = "The truncated regression on the uncorrected distances of the inefficient units."
    return Table("plain_regression", rows, caption, technical=True)


def _gaps(
    start: Start, simulation: Simulation, options: ExplainOptions, rng: np.random.Generator
) -> Addition:
    """Each group's frontier beside that of all, and how far it would lag if all were alike."""
    data = start.data
    if data.groups is None:
        return Addition()
    own = score(data, start.scored.scores.model.within_groups(data), n_jobs=options.n_jobs)
    table = pd.DataFrame({"score": own.values, "status": own.statuses()})
    (groups,) = against_all_groups(data, own, table, ScoringOptions.within(options)).tables
    apart = Frontiers(own)

    def gaps(batch: Batch) -> Floats:
        tables = simulation.drawn(batch)
        with np.errstate(invalid="ignore"):
            return np.exp(apart.depths(tables) - start.frontiers.depths(tables))

    drawn = np.vstack(in_batches(gaps, 4 * WORLDS, len(data), rng, options.n_jobs, WORLDS))
    by_chance = pd.DataFrame(drawn).mean().groupby(data.groups, observed=True).mean()
    rows = groups.rows.copy()
    rows.insert(rows.columns.get_loc("mean_gap") + 1, "gap_by_chance", by_chance.to_numpy())
    listed = listing(
        f"{row.mean_gap:.2f} for {group_name(row.group)} ({row.gap_by_chance:.2f})"
        for row in rows.sort_values("mean_gap", ascending=False).itertuples()
    )
    finding = (
        "A group's own frontier reaches this share of the frontier of all, with in brackets what "
        f"it would reach if the groups were alike: {listed}."
    )
    return Addition(
        findings=[finding], tables=[groups._replace(rows=rows)], citations=[METAFRONTIER]
    )


def _findings(
    table: pd.DataFrame, terms: Terms, distance: float, options: ExplainOptions
) -> Iterator[str]:
    level, marks = 1 - options.confidence, max(len(terms.groups) - 1, 0)
    rows = table.iloc[-len(terms.names) - 2 : -2].reset_index()
    is_clear = rows["p_value"].to_numpy() <= level + 1e-12
    if terms.groups:
        differ = (p := table["p_value"].iloc[0]) <= level + 1e-12
        verdict = "The groups differ" if differ else "Nothing shows that the groups differ"
        yield f"{verdict} in efficiency{', given the context' * (marks < len(rows))} ({stated(p)})."
        is_clear = is_clear & (differ | (np.arange(len(rows)) >= marks))
    for place in np.flatnonzero(is_clear):
        name, step = terms.names[place], 1.0
        if place < marks:
            who = f"Units in {group_name(terms.groups[place + 1])} are"
            others = f" than those in {group_name(terms.groups[0])}"
        elif terms.is_binary[place]:
            who, others = f"Units with {name} are", ""
        else:
            step = float(f"{terms.values[:, place].std():.1g}")
            who, others = f"Units with more {name} are", ""
        share = rows["effect"][place] * step / distance
        more = "more" if (share > 0) == (options.orientation == "input") else "less"
        verb = "use" if options.orientation == "input" else "make"
        each = "" if terms.is_binary[place] else f"for each {step:,.12g} more, "
        yield (
            f"{who} {'less' if share > 0 else 'more'} efficient{others} "
            f"({stated(rows['p_value'][place])}): {each}they {verb} about {abs(share):.1%} {more} "
            f"{options.orientation}."
        )
    if unclear := [terms.names[place] for place in range(marks, len(rows)) if not is_clear[place]]:
        yield f"No clear link with efficiency: {listing(unclear)}."
    if (tested := len(rows) - marks) >= 5:
        yield f"Of {tested} terms without any effect, about {tested * level:.1g} would look clear."


def _charts(
    start: Start, terms: Terms, found: second_stage.Estimates, distance: float, confidence: float
) -> list[Chart]:
    from frontrank.units.hypotheses import charts

    efficiency, data = np.exp(-found.corrected), start.data
    steps = np.where(terms.is_binary, 1 / terms.values.std(axis=0), 1.0) / distance
    draw = partial(charts.effects, terms.names, found.effect_draws * steps, confidence)
    caption = "For one standard deviation more of a term, or for yes in place of no."
    drawn = [Chart("Effects", draw, caption)]
    if data.groups is not None:
        caption = "Against the frontier of all. The box holds the middle half of the units."
        drawn.append(
            Chart("Scores by group", partial(charts.by_group, efficiency, data.groups), caption)
        )
    if data.context:
        caption = "Each column on its own. The line joins the means of units with similar values."
        drawn.append(
            Chart(
                "Scores by context", partial(charts.by_context, efficiency, data.context), caption
            )
        )
    return drawn
