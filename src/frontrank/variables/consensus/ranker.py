"""Put the averaged frontiers, the verdicts and the advice together into one ranking."""

import numpy as np

from frontrank.core.errors import DataError
from frontrank.core.parallel import stages, thread_count
from frontrank.core.ranks import competition_ranks
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.averaged.circumstances import MOST_TIME_KNOTS
from frontrank.frontiers.stochastic.averaged.ensemble import (
    LEAST_THREADED_CELLS,
    descending,
    fit_ensemble,
)
from frontrank.variables.consensus import advice, efficiency_path, findings, tables
from frontrank.variables.consensus.context import context_effects, time_effects
from frontrank.variables.consensus.draws import Draws
from frontrank.variables.consensus.elasticities import elasticities
from frontrank.variables.consensus.evidence import MOST_TESTED_ROWS, gather_evidence
from frontrank.variables.consensus.problem import Problem
from frontrank.variables.consensus.separate import (
    Separate,
    for_any,
    rank_separately,
    separate_table,
)
from frontrank.variables.consensus.setting import setting_sentences
from frontrank.variables.consensus.shares import Shares
from frontrank.variables.consensus.verdicts import Verdicts, judge
from frontrank.variables.options import RankingOptions
from frontrank.variables.result import Ranking
from frontrank.variables.sides import Side

MOST_COLUMNS = 100
MOST_CELLS = 20_000_000
TESTING_COST = 30  # the time to test a cell, against that to fit one


def rank(data: Dataset, options: RankingOptions, rng: np.random.Generator) -> Ranking:
    """`draws` from the posterior give the intervals and the rank frequencies, not the ranks."""
    _require_size(data, options.side)
    threads = thread_count(options.n_jobs) if data.inputs.size >= LEAST_THREADED_CELLS else 1
    return _rank(Problem(data, options.side), options, rng, threads)


def _rank(
    problem: Problem, options: RankingOptions, rng: np.random.Generator, threads: int
) -> Ranking:
    data, side, joint = problem.data, problem.side, problem.joint
    tested_cells = min(len(data), MOST_TESTED_ROWS) * len(data.input_names)
    fitting = round(4 + 90 * data.cell_count / (data.cell_count + TESTING_COST * tested_cells))
    with stages(f"Ranking the {side.noun}s", data.cell_count) as reach:
        ensemble = fit_ensemble(joint.sample, rng, threads)
        reach(2 * fitting // 3)
        draws = Draws(ensemble, options.draws, rng, threads)
        shares = Shares.of(draws, rng)
        reach(fitting)
        tested, distinct = joint.sample.some_rows(MOST_TESTED_ROWS, rng), problem.distinct_rows
        (evidence,) = gather_evidence([joint], tested, ensemble, distinct, rng, threads)
        reach((fitting + 200) // 3)
        separate = rank_separately(problem, ensemble, rng, threads)
    verdicts = judge(joint.sample.logs, shares, evidence, separate)

    columns, leading = _columns(problem, shares, verdicts), descending(shares.values)
    limits, order = (
        problem.for_all(shares.limits, 0.0),
        descending(columns["share"] + problem.varying),
    )
    reasons = advice.reasons_for(
        _grounds(problem, options, verdicts, separate),
        columns["share"],
        columns["share_high"],
        limits,
    )
    columns["recommended"] = kept = advice.are_kept(reasons)
    names, kept_first = (
        np.array(data.input_names, dtype=object),
        order[np.argsort(~kept[order], kind="stable")],
    )
    scored = data.take(joint.sample.some_rows(efficiency_path.MOST_SCORED_ROWS, rng))
    path = efficiency_path.efficiency_path(
        scored, side, kept_first, kept.sum(), options.scoring, threads
    )

    pairs = tables.pair_table(problem, shares.values, verdicts)
    slope_tables, on_slopes = elasticities(problem, draws, leading, verdicts)
    context_tables, on_context = context_effects(problem, draws)
    time_tables, on_time = time_effects(problem, draws)
    details = [
        *slope_tables,
        advice.advice_table(side, names[order], reasons[order], limits[order]),
        separate_table(problem, separate),
        *context_tables,
        *time_tables,
        tables.frequency_table(problem, order, shares.draws),
        efficiency_path.path_table(side, path),
        pairs,
        tables.curve_table(problem, ensemble, leading),
        tables.form_table(problem, ensemble),
    ]
    said = [*findings.verdict_sentences(problem, shares.values, verdicts, leading)]
    said += findings.separate_sentences(problem, separate, verdicts)
    if len(names) > 1:
        said += advice.advice_sentences(side, names[order], reasons[order])
    # `analyse` reports the scores without the dropped inputs itself.
    if len(path) and not kept.all() and options.scoring is None:
        said.append(efficiency_path.path_sentence(path, kept.sum(), len(data)))
    said += [*findings.pair_sentences(pairs.rows), *on_slopes, *on_context, *on_time]
    said += setting_sentences(problem, ensemble)
    return Ranking(
        ranks=competition_ranks(columns["share"], problem.varying),
        scores=columns["share"] * shares.total * joint.spread,
        columns=columns,
        elimination_order=[*names[kept_first[:0:-1]]],
        recommended=[*names[order][kept[order]]],
        findings=[*said, *findings.cautions(problem, verdicts, leading)],
        tables=[each for each in details if len(each.rows)],
    )


def _columns(problem: Problem, shares: Shares, verdicts: Verdicts) -> dict[str, np.ndarray]:
    words = np.select([verdicts.matters, verdicts.unclear], ["matters", "unclear"], "no evidence")
    return {
        "share": problem.for_all(shares.values, 0.0),
        # The posterior has no mass at exactly 0, so only the test can rule 0 out.
        "share_low": problem.for_all(shares.low * verdicts.matters, 0.0),
        "share_high": problem.for_all(shares.high, 0.0),
        "p_value": problem.for_all(verdicts.p_values, 1.0),
        "verdict": problem.for_all(words, "no evidence"),
    }


def _grounds(
    problem: Problem, options: RankingOptions, verdicts: Verdicts, separate: list[Separate]
) -> dict[str, np.ndarray]:
    def widened(flags: list[np.ndarray]) -> np.ndarray:
        return problem.for_all(for_any(flags, len(problem.names)), False)

    names = problem.data.input_names
    return {
        "matters": widened([verdicts.matters]),
        "fixed": np.array([name in problem.data.fixed for name in names]),
        "required": np.array([name in (options.always or ()) for name in names]),
        advice.CONSTANT: ~problem.varying,
        "matters for one": widened([each.matters | each.abates for each in separate]),
        "may matter for one": widened([each.may_matter for each in separate]),
    }


def _require_size(data: Dataset, side: Side) -> None:
    (rows, columns), others = data.inputs.shape, len(data.output_names) + len(data.bad)
    groups, periods = (
        0 if each is None else len(each.categories) for each in (data.groups, data.periods)
    )
    terms = columns + others - 1 + len(data.context) + groups + min(periods, MOST_TIME_KNOTS)
    if max(columns, others) > MOST_COLUMNS or rows * terms > MOST_CELLS:
        raise DataError(
            f"The table has {rows:,} rows, {columns:,} {side.noun}s and {others:,} {side.other}s. "
            f"consensus takes at most {MOST_COLUMNS} inputs, as many outputs, and {MOST_CELLS:,} "
            "rows × columns, where each group and period counts as a column. Leave some out."
        )
