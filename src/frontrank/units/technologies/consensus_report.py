"""The tables and sentences of scores from the averaged frontiers."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from frontrank.core.arrays import Ints
from frontrank.core.messages import Caution, listing
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.consensus.fit import Fit
from frontrank.frontiers.stochastic.distance import DistanceColumns
from frontrank.frontiers.stochastic.laws import LAWS
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.technologies.stochastic import percentage, side_findings

INTERVAL = (0.05, 0.95)
NEARLY_ALL = 0.9
LIKELY_OUTLIER = 0.9
LEAST_SHOWN_WEIGHT = 0.005


def report(fit: Fit, data: Dataset, places: Ints, columns: DistanceColumns) -> Addition:
    """`places` has each row of `data` among those of the fit."""
    findings = [f"{noise_clause(fit)}.", *_cautions(fit, data, places), *_allowances(fit, data)]
    return Addition(
        findings=[*findings, *side_findings(columns)],
        tables=[_split_table(fit), _weights_table(fit)],
        settings={"context": [*data.context]} if data.context else {},
    )


def noise_clause(fit: Fit) -> str:
    low, high = np.quantile(fit.noise_shares, INTERVAL)
    return (
        f"About {fit.noise_shares.mean():.0%} of the variation in the gaps to the frontier looks "
        f"like noise (90% interval: {low:.0%} to {high:.0%})"
    )


def _cautions(fit: Fit, data: Dataset, places: Ints) -> Iterator[str]:
    if np.quantile(fit.noise_shares, INTERVAL[1]) > NEARLY_ALL:
        yield Caution(
            "Nearly all of the gaps could be noise. So trust the order of the scores more than "
            "their level."
        )
    chances = np.max([level.outlier_chances for level in fit.levels], axis=0)
    if (is_outlier := chances[places] > LIKELY_OUTLIER).any():
        yield Caution(
            f"Check {data.describe_rows(is_outlier)}: too far from the frontier for the usual "
            "noise and inefficiency, and so left out in learning those."
        )


def _allowances(fit: Fit, data: Dataset) -> Iterator[str]:
    if len(fit.levels) > 1:
        passing, lasting = (level.means.mean() for level in fit.levels)
        part = percentage(lasting / (lasting + passing), "about ").capitalize()
        yield (
            f"{part} of a unit's inefficiency lasts through all periods, and the rest comes and "
            "goes."
        )
    if data.context:
        yield (
            f"The scores allow for {listing(data.context)}, which may move the frontier and widen "
            "the gaps. The ranking of the inputs shows by how much."
        )
    if fit.ensemble.size_spreads:
        is_narrower = fit.distance.sign * fit.ensemble.best.spread_slopes[-1] < 0
        yield (
            f"The gaps to the frontier are {'narrower' if is_narrower else 'wider'} among large "
            "units, in noise and in inefficiency alike."
        )


def _split_table(fit: Fit) -> Table:
    accounts = {
        "share of noise": fit.noise_shares,
        "standard deviation of noise": np.sqrt(fit.variances[1]),
        "standard deviation of inefficiency": np.sqrt(fit.variances[0]),
    }
    rows = [(name, each.mean(), *np.quantile(each, INTERVAL)) for name, each in accounts.items()]
    caption = "Noise and inefficiency in logarithms, with 90% intervals. The share is of variance."
    return Table("split", pd.DataFrame(rows, columns=["term", "estimate", "low", "high"]), caption)


def _weights_table(fit: Fit) -> Table:
    names = [each.candidate.name for each in fit.ensemble.fits]
    parts = {"frontier": pd.Series(fit.ensemble.weights).groupby(names).sum()}
    for part, level in zip(("inefficiency", "lasting inefficiency"), fit.levels, strict=False):
        parts[part] = pd.Series(level.law_chances, [*LAWS])
    ordered = {part: each.sort_values(ascending=False) for part, each in parts.items()}
    rows = pd.concat(ordered, names=["part", "shape"]).loc[lambda each: each >= LEAST_SHOWN_WEIGHT]
    caption = "How much each form of frontier, and each law of inefficiency, counts."
    return Table("shapes", rows.reset_index(name="weight"), caption, technical=True)
