"""The tables and sentences of a fitted stochastic frontier."""

import numpy as np
import pandas as pd

from frontrank.core.messages import Caution, listing, phrase
from frontrank.data.dataset import Dataset
from frontrank.frontiers.stochastic.distance import DistanceColumns
from frontrank.frontiers.stochastic.regression import Test
from frontrank.frontiers.stochastic.sfa import hypotheses
from frontrank.frontiers.stochastic.sfa.elasticities import Elasticities, elasticities
from frontrank.frontiers.stochastic.sfa.fit import Fit
from frontrank.frontiers.stochastic.sfa.maximum import LEAST_RATIO, is_noiseless
from frontrank.frontiers.stochastic.sfa.passing import Passing
from frontrank.frontiers.stochastic.sfa.terms import SPARE_ROWS
from frontrank.output.document import Table
from frontrank.units.addition import Addition
from frontrank.units.technologies import stochastic
from frontrank.units.technologies.stochastic import SIGNIFICANCE, chance, percentage

CITATIONS = {
    "any": (
        "Aigner, Lovell and Schmidt (1977). Formulation and estimation of stochastic frontier "
        "production function models. Journal of Econometrics 6, 21-37."
    ),
    "scores": (
        "Battese and Coelli (1988). Prediction of firm-level technical efficiencies with a "
        "generalized frontier production function and panel data. Journal of Econometrics 38, "
        "387-399."
    ),
    "decay": (
        "Battese and Coelli (1992). Frontier production functions, technical efficiency and "
        "panel data: with application to paddy farmers in India. Journal of Productivity "
        "Analysis 3, 153-169."
    ),
    "context": (
        "Battese and Coelli (1995). A model for technical inefficiency effects in a stochastic "
        "frontier production function for panel data. Empirical Economics 20, 325-332."
    ),
    "swings": (
        "Mundlak (1978). On the pooling of time series and cross section data. Econometrica 46, "
        "69-85."
    ),
    "zeros": "Battese (1997). Journal of Agricultural Economics.",
}
RETURNS = "returns to scale"
CLEAR = 0.01  # the p-value below which another form is advised
NOTABLE_SLOPE, NOTABLE_SHARE = 0.02, 0.25
AS_PUBLISHED = phrase(
    "For Battese and Coelli's model, in which it all lasts, give {panel='decay'}."
)
VAGUE_RATE = 1.0  # a standard error, in logarithms, beyond which a rate's size means nothing
LEAST_RATE = 0.0005  # a period; less would print as 0.0%


def report(fit: Fit, data: Dataset, tests: dict[str, Test], passing: Passing | None) -> Addition:
    terms, lasting = fit.terms, tests.get(hypotheses.NOTHING_LASTS)
    coefficients, slopes = _coefficients(fit, data, passing), elasticities(fit, terms.columns)
    by_term = coefficients.drop_duplicates("term", keep="last").set_index("term")
    tables = [
        Table(
            "coefficients",
            coefficients,
            f"The {terms.columns.kind} in logarithms, then the laws of noise and inefficiency.",
        ),
        _elasticity_table(slopes),
        stochastic.tests_table(tests),
    ]
    is_steady = fit.rows.steady is not None
    settings = {"inefficiency": fit.inefficiency, "log_likelihood": fit.log_likelihood}
    settings["likelihood_ratio"] = fit.likelihood_ratio
    settings |= {} if data.periods is None else {"panel": fit.panel}
    settings |= {"panel_chosen": "by tests"} if lasting else {}
    is_resampled = fit.rows.owners is not None and fit.is_regular
    settings |= {"standard_errors": "jackknife of units"} if is_resampled else {}
    settings |= {"swings": "set no slopes"} if is_steady else {}
    settings |= {"typical_mode": 0} if fit.is_anchored else {}
    settings |= {"random_part": "median"} if fit.least_ratio > LEAST_RATIO else {}
    settings |= {"lasting_share": passing.lasting_share} if passing else {}
    settings |= {"context": [*data.context]} if data.context else {}
    findings = [
        *_swings(fit),
        *_split(fit, passing, tests.get(hypotheses.NO_INEFFICIENCY)),
        *_shape(fit, slopes, tests),
        *stochastic.side_findings(terms.columns),
        *_time(fit, by_term, passing, lasting),
        *_context(fit, data, by_term, tests.get(hypotheses.NO_CONTEXT)),
    ]
    cited = [True, True, fit.decays, bool(data.context), is_steady, terms.has_zeros.any()]
    citations = [work for work, applies in zip(CITATIONS.values(), cited, strict=True) if applies]
    return Addition({}, findings, tables, settings, citations)


def unit_elasticities(fit: Fit, data: Dataset, columns: DistanceColumns) -> pd.DataFrame:
    slopes, labels = elasticities(fit, columns), data.labels()
    values = pd.DataFrame(slopes.by_row, columns=[*slopes.names, RETURNS])
    values = values.rename(columns={name: f"{name}_" for name in labels})
    return pd.concat([pd.DataFrame(labels), values], axis=1)


def _coefficients(fit: Fit, data: Dataset, passing: Passing | None) -> pd.DataFrame:
    published, law = fit.terms.published(), fit.law([*data.context])
    if passing and passing.account:
        law["mean of passing inefficiency"] = passing.mean, np.nan
    values, covariance = fit.estimated(published)
    others = np.array([*law.values()])
    values = np.append(values, others[:, 0])
    errors = np.append(np.sqrt(np.abs(covariance.diagonal())), others[:, 1])
    return stochastic.coefficients_frame(
        [*published.names, *law], values, errors, fit.error_freedom
    )


def _elasticity_table(slopes: Elasticities) -> Table:
    columns = {"elasticity": slopes.at_means, "standard_error": slopes.errors}
    frame = pd.DataFrame({"variable": [*slopes.names, RETURNS], **columns})
    caption = (
        "By how many per cent the frontier moves with 1% of each column, at the typical unit, and "
        "the share of units at which it moves the wrong way."
    )
    return Table("elasticities", frame.assign(wrong_sign=(slopes.by_row < 0).mean(axis=0)), caption)


def _swings(fit: Fit) -> list[str]:
    if (test := fit.swings_test) is None or test.p_value > SIGNIFICANCE:
        return []
    fault = (
        "A unit's ups and downs follow other slopes than the differences between units do "
        f"({chance(test.p_value)})"
    )
    if fit.rows.steady is not None:
        return [f"{fault}, so the frontier rests on those differences."]
    return [
        Caution(
            f"{fault}, so size and mix may pass for lasting inefficiency. ",
            phrase("Leave out {panel=}, and the frontier rests on those differences.", panel=...),
        )
    ]


def _split(fit: Fit, passing: Passing | None, test: Test | None) -> list[str]:
    if fit.best is None:
        return [stochastic.no_inefficiency(fit.search.skewness)]
    findings: list[str] = []
    if fit.search.leans_wrong:
        findings.append(
            Caution(
                f"The residuals lean the wrong way (skewness {fit.search.skewness:+.2f}), so these "
                "scores rest on the assumed law of inefficiency alone."
            )
        )
    if is_noiseless(fit.best):
        findings.append(stochastic.no_noise())
    else:
        findings += stochastic.split_findings((passing or fit).share_of_inefficiency, test)
    if fit.inefficiency == "truncated-normal" and fit.is_exponential:
        findings.append(
            "The best truncated normal law is its limit, the exponential (μ at −∞), so sigma_u "
            "is the mean of inefficiency."
        )
    if fit.is_anchored:
        findings.append(
            "In the mean context, most units are taken to be near the frontier, since the table "
            "cannot fix its height otherwise. "
            + phrase("To leave that free, give {inefficiency='truncated-normal'}.")
        )
    if fit.least_ratio > LEAST_RATIO:
        findings.append(
            "The very best fit leaves inefficiency almost wholly to context, which often happens "
            "by chance. So the scores take the median share of noise that the table allows. "
            + phrase("For that best fit, give {inefficiency='truncated-normal'}.")
        )
    if fit.is_unanchored:
        findings.append(
            Caution(
                "Under this law no unit comes near the frontier, so its height is a guess. Trust ",
                phrase("the order of the scores, or use {inefficiency='half-normal'}."),
            )
        )
    return findings


def _shape(fit: Fit, slopes: Elasticities, tests: dict[str, Test]) -> list[str]:
    terms, returns = fit.terms, slopes.at_means[-1]
    named = [
        f"{name} {value:z.2f}"
        for name, value in zip(slopes.names, slopes.at_means, strict=False)
        if np.isfinite(value)
    ]
    findings: list[str] = []
    if named:
        where = " at the typical unit" * bool(terms.is_curved.any())
        findings.append(f"Elasticities of the {terms.columns.kind}{where}: {listing(named)}.")
    test = tests.get(hypotheses.CONSTANT_RETURNS)
    if test and terms.constant_returns and test.p_value <= SIGNIFICANCE:
        warning = f"The table speaks against constant returns ({chance(test.p_value)}): see "
        findings.append(Caution(warning, phrase("{rts='vrs'}.")))
    elif not terms.constant_returns and 0 < returns < np.inf:
        findings.append(_returns(returns, slopes.errors[-1], test, bool(terms.is_curved.any())))
    shares = zip(slopes.names, (slopes.by_row < -NOTABLE_SLOPE).mean(axis=0), strict=False)
    if wrong := [name for name, share in shares if share > NOTABLE_SHARE]:
        findings.append(
            Caution(
                f"The frontier slopes the wrong way in {listing(wrong)}"
                + " for over a quarter of the units" * bool(terms.is_curved.any())
                + ": there, a unit would score better by using more or making less. Columns that "
                "move together often cause this; merge or drop some."
            )
        )
    test = tests.get(hypotheses.COBB_DOUGLAS)
    if test and not terms.is_curved.any() and test.p_value <= CLEAR:
        warning = f"The frontier bends more than Cobb-Douglas allows ({chance(test.p_value)}), "
        advice = phrase(" Compare {form='translog'}.") if _has_room_for_translog(fit) else ""
        findings.append(Caution(warning, "which the scores may count.", advice))
    if np.abs(fit.basis.unknown).sum() > 1e-6:
        findings.append(
            "Some terms are combinations of others, so their coefficients are left empty. That "
            "does not affect the scores."
        )
    if apart := [*np.array(terms.columns.names, object)[terms.has_zeros]]:
        findings.append(
            f"Units with a zero in {listing(apart)} have a frontier level of their own."
        )
    return findings


def _has_room_for_translog(fit: Fit) -> bool:
    wide = fit.terms.translog
    return wide is not None and wide.count + len(fit.rows.context) + SPARE_ROWS <= fit.search.rows


def _returns(returns: float, error: float, test: Test | None, is_curved: bool) -> str:
    if error > returns:
        return "The table cannot tell how much outputs could rise with more of every input."
    whose = "the typical unit's " * is_curved
    rise = (
        f"With 1% more of every input, {whose}outputs could rise by {returns:.2f}% (standard error "
        f"{error:.2f})"
    )
    if test is None:
        return f"{rise}."
    kind = "are not always constant" if is_curved else "increase" if returns > 1 else "decrease"
    verdict = kind if test.p_value <= SIGNIFICANCE else "may be constant"
    return f"{rise}. Returns to scale {verdict} ({chance(test.p_value)})."


def _time(
    fit: Fit, by_term: pd.DataFrame, passing: Passing | None, lasting: Test | None
) -> list[str]:
    def rate(term: str, sign: float, words: tuple[str, str]) -> str:
        value, error, p_value = by_term.loc[term]
        if error > VAGUE_RATE and p_value > SIGNIFICANCE:
            return "changes at a rate that these data cannot tell"
        certainty = f" ({chance(p_value)})" if np.isfinite(p_value) else ""
        size = abs(np.expm1(value if term == "trend" else -value))
        if size < LEAST_RATE:
            return "hardly changes"
        change = f"{words[int(sign * value < 0)]} by {size:.1%} a period"
        return change + ", which may be chance" * bool(p_value > SIGNIFICANCE) + certainty

    findings = []
    if fit.terms.has_trend and np.isfinite(by_term.loc["trend", "estimate"]):
        moves = rate("trend", fit.terms.columns.sign, ("advances", "falls back"))
        findings.append(f"The frontier {moves}.")
    if lasting and fit.rows.units is None:
        findings.append(
            "Each row has its own inefficiency, since a unit's gap to the frontier does not "
            f"clearly last from period to period ({chance(lasting.p_value)}). " + AS_PUBLISHED
        )
    if fit.rows.units is not None:
        change = rate("eta", 1, ("shrinks", "grows")) if fit.decays else "is taken not to change"
        findings.append(_what_lasts(passing, lasting, change))
    if passing and not fit.decays:
        findings.append(
            "A rate of change in inefficiency would pull the frontier from where the differences "
            "between units put it, so none is fitted."
        )
    return findings


def _what_lasts(passing: Passing | None, test: Test | None, change: str) -> str:
    if passing is None or test is None:
        return (
            f"Inefficiency is what lasts in a unit, so the order is the same in each period. It "
            f"{change}. " + phrase("With {panel='independent'}, each row has its own.")
        )
    found = f"A test finds lasting inefficiency ({chance(test.p_value)})."
    if passing.account is None:
        return (
            f"{found} It {change}. The ups and downs about it look like noise, so the order is the "
            "same in each period. The intervals allow that some of them are inefficiency too."
        )
    return (
        f"{found} It is {percentage(passing.lasting_share, 'about ')} of a unit's inefficiency, "
        f"and {change}. The rest comes and goes, and the scores count both. " + AS_PUBLISHED
    )


def _context(fit: Fit, data: Dataset, by_term: pd.DataFrame, test: Test | None) -> list[str]:
    if not data.context or fit.best is None:
        return []
    label, sign = ("rate", -1) if fit.is_exponential else ("mu", 1)
    rises = {name: sign * by_term.loc[f"{label}: {name}", "estimate"] > 0 for name in data.context}
    effects = [
        f"{word} with {listing(names)}"
        for word, way in (("rises", True), ("falls", False))
        if (names := [name for name in rises if rises[name] == way])
    ]
    verdict = ""
    if test:
        verdict = "more than" if test.p_value <= SIGNIFICANCE else "no more than"
        verdict = f" In all, context explains {verdict} chance would ({chance(test.p_value)})."
    return [f"In the best fit, inefficiency {', and '.join(effects)}.{verdict}"]
