"""How inputs or outputs were ranked, in the words of a paper."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from frontrank.core.messages import listing
from frontrank.data.dataset import Dataset
from frontrank.output.citing import cited
from frontrank.output.document import Document
from frontrank.output.text import setting_text
from frontrank.units.options import SCALE_WORDS
from frontrank.variables.methods import METHODS
from frontrank.variables.sides import Side

FRONTIERS = {"svf": "a Support Vector Frontier", "fdh": "the free disposal hull"}


def ranking_method(result: Document, data: Dataset, side: Side) -> str:
    settings, name = result.settings, result.settings["method"]
    if name == "all":
        others = [each for each in result.table.columns if each in METHODS]
        return (
            f"The inputs were ranked by {len(others)} methods{cited(result.citations)}: "
            f"{listing(others, 100)}. The rank and the score are those of consensus, an average of "
            "Bayesian stochastic frontiers. The combined rank orders the inputs by their most "
            "frequent rank over the methods, and then by their mean rank."
        )
    is_averaged = data.periods is not None and name in METHODS and not METHODS[name].handles_panels
    return (
        f"The {side.noun}s were ranked {_how(name, settings, data, side, cited(result.citations))}"
        + " Each unit entered with its means over the periods." * is_averaged
    )


def lasso_method(result: Document) -> str:
    settings = result.settings
    choice = "was the last of the path"
    if "k" in settings:
        choice = f"was chosen to keep {settings['k']} of the inputs"
    elif "cv" in settings:
        choice = f"was chosen by {settings['cv']}-fold cross-validation"
    return (
        f"Inputs were selected by {_lasso(settings, cited(result.citations))}. The strength of the "
        f"penalty, λ = {settings['lambda']:.3g}, {choice}."
    )


def _lasso(settings: Mapping[str, Any], works: str) -> str:
    on = "each input's largest slope" if settings["penalty"] == "group" else "all slopes"
    is_adaptive = settings["adaptive"] or (
        settings["adaptive"] is None and settings["penalty"] == "group"
    )
    return (
        "sign-constrained convex nonparametric least squares on standardised data, after Cai and "
        f"Lee, with {'an adaptive' if is_adaptive else 'a'} LASSO penalty on {on}{works}"
        + ", leaving out any unit far above the others' trend"
        * bool(is_adaptive)
    )


def _how(name: str, settings: Mapping[str, Any], data: Dataset, side: Side, works: str) -> str:
    if name == "consensus":
        allowed = [*data.context, *data.bad, *["the groups"] * (data.groups is not None)]
        allowed += ["the periods"] * (data.periods is not None)
        return (
            "by frontrank's consensus method, which averages Bayesian stochastic frontiers of "
            f"several forms by their leave-one-out fit. An {side.noun}'s share of importance is "
            "its part in the frontier's change between random pairs of units, with a 90% interval "
            f"from {settings['draws']:,} posterior draws. Its p-value is that of a randomisation "
            f"test of whether it adds to the other {side.noun}s."
            + f" The {side.other}s were joined by a distance function."
            * (len(side.facing(data).output_names) > 1)
            + f" The frontiers can shift with {setting_text(allowed)}." * bool(allowed)
        )
    frontier, _, step = name.partition("-")
    if name in METHODS and frontier in FRONTIERS:
        tuned = _tuning(settings) if frontier == "svf" else ""
        scaled = " Outputs were divided by their standard deviations." * bool(settings["scale"])
        return f"{_step(step, FRONTIERS[frontier], settings)}{works}.{tuned}{scaled}"
    if name in ("ecm", "regression-test"):
        return _test(name, settings, works)
    if name == "lasso":
        return f"by their mean weight along the path of {_lasso(settings, works)}."
    return {
        "log-regression": "by their standardised slopes in least squares on logarithms.",
        "random-forest": "by their permutation importance in a random forest.",
    }.get(name, f"by the function {name}, which is not part of frontrank.")


def _tuning(settings: Mapping[str, Any]) -> str:
    grid = [settings[name] for name in ("C", "epsilon", "d")]
    if any(each is None or np.size(each) > 1 for each in grid):
        return " The frontier's C, ε and d were chosen on held-out units."
    return f" The frontier's C, ε and d were set to {listing(map(setting_text, grid))}."


def _step(step: str, frontier: str, settings: Mapping[str, Any]) -> str:
    match step:
        case "pseudosamples":
            return (
                f"by backward elimination, on how far {frontier} moves over "
                f"{settings['quantiles']} quantiles of each, with the others at their means"
            )
        case "dov":
            held = ", with its multiplier γ held" * bool(settings["hold_gamma"])
            return (
                f"by backward elimination, on the change in the dual objective of {frontier} "
                f"without each{held}"
            )
        case "pfi":
            count = settings["permutations"]
            return (
                f"by the rise in the test error of {frontier} when each is shuffled, over "
                f"{count:,} permutation{'s' * (count > 1)}"
            )
    return (
        f"by the share of {settings['resamples']:,} bootstrap resamples in which the out-of-bag "
        f"error of {frontier} rises without each"
    )


def _test(name: str, settings: Mapping[str, Any], works: str) -> str:
    scores = (
        f"{settings['orientation']}-oriented scores under {SCALE_WORDS[settings['rts']]} returns "
        "to scale"
    )
    if name == "ecm":
        return (
            f"by backward elimination on the efficiency contribution measure{works}, with "
            f"{scores}. A binomial test at the level {settings['alpha']:g} asks whether an input "
            f"raises the efficiency of more than {settings['share']:.0%} of the units by a factor "
            f"above {settings['threshold']:g}."
        )
    start = f", starting from {setting_text(settings['start'])}" if settings["start"] else ""
    return (
        f"by the regression test{works}{start}: {scores} are regressed on the omitted inputs, and "
        f"those that pass a one-sided t test at the level {settings['alpha']:g} enter the next "
        "round."
    )
