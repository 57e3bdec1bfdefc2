"""`efficiency`: check the data, score every unit, and gather what each step has to say."""

from dataclasses import replace
from typing import Any

import pandas as pd

from frontrank.core.errors import DataError
from frontrank.core.messages import Caution, phrase
from frontrank.core.parallel import run_steps, stages
from frontrank.core.seeds import generator
from frontrank.core.signatures import with_options
from frontrank.data.checking import dataset_for, reference_for
from frontrank.data.dataset import Dataset
from frontrank.units import findings
from frontrank.units.addition import Addition
from frontrank.units.groups import against_all_groups
from frontrank.units.influence import score_with_influence
from frontrank.units.model import Model
from frontrank.units.options import MEASURES, ScoringOptions
from frontrank.units.panels import by_period, panel_findings
from frontrank.units.peers import peer_links
from frontrank.units.result import Efficiency
from frontrank.units.scale import check_scale_efficiency, scale_efficiency
from frontrank.units.suspects import without_suspects
from frontrank.units.tables import target_tables, with_peers


@with_options(ScoringOptions)
def efficiency(X: Any, y: Any = None, *, options: ScoringOptions) -> Efficiency:
    """Score each unit against the best, and find its peers and targets.

    Scores follow Farrell. A unit on the frontier has 1; the others have less in input orientation,
    and more in output orientation. A directional distance is 0 on the frontier.

    Parameters
    ----------
    X, y : DataFrame, Series or array
        Inputs and outputs, one row a unit; or a `Dataset` alone.

    Returns
    -------
    Efficiency
        `table` has unit, score and status in the rows' order. `details` has "peers",
        "benchmarks", "targets", "savings", "slacks" and "multipliers", where the model has them.
        A model with noise adds lower, upper and rank intervals, and "coefficients" and "tests".

    Examples
    --------
    >>> fr.efficiency([2, 4, 8], [2, 3, 4], rts="crs").table["score"].round(6).tolist()
    [1.0, 0.75, 0.5]
    """
    data = dataset_for(options, X, y)
    return assess(data, reference_for(data, options, (X, y)), options).noting(data.notes)


def assess(data: Dataset, reference: Dataset | None, options: ScoringOptions) -> Efficiency:
    known = data if reference is None else reference
    model = Model.of(options) if data.groups is None else Model.of(options).within_groups(known)
    if data.context and not model.technology.takes_context:
        raise DataError(
            phrase("{model=} has no place for context. Use {model='sfa'}.", model=options.model)
        )
    if data.prices and model.technology.is_stochastic and model.is_radial:
        priced = MEASURES["cost" if options.orientation == "input" else "revenue"]
        model = replace(model, measure=priced.built(options))
    model.check(data, reference)
    if options.scale_efficiency:
        for checked in dict.fromkeys([data, known]):
            check_scale_efficiency(model, checked)
    if options.bootstrap:
        from frontrank.units.inference.intervals import bootstrap, check_bootstrap

        check_bootstrap(model, options, max(len(data), len(known)))

    rng, n_jobs = generator(options.random_state), options.n_jobs
    # The time of the later steps, against that of the scores. A fitted hull is searched again.
    is_fitted_hull = model.technology.is_fitted and model.technology.has_slacks
    later = 3 * options.scale_efficiency + (data.groups is not None) + is_fitted_hull / 2
    with stages("Scoring and comparing", data.cell_count if later else 0) as reach:
        scores, influence = score_with_influence(
            data, model, reference, details=options.slacks, rng=rng, n_jobs=n_jobs
        )
        reach(int(100 / (1 + later)))
        statuses = scores.statuses()
        table = pd.DataFrame({**data.labels(), "score": scores.values, "status": statuses})
        steps = [
            influence,
            lambda: model.technology.addition(scores.spans, model.measure.reaches, n_jobs),
            lambda: against_all_groups(data, scores, table, options),
            lambda: scale_efficiency(scores, n_jobs) if options.scale_efficiency else Addition(),
            lambda: peer_links(scores, data, statuses),
            lambda: target_tables(scores, data, statuses),
        ]
        (rises, suspects), own, groups, scale, links, targets = run_steps(steps, len(data), n_jobs)
    doubts = []
    if model.technology.is_stochastic:
        from frontrank.units.estimates import estimates_addition

        doubts = [each for each in own.findings if isinstance(each, Caution)]
        own = own._replace(findings=[each for each in own.findings if each not in doubts])
        lead = estimates_addition(data, scores, options.confidence, rng, n_jobs)
        measured = sample = Addition()
    else:
        is_envelope = reference is None and model.technology.has_slacks
        share = findings.share_on_frontier(table) if is_envelope else 0.0
        lead = Addition(findings=findings.score_findings(model, data, table))
        measured = model.measure.addition(data, scores.distances)
        sample = Addition(findings=findings.sample_findings(scores, share))
    details = with_peers(targets, links, data, scores.reference, rises)
    additions = [lead, measured, groups, details, scale, sample, own]
    if options.bootstrap:
        additions.append(bootstrap(scores, options, rng))
    alarm = without_suspects(data, scores, suspects, options)
    additions += [by_period(data, table.assign(**lead.columns)), alarm._replace(findings=())]

    settings = model.settings(data)
    if options.bootstrap or model.technology.is_fitted:
        settings["seed"] = options.random_state
    if reference is not None:
        settings["reference_units"] = len(reference)
    opening = [*alarm.findings, *doubts, *panel_findings(data, model.frontier)]
    kind = "Super-efficiency" if model.leave_out else "Efficiency"
    return Efficiency(
        title=f"{kind} by {model.describe(data)}",
        table=table.assign(**{k: v for each in additions for k, v in each.columns.items()}),
        findings=[
            *opening,
            *(finding for each in additions for finding in each.findings),
        ],
        tables=[table for each in additions for table in each.tables],
        settings=settings | {k: v for each in additions for k, v in each.settings.items()},
        citations=[
            *model.citations(data),
            *(work for each in additions for work in each.citations),
        ],
        data=data,
        scores=scores,
        opening=opening,
    )
