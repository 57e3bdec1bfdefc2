"""How units were scored, in the words of a paper. Each sentence follows from a setting."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from frontrank.core.messages import listing
from frontrank.data.dataset import Dataset
from frontrank.output.citing import cited
from frontrank.output.text import setting_text
from frontrank.units.groups import CITATION as METAFRONTIER
from frontrank.units.model import Model
from frontrank.units.options import SCALE_WORDS

Settings = Mapping[str, Any]

FRONTIERS = {
    "own": "Each period has a frontier of its own.",
    "pooled": "All periods share one frontier.",
    "sequential": "The frontier of each period is set by that period and all earlier ones.",
    "shifting": "All periods share one frontier, which shifts over time.",
}
DIRECTIONS = {
    "own": "each unit's own values",
    "outputs": "each unit's own outputs, with its inputs held",
    "range": "the gaps to the best value of each variable",
    "mean": "the variables' mean sizes",
}
MEASURES = {
    ("radial", "input"): "Scores are radial and input-oriented: the share of its inputs with which "
    "a unit could make its outputs, which is 1 on the frontier and less inside it",
    ("radial", "output"): "Scores are radial and output-oriented: the factor by which a unit could "
    "raise its outputs with its inputs, which is 1 on the frontier and more inside it",
    ("hyperbolic", "both"): "Scores are hyperbolic: a unit's inputs could be multiplied by its "
    "score and its outputs divided by it",
    ("sbm", "input"): "Scores are the input-oriented slacks-based measure: the mean share of each "
    "input that a unit needs, which is 1 for an efficient one",
    ("sbm", "output"): "Scores are the output-oriented slacks-based measure: 1 over the mean "
    "factor by which each output could grow, which is 1 for an efficient unit",
    ("sbm", "both"): "Scores are the non-oriented slacks-based measure, which counts the relative "
    "slack of every input and output, and is 1 for an efficient unit",
    ("additive", "both"): "Scores are those of the additive model: the largest sum of slacks, in "
    "the variables' own units, which is 0 for an efficient unit",
    ("ram", "both"): "Scores are the range-adjusted measure: 1 less the mean of the slacks, each "
    "divided by its variable's range",
    ("cost", "input"): "Scores are cost efficiency: the least cost of a unit's outputs over its "
    "actual cost",
    ("revenue", "output"): "Scores are the most revenue that a unit's inputs allow over its actual "
    "revenue",
    ("profit", "both"): "Scores are profit inefficiency: the profit that a unit forgoes, over the "
    "sum of its revenue and its cost",
}
COURSES = {
    "decay": "A unit's inefficiency persists, and changes at a rate that all units share",
    "constant": "A unit's inefficiency is the same in all periods",
    "independent": "Inefficiency is independent from period to period",
}
NOISES = {
    "multiplicative": "on logarithms",
    "relative": "on errors relative to the actual amounts",
    "additive": "with additive errors",
}


def scoring_method(model: Model, data: Dataset, settings: Settings, works: Sequence[str]) -> str:
    """The frontier, the measure, and the roles of the columns. `works` are the citations."""
    sentences = [f"Efficiency was measured by {_technology(model, settings, works)}."]
    if data.periods is not None:
        sentences.append(FRONTIERS[model.frontier])
    if count := settings.get("reference_units"):
        sentences.append(f"The frontier is set by a separate reference set of {count:,} rows.")
    sentences.append(f"{_measure(model, data, settings)}.")
    if model.leave_out:
        sentences.append(
            "Each unit was left out of its own reference set, so that efficient units can score "
            f"beyond the frontier{cited(works, 'Andersen')}."
        )
    if model.technology.is_stochastic:
        sentences += _noise(model, data, settings, works)
    return " ".join([*sentences, *_roles(model, data, settings, works)])


def further_method(
    model: Model, settings: Settings, works: Sequence[str], has_targets: bool, has_scale: bool
) -> str:
    """What `efficiency` adds to the scores."""
    sentences = []
    if has_targets and model.technology.is_stochastic:
        sentences.append("Targets remove a unit's estimated inefficiency, and leave its noise.")
    elif has_targets and not model.measure.asks_goals and model.technology.has_slacks:
        sentences.append(
            "Targets come from a second phase that holds the score and maximises the slacks, each "
            "divided by its variable's mean size."
        )
    if has_scale:
        sentences.append(
            "Scale efficiency is the ratio of the efficiencies under constant and under variable "
            "returns; the kind of returns follows from the score under non-increasing ones."
        )
    if settings.get("bootstrap"):
        how = (
            f"the smoothed bootstrap{cited(works, 'Simar and Wilson (1998)')}"
            if settings["interval"] == "simar-wilson"
            else "frontrank's calibrated bootstrap, which resamples from smooth convex frontiers "
            "and laws of inefficiency that are fitted to reproduce the observed scores"
        )
        sentences.append(
            f"Bias-corrected scores and {level(settings)} intervals of scores and ranks come from "
            f"{replicates(settings)} of {how}."
        )
    return " ".join(sentences)


def level(settings: Settings) -> str:
    return f"{settings['confidence'] * 100:g}%"


def replicates(settings: Settings) -> str:
    seed = settings.get("seed")
    return f"{settings['bootstrap']:,} replicates" + f" (seed {seed})" * isinstance(seed, int)


def _technology(model: Model, settings: Settings, works: Sequence[str]) -> str:
    technology = model.technology
    returns = f"under {SCALE_WORDS[technology.rts]} returns to scale"
    imposed = f", {returns}" * (technology.rts == "crs")
    own = cited([each for each in technology.citations() if each in works])
    match technology.name:
        case "dea":
            return f"data envelopment analysis (DEA) {returns}{own}"
        case "fdh":
            return f"the free disposal hull (FDH), which compares a unit with single others{own}"
        case "svf" | "csvf":
            hull = f"convex hull {returns}" if technology.is_convex else "free disposal hull"
            grid = (getattr(technology, name) for name in ("C", "epsilon", "d"))
            is_tuned = any(each is None or np.size(each) > 1 for each in grid)
            return (
                f"Support Vector Frontiers{cited(works, 'Valero')}, fitted to logarithms and "
                f"extended to their {hull}, with C = {settings['C']:.3g}, "
                f"ε = {settings['epsilon']:g} and d = {settings['d']}"
                + " for the last of the frontiers" * (settings.get("frontiers", 1) > 1)
                + ", as chosen by cross-validation" * is_tuned
            )
        case "sfa":
            form = {"cobb-douglas": "a Cobb-Douglas form", "translog": "a translog form"}[
                settings["form"]
            ]
            if curved := settings.get("second_order"):
                form = f"a log-linear form with second-order terms in {setting_text(curved)}"
            return (
                f"stochastic frontier analysis{cited(works, 'Aigner')} with {form}{imposed}, "
                f"normal noise and {settings['inefficiency']} inefficiency, fitted by maximum "
                "likelihood"
            )
        case "stoned":
            return (
                f"StoNED{cited(works, 'Kuosmanen and Kortelainen')} {returns}: convex "
                f"nonparametric least squares {NOISES[settings['noise']]}, whose residuals were "
                f"split by their moments into normal noise and {settings['inefficiency']} "
                "inefficiency"
            )
        case "consensus":
            return (
                "frontrank's consensus model, an average of Bayesian stochastic frontiers of "
                f"several forms and laws of inefficiency, weighted by how they predict{imposed}"
            )
        case "order-m":
            return (
                f"the order-m frontier{own}: the exact expectation of the best of "
                f"m = {settings['m']:,} rivals drawn at random"
            )
        case "order-alpha":
            return (
                f"the order-α frontier{own}: the quantile α = {settings['alpha']:g} of the rivals"
            )
    return technology.describe()


def _measure(model: Model, data: Dataset, settings: Settings) -> str:
    name, measure = settings["measure"], model.measure
    if name == "directional":
        direction = settings["direction"]
        along = (
            DIRECTIONS[direction]
            if isinstance(direction, str)
            else f"the amounts {setting_text(direction)}"
        )
        text = f"Scores are directional distances, which are 0 on the frontier, along {along}"
    else:
        text = MEASURES[name, measure.orientation]
    if measure.takes_prices and not model.technology.is_stochastic:
        text += ", split into a technical and an allocative part"
    # The first is the measure's own, and the others belong to roles.
    return text + cited(measure.citations(data.without(["bad"]))[: name != "radial"])


def _noise(model: Model, data: Dataset, settings: Settings, works: Sequence[str]) -> Iterator[str]:
    side = model.measure.orientation
    yield (
        f"Noise and inefficiency lie on the side of the {side}s, and a unit's efficiency is its "
        f"expectation given the residual{cited(works, 'Battese and Coelli (1988)')}."
    )
    if settings.get("panel"):
        yield f"{COURSES[settings['panel']]}{cited(works, 'Battese and Coelli (1992)')}."
    if settings.get("lasting_share", 1) < 1:
        yield "Inefficiency that comes and goes was then split from that model's noise, and added."
    if swings := cited(works, "Mundlak"):
        yield f"Swings about a unit's own means do not set the slopes{swings}."
    if "panel_chosen" in settings:
        yield (
            "Tests at the 5% level chose this model: the F test of unit effects whether "
            "inefficiency persists, and Hausman's whether swings set the slopes. Where they do "
            "not, a rate of change is kept only if the units' means do not reject its slopes."
        )
    if "standard_errors" in settings:
        yield "Standard errors come from a jackknife that leaves out whole units."
    if data.context:
        effect = {
            "sfa": "The mode of inefficiency depends on",
            "stoned": "The frontier shifts with",
        }.get(model.technology.name, "The frontier and the spread of the gaps to it depend on")
        work = cited(works, "Battese and Coelli (1995)", "Johnson")
        yield f"{effect} {setting_text([*data.context])}{work}."
    if settings.get("typical_mode") == 0:
        yield "That mode was held at 0 in the mean context."
    if "random_part" in settings:
        yield "The ratio of random inefficiency to noise was kept at or above its posterior median."
    if zeros := cited(works, "Battese (1997)"):
        yield f"Zeros have a shift of their own{zeros}."
    yield f"The {level(settings)} intervals allow for doubt about how much of the gaps is noise."


def _roles(model: Model, data: Dataset, settings: Settings, works: Sequence[str]) -> Iterator[str]:
    if data.fixed:
        work = cited(works, "Banker and Morey")
        yield f"{listing(data.fixed, 100)} entered as non-discretionary{work}."
    if data.bad:
        disposal = getattr(model.measure, "disposability", "")
        treatment = {
            "radial": "were treated as inputs",
            "directional": f"were taken as {disposal}ly disposable",
            "sbm": "have slacks that count among those of the outputs",
            "additive": "have slacks, as inputs do",
            "ram": "have slacks, as inputs do",
            "revenue": "may not rise",
        }.get(settings["measure"], "are costs where they have a price, and otherwise may not rise")
        plain = model.measure.citations(data.without(["bad"]))
        work = cited([each for each in model.measure.citations(data) if each not in plain])
        yield f"Undesirable outputs ({listing(data.bad, 100)}) {treatment}{work}."
    if limits := settings.get("weight_limits"):
        work = cited(model.measure.citations(data)[-1:])
        yield f"The ratios of multipliers were restricted{work} as follows: {setting_text(limits)}."
    if data.groups is not None:
        yield (
            "Each group has a frontier of its own, and was also measured against the metafrontier "
            f"of all groups{cited(works, METAFRONTIER)}."
        )
