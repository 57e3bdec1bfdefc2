"""`bootstrap=`: corrected scores, intervals and rank intervals, from draws of the true scores."""

import numpy as np
import pandas as pd

from frontrank.core.arrays import Floats
from frontrank.core.errors import DataError
from frontrank.core.messages import Caution, phrase
from frontrank.units.addition import Addition
from frontrank.units.inference import calibrated, smoothed
from frontrank.units.inference.limits import UNBIASED, quantiles, rank_limits, tails_of
from frontrank.units.inference.rescoring import Rescorer, at_frontier_of, check_replicates
from frontrank.units.measures.rays import AlongRays
from frontrank.units.model import Model
from frontrank.units.options import ScoringOptions
from frontrank.units.scoring import Scores, in_turn
from frontrank.units.technologies.technology import Span, gathered

CROWDED_FRONTIER, WIDE = 3 / 4, 1 / 4  # the share on the frontier; the bias beside a usual score
LIKE_NOISE = 2 / 3  # of the worlds
TOO_NARROW = Caution(
    phrase(
        "Simar and Wilson's intervals hold the true score less often than stated, and it is "
        "usually worse than they say. {interval='calibrated'} mends that."
    )
)
DEEPEST = 600.0  # a logarithm that stands for a score of 0


def check_bootstrap(model: Model, options: ScoringOptions, units: int) -> None:
    if (
        model.technology.name != "dea"
        or not isinstance(model.measure, AlongRays)
        or model.leave_out
    ):
        raise DataError(
            phrase(
                "The bootstrap is defined for {model='dea'} with {measure='radial'} or "
                "{measure='directional'}, and without super-efficiency."
            )
        )
    if model.has_weight_limits:
        raise DataError("The bootstrap has no model of weight limits. Leave out one of them.")
    if options.interval == "simar-wilson" and not model.is_radial:
        raise DataError(
            phrase(
                "Simar and Wilson's bootstrap is for radial scores. Directional ones take "
                "{interval='calibrated'}."
            )
        )
    check_replicates(options.bootstrap, options.confidence, units)


def bootstrap(found: Scores, options: ScoringOptions, rng: np.random.Generator) -> Addition:
    """For each frontier on its own."""
    is_published, tails = options.interval == "simar-wilson", tails_of(options.confidence)

    def resampled(span: Span) -> tuple[dict[str, Floats], float]:
        # Draws are dealt by position, so that must follow from the values.
        points = span.frontier.points.take(span.frontier.points.canonical_rows())
        rescorer = Rescorer(found.model, points)
        draw = smoothed.true_distances if is_published else calibrated.true_depths
        with at_frontier_of(span, found.spans):
            draws, remark = draw(rescorer, span.data, options.bootstrap, rng, options.n_jobs)
        power = rescorer.rays(span.data).own_step
        return _columns(found.values[span.rows], draws, tails, power, is_published), remark

    parts, remarks = zip(*in_turn(resampled, found.spans), strict=True)
    columns = {name: gathered(found.spans, [part[name] for part in parts]) for name in parts[0]}
    for name in "rank_best", "rank_worst":
        columns[name] = pd.array(columns[name], dtype="Int64")
    settings = {name: getattr(options, name) for name in ("bootstrap", "confidence", "interval")}
    settings["bandwidth"] = float(np.mean(remarks)) if is_published else None
    bias = pd.Series(columns["bias"]).abs().mean()
    findings = [
        f"A sample flatters its units: corrected for that, scores move by {bias:.3f} on average. "
        f"The {options.confidence * 100:g}% intervals assume that the data has no noise, that "
        "mixtures of units are attainable, and that inefficiency does not depend on size or mix.",
        *([TOO_NARROW] if is_published else _cautions(found, bias, float(np.mean(remarks)))),
    ]
    return Addition(columns, findings, (), settings, [smoothed.CITATION] * is_published)


def _columns(
    scores: Floats, draws: Floats, tails: Floats, power: float, are_distances: bool
) -> dict[str, Floats]:
    """From draws (units, replicates) of the true depths, or of Shephard's distances.

    A radial score is its distance to the `power`; a directional one has the power 0.
    """
    usable = np.isfinite(scores) & ~np.isnan(draws).all(axis=1)
    are_logs, draws = bool(power) and not are_distances, draws[usable]
    np.minimum(draws, DEEPEST if are_logs else np.exp(DEEPEST), out=draws)
    ranks, summary = np.full((2, len(scores)), np.nan), np.full((3, len(scores)), np.nan)
    ranks[:, usable] = rank_limits(draws, tails)
    summary[1:, usable] = quantiles(draws, tails, UNBIASED)
    if are_logs:
        # Efficiency lies between 0 and 1, so a few wild worlds cannot carry off its mean.
        summary[0, usable] = -np.log(np.exp(-draws).mean(axis=1))
        summary = np.exp(summary)
    else:
        summary[0, usable] = np.nanmean(draws, axis=1)
    worse = np.minimum if power < 0 else np.maximum  # than the score, whatever the rounding
    corrected, *limits = worse(summary ** (power or 1.0), scores)
    lower, upper = np.sort(limits, axis=0)
    bias = np.where(usable, scores, np.nan) - corrected
    names = "corrected", "bias", "lower", "upper", "rank_best", "rank_worst"
    return dict(zip(names, [corrected, bias, lower, upper, *ranks], strict=True))


def _cautions(found: Scores, bias: float, like_noise: float) -> list[str]:
    cautions: list[str] = []
    share = (found.model.measure.shortfall(found.values) == 0).mean()
    is_wide = found.model.is_radial and bias > WIDE * np.median(
        found.values[np.isfinite(found.values)]
    )
    if share > CROWDED_FRONTIER or is_wide:
        cautions.append(
            Caution(
                "The table says little of where the true frontier lies, so the corrections are "
                "rough and the intervals wide. Add units, or drop variables."
            )
        )
    if like_noise > LIKE_NOISE:
        cautions.append(
            Caution(
                phrase(
                    "Few units come close to the best, and most lie around a middle. If that "
                    "scatter is noise, the corrections go too far; {model='sfa'} allows for noise."
                )
            )
        )
    return cautions
