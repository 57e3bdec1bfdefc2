"""How the tests on scores were made, in the words of a paper."""

from frontrank.data.dataset import Dataset
from frontrank.output.citing import cited
from frontrank.output.document import Document
from frontrank.output.text import setting_text
from frontrank.units.methodology import level, replicates


def explain_method(result: Document, data: Dataset) -> str:
    settings = result.settings
    terms = setting_text([*data.context, *["the groups"] * (data.groups is not None)])
    work = cited(result.citations, "Simar and Wilson (2007)")
    how = (
        "their Algorithm 2"
        if settings["interval"] == "simar-wilson"
        else "frontrank's calibrated form of their bootstrap, which runs DEA on tables that are "
        "simulated from fitted frontiers and in which no term has an effect"
    )
    return (
        f"Each unit's distance from the frontier, which is at least 1, was regressed on {terms} in "
        f"Simar and Wilson's truncated normal model{work}, so a "
        f"positive estimate means less efficient. Estimates, {level(settings)} intervals and "
        f"p-values come from {replicates(settings)} of {how}."
    )


def returns_method(result: Document, data: Dataset) -> str:
    return (
        "Constant, non-increasing and non-decreasing returns to scale were each tested against "
        f"variable ones by a bootstrap{cited(result.citations, 'Simar and Wilson (2002)')}, with "
        f"{replicates(result.settings)} that were simulated from fitted frontiers of constant "
        "returns. The statistic is frontrank's own: the mean square root of the share of a unit's "
        "log distance that variable returns take away. Constant returns were tested by the largest "
        "of the three statistics, each standardised."
    )
