"""DEA and consensus side by side, with each unit's best score, as regulators grant it."""

from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
import pandas as pd

from frontrank.core.errors import DataError
from frontrank.core.messages import Aside, listing, phrase
from frontrank.core.seeds import generator
from frontrank.data.dataset import Dataset
from frontrank.output.document import Chart, Document, Table
from frontrank.units.addition import Addition
from frontrank.units.estimates import estimates_addition
from frontrank.units.findings import finite
from frontrank.units.model import Model
from frontrank.units.options import ScoringOptions
from frontrank.units.result import Efficiency
from frontrank.units.scoring import Scores, score
from frontrank.units.technologies.consensus import Consensus, ConsensusFrontier
from frontrank.units.technologies.consensus_report import noise_clause
from frontrank.units.technologies.hulls import Dea

NAME = "Side by side"
INTERVALS = ["lower", "upper", "rank_best", "rank_worst"]
CAPTION = (
    "DEA counts every gap as inefficiency, and consensus allows for noise; the intervals are of "
    "consensus. The best score gives each unit the benefit of the doubt, as regulators do."
)


def side_by_side(chosen: Efficiency, whole: Dataset, options: ScoringOptions) -> Addition:
    """`whole` has the context too. The columns are the models not `chosen`, and the best score."""
    own, rng = chosen.scores, generator(options.random_state)
    name = own.model.technology.name
    if obstacle := _obstacle(own, whole, options):
        return Addition(
            findings=[Aside("Noise was not measured: consensus has no ", obstacle, ".")]
        )
    try:
        noisy = own if name == "consensus" else _by_consensus(own.model, whole, options, rng)
        plain = own if name == "dea" else _by_dea(own.model, whole, options)
    except DataError as refusal:
        return Addition(findings=[Aside("DEA and consensus were not compared. ", refusal.args[0])])
    scores = pd.DataFrame({name: own.values, "dea": plain.values, "consensus": noisy.values})
    known = scores.apply(finite)
    best = known.max(axis=1) if options.orientation == "input" else known.min(axis=1)
    spread = (
        chosen.table
        if noisy is own
        else estimates_addition(whole, noisy, options.confidence, rng, options.n_jobs).columns
    )
    rows = pd.DataFrame(whole.labels() | dict(scores.items()) | {"best": best})
    return Addition(
        {**dict(scores.drop(columns=name).items()), "best": best},
        _findings(known, best, noisy),
        [Table(NAME, rows.assign(**{each: spread[each] for each in INTERVALS}), CAPTION)],
    )


def side_by_side_charts(result: Document) -> list[Chart]:
    if NAME not in result.details:
        return []
    from frontrank.units.noise_charts import against_dea

    caption = "On the line, the two agree. DEA flatters a unit that has few like it."
    return [Chart(NAME, partial(against_dea, result.details[NAME]), caption)]


def side_by_side_method(result: Document) -> list[str]:
    if NAME not in result.details:
        return []
    added = {
        "dea": "radial DEA",
        "consensus": "frontrank's consensus model, an average of Bayesian stochastic frontiers "
        "that allows for noise",
    }
    models = listing(words for name, words in added.items() if name in result.table)
    return [
        f"For comparison, the units were also scored in the same orientation by {models}. A "
        "unit's best score is the most favourable of its scores."
    ]


def _obstacle(own: Scores, data: Dataset, options: ScoringOptions) -> str:
    """What makes the user's scores of another kind than those of consensus."""
    obstacles = {
        phrase("{measure=}", measure=options.measure): options.measure != "radial",
        "super-efficiency": own.model.leave_out,
        "weight limits": own.model.has_weight_limits,
        "reference set": options.reference is not None,
        "place for bad outputs": bool(data.bad),
        "frontier for each group": data.groups is not None,
    }
    return listing([text for text, applies in obstacles.items() if applies], last="or")


def _by_consensus(
    model: Model, data: Dataset, options: ScoringOptions, rng: np.random.Generator
) -> Scores:
    # One period is little to go by, so all share a frontier, which moves unless DEA's stands still.
    frontier = "pooled" if model.frontier == "pooled" else "shifting"
    rts = "crs" if options.rts == "crs" else "vrs"
    technology = Consensus(rts, orientation=options.orientation, trend=frontier == "shifting")
    model = Model(technology, model.measure, frontier=frontier)
    model.check(data)
    return score(data, model, rng=rng, n_jobs=options.n_jobs)


def _by_dea(model: Model, data: Dataset, options: ScoringOptions) -> Scores:
    frontier = "own" if model.frontier == "shifting" else model.frontier
    model = replace(model, technology=Dea(options.rts, options.solver), frontier=frontier)
    data = data.without(["context"])
    model.check(data)
    return score(data, model, n_jobs=options.n_jobs)


def _findings(scores: pd.DataFrame, best: pd.Series, noisy: Scores) -> list[str]:
    fit = cast(ConsensusFrontier, noisy.spans[-1].frontier).fit
    means, orders = scores.mean(), scores[["dea", "consensus"]].round(9).rank()
    latest = " in the latest period" * (len(noisy.spans) > 1)
    agreement = ""
    if (orders.nunique() > 1).all():
        agreement = f" DEA and consensus have a rank correlation of {orders.corr().iloc[0, 1]:.2f}."
    return [
        f"{noise_clause(fit)}{latest}; allowing for that, consensus has a mean score of "
        f"{means['consensus']:.2f}, against DEA's {means['dea']:.2f}.",
        f"With each unit's best score of the models, the mean is {best.mean():.2f}.{agreement}",
    ]
